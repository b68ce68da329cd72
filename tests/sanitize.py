"""Build the kernel with gcc's sanitizers, and run its tests (or the given module) on that build."""

import os
import shutil
import subprocess
import sys
import sysconfig
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
TESTS = [
    "pytest",
    "-s",
    "-n0",
    "-m",
    "",
    "tests/plugins/test_kernel.py",
    "tests/test_fuzz.py",
    "-k",
    "kernel",
]


def main(arguments):
    with tempfile.TemporaryDirectory() as folder:
        package = Path(folder, "jigsaw_sat_plugins")
        shutil.copytree(
            ROOT / "plugins" / package.name, package, ignore=shutil.ignore_patterns("*.so")
        )
        kernel = package / "backends" / "native" / "_kernel.abi3.so"
        flags = ["-std=c11", "-Wall", "-Wextra", "-Werror", "-O1", "-g", "-shared", "-fPIC"]
        flags += ["-fsanitize=address,undefined", "-fno-sanitize-recover=all"]
        sources = package.glob("backends/native/kernel/**/*.c")
        include = sysconfig.get_path("include")
        subprocess.run(["gcc", *flags, "-isystem", include, *sources, "-o", kernel], check=True)
        runtimes = (
            subprocess.check_output(["gcc", f"-print-file-name={name}"], text=True).strip()
            for name in ("libasan.so", "libstdc++.so")
        )
        env = os.environ | {
            "PYTHONPATH": folder,
            "LD_PRELOAD": " ".join(runtimes),
            "ASAN_OPTIONS": "detect_leaks=0",  # the interpreter keeps memory until it exits
        }
        module = f"{package.name}.backends.native._kernel"
        loaded = f"import {module} as k; assert k.__file__ == {str(kernel)!r}"
        subprocess.run([sys.executable, "-c", loaded], env=env, check=True)
        return subprocess.run(
            [sys.executable, "-m", *(arguments or TESTS)], env=env, cwd=ROOT
        ).returncode


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
