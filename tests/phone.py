"""A phone's browser and a real server, for the tests of the guide."""

import os
import subprocess
from contextlib import contextmanager
from pathlib import Path

from playwright.sync_api import expect

from tests.helpers import COMMAND

expect.set_options(timeout=120_000)


def picture(page, name):
    if shots := os.environ.get("JIGSAW_SAT_SCREENSHOTS"):
        page.screenshot(path=Path(shots, f"{name}.png"))


def tap(page, selector):
    box = page.locator(selector).first.bounding_box()
    page.touchscreen.tap(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)


def lay_all(page):
    """Presses Laid until the end, and gives the numbers of the pieces in their order."""
    page.tap("#next")
    return page.evaluate(
        """() => { const order = [];
            for (; chosen; byId("laid").click()) order.push(guide.pieces.indexOf(chosen));
            return order; }"""
    )


def press(page, *buttons):
    """Taps the buttons, slowly enough for no two taps to be a double tap."""
    for button in buttons:
        page.wait_for_function("() => performance.now() - lastTap > 400")
        page.tap(button)


def wait_for_the_solve(page):
    page.wait_for_function("() => !sending && round >= 0")
    while page.evaluate("ask('state').then(it => it.is_busy || it.round !== round)"):
        page.wait_for_timeout(100)


@contextmanager
def serving(port=0, *flags, **options):
    """The link of a real server of the folder `box`, and its process. It is killed at the end."""
    words = ["scan", "box", "--serve", "--host", "127.0.0.1", "--port", str(port), *flags]
    with subprocess.Popen(
        [*COMMAND, *words], stdout=subprocess.PIPE, text=True, **options
    ) as process:
        try:
            yield process.stdout.readline().strip(), process
        finally:
            process.kill()


def port_of(link):
    return link.split(":")[2].partition("/")[0]
