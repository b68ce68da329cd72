"""The option `stop`."""

import multiprocessing
import threading

import pytest

import jigsaw_sat as js
from tests.helpers import hopeless_text


@pytest.mark.parametrize("backend", ["auto", "native", "race", "pysat:kissat404"])
@pytest.mark.slow
def test_stop_ends_a_search_and_its_workers(backend):
    stop, before = threading.Event(), set(multiprocessing.active_children())
    threading.Timer(1, stop.set).start()
    with pytest.raises(js.Undecided, match="stopped"):
        js.solve(js.loads(hopeless_text()), backend=backend, stop=stop)
    assert set(multiprocessing.active_children()) <= before
    with pytest.raises(js.Undecided):
        js.generate(6, 6, stop=stop)
