"""Impossible puzzles get a reason in their owner's terms."""

import pytest

import jigsaw_sat as js
from jigsaw_sat.formats.inference.mistakes import repairs
from tests.helpers import BACKENDS, fixture

GOOD = ["0 1 2 0", "0 0 3 1", "2 4 0 0", "3 0 0 4"]


def reason(lines, **rules):
    verdict = js.check(js.loads("\n".join(lines), **{"frame": 0, "edge_order": "nesw", **rules}))
    assert verdict.status == "impossible"
    return verdict.reason


def test_a_label_without_a_mate():
    text = reason([*GOOD[:3], "3 0 0 9"])
    assert "label '9' on piece 4 (line 4) has no mate" in text
    assert "label '4' on piece 3 (line 3) has no mate" in text


def test_one_typo_makes_two_labels_odd_and_both_are_named():
    text = js.check(fixture("mistyped.txt")).reason
    assert "'1' is on 7 edges, an odd number" in text
    assert "'2' is on 9 edges, an odd number" in text
    assert "piece 6 (line 7), top: '2' to '1'" in repairs(fixture("mistyped.txt"))


def test_unbalanced_opposite_labels():
    text = reason(["0 1 1 0", "0 0 1 -1", "-1 1 0 0", "1 0 0 -1"])
    assert "'1' is on 5 edges but its mate '-1' on 3 edges" in text


def test_too_few_corners_and_frame_pieces():
    assert "4 corner pieces and has 3" in reason([*GOOD[:3], "3 0 5 4"])
    corners = ["0 0 1 1"] * 4
    assert "8 pieces with a frame edge and has 7" in reason(
        [*corners, *["0 1 1 1"] * 3, *["1 1 1 1"] * 2]
    )


def test_a_piece_that_fits_nowhere():
    assert reason(["0 1 0 0", "0 0 0 1", "0 0 1 1"], rows=1) == "piece 3 (line 3) fits nowhere"


def test_too_many_unpaired_edges_for_a_board_without_a_frame():
    text = reason(["1 2 3 4", "5 6 7 8"], frame="none", rows=1)
    assert text.startswith("8 edges can't be paired, and the outline takes only 6")


@pytest.mark.parametrize(
    ("pins", "cause"),
    [
        (["1@1,1", "2@1,1"], "the pins 1@1,1 and 2@1,1 clash: they hold the same cell"),
        (["1@1,1", "1@2,2"], "they hold the same piece"),
        (["1@1,1:0", "1@1,1:1"], "they hold the same piece"),
        (["1@1,1", "4@1,2"], "clash: the pieces touch and do not fit"),
        (["1@1,1:2"], "piece 1 (line 1) can't lie so there"),
    ],
)
def test_pins_that_clash(pins, cause):
    assert cause in reason(GOOD, pins=pins)


def test_pins_that_only_repeat_one_another_agree():
    assert js.count(js.loads("\n".join(GOOD), pins=["1@1,1:0", "1@1,1"])).arrangements == 1


@pytest.mark.parametrize("backend", BACKENDS)
def test_one_piece_is_not_used_twice_in_two_orientations(backend):
    # Four turns of the first piece would make a board, and the labels all pair up.
    puzzle = js.Puzzle.from_labels([[0, 1, 1, 0]] * 2 + [[0, 2, 2, 0]] * 2)
    with pytest.raises(js.Impossible, match="the search was exhausted"):
        js.solve(puzzle, backend=backend, presolve=False)


def test_another_edge_order_that_works_is_named():
    nswe = [
        f"{n} {s} {w} {e}"
        for n, e, s, w in map(str.split, ["0 1 2 0", "0 0 3 1", "2 4 0 0", "3 0 0 4"])
    ]
    assert js.check(js.loads("\n".join(nswe))).status == "unique"
    nwes = [f"{n} {w} {e} {s}" for n, e, s, w in map(str.split, GOOD)]
    assert js.check(js.loads("\n".join(nwes))).status == "unique"
    unframed = "\n".join(line.replace("0", "{}") for line in nwes).format(*"abcdefgh")
    assert "with edge_order='nwes' there is a solution" in js.check(js.loads(unframed)).reason
    assert "edge_order" not in reason(nwes)  # nothing was assumed
