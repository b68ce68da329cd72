import compileall
import os
import shutil
import signal
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

pytest.register_assert_rewrite("jigsaw_sat.testing", "tests.helpers")

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=[*HealthCheck]
)
settings.load_profile("seeded")
# A shell makes a background job ignore Ctrl-C, and the processes that we start would inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)
if hasattr(signal, "SIGHUP"):  # nohup does the same with a hang-up
    signal.signal(signal.SIGHUP, signal.SIG_DFL)


def pytest_sessionstart():
    """Under PYTHONDONTWRITEBYTECODE, each of hundreds of workers would compile the source."""
    for folder in ("jigsaw_sat", "plugins"):
        compileall.compile_dir(Path(__file__).parents[1] / folder, quiet=2)


@pytest.fixture
def write(tmp_path):
    """Makes a file in the test's folder."""

    def make(name, content):
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return make


@pytest.fixture
def faulty():
    """Registers the faulty backends in this process."""
    from jigsaw_sat.plugin import plugin_manager
    from tests import faulty as module

    plugin_manager().register(module)
    yield
    plugin_manager().unregister(module)


@pytest.fixture
def with_plugins(tmp_path):
    """Makes the environment of a process that finds these entry points installed."""

    def make(**entry_points):
        metadata = tmp_path / "site" / "extra-1.0.dist-info"
        metadata.mkdir(parents=True)
        (metadata / "METADATA").write_text("Metadata-Version: 2.1\nName: extra\nVersion: 1.0\n")
        lines = [f"{name} = {module}\n" for name, module in entry_points.items()]
        (metadata / "entry_points.txt").write_text("[jigsaw_sat]\n" + "".join(lines))
        here = Path(__file__).parent
        return {**os.environ, "PYTHONPATH": os.pathsep.join([str(metadata.parent), str(here)])}

    return make


@pytest.fixture(scope="module")
def browser():
    """Real Chromium, without a window."""
    if not (program := shutil.which("chromium")):
        pytest.skip("chromium is not installed")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program)


@pytest.fixture
def phone(browser):
    """Opens an address on a new phone. No page may have an error, or ask anything."""
    screen = {"viewport": {"width": 390, "height": 664}, "has_touch": True, "is_mobile": True}
    trouble, contexts = [], []

    def opened(address, **more):
        contexts.append(browser.new_context(**screen, **more))
        page = contexts[-1].new_page()
        page.set_default_timeout(120_000)
        for event in ("pageerror", "dialog"):
            page.on(event, lambda it: trouble.append(it))
        page.goto(address)
        return page

    yield opened
    for context in contexts:
        context.close()
    assert not trouble
