"""Installed from a source archive, and run away from the checkout."""

import os
import shutil
import subprocess
import sys
import zipfile

import pytest

from tests.helpers import FIXTURES, ROOT, expected

pytestmark = pytest.mark.slow


@pytest.mark.parametrize("compiler", [True, False])
def test_a_wheel_works_with_and_without_a_compiler(compiler, tmp_path):
    if compiler and not shutil.which("cc"):
        pytest.skip("there is no C compiler")
    junk = shutil.ignore_patterns(".*", "*.so", "*.egg-info", "__pycache__", "build", "tests")
    source = shutil.copytree(ROOT, tmp_path / "source", ignore=junk)
    env = os.environ if compiler else os.environ | {"CC": str(tmp_path / "no-compiler")}
    build = [sys.executable, "-m", "uv", "build", "--quiet", "--python", sys.executable]
    subprocess.run([*build, "--out-dir", tmp_path, source], env=env, check=True)
    (wheel,) = tmp_path.glob("*-abi3-*.whl")
    with zipfile.ZipFile(wheel) as archive:
        archive.extractall(tmp_path / "site")
        modules = {path.relative_to(ROOT).as_posix() for path in ROOT.glob("jigsaw_sat/**/*.py")}
        assert {*modules, "jigsaw_sat/py.typed"} <= set(archive.namelist())

    def output(*arguments):
        command = [sys.executable, "-m", "jigsaw_sat", *arguments]
        return subprocess.check_output(command, cwd=tmp_path / "site", text=True)

    assert ("compiled C kernel" if compiler else "no kernel was compiled") in output("backends")
    picture = output("solve", "--backend", "native", FIXTURES / "letters.txt")
    assert picture.splitlines() == expected("letters.txt")["picture"]
