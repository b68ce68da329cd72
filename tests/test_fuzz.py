import contextlib

import pytest
from hypothesis import given, strategies as st

import jigsaw_sat as js
from jigsaw_sat_plugins.backends.native import HAS_KERNEL
from tests.fuzz import TARGETS, fuzz_once


@pytest.mark.parametrize("name", [name for name in TARGETS if HAS_KERNEL or name != "kernel"])
@pytest.mark.slow
def test_mutated_input_raises_only_our_exceptions(name):
    for seed in range(2000 if name == "kernel" else 250):
        fuzz_once(name, seed)


@given(
    st.one_of(st.text(), st.binary()), st.sampled_from([None, "picture", "list", "tiles", "json"])
)
def test_anything_is_read_or_refused(data, format):
    with contextlib.suppress(js.InvalidPuzzle):
        assert js.loads(data, format=format).pieces


@given(st.lists(st.text(st.characters(codec="utf-8"), min_size=1), min_size=4, max_size=4))
def test_any_labels_survive_the_json_form(labels):
    puzzle = js.Puzzle.from_labels([labels], frame="none", fit="equal")
    assert js.loads(js.dumps(puzzle)).pieces[0].edges == puzzle.pieces[0].edges
