"""What a person wants to know of the result, and what to do next, in a sentence or two."""

from collections import Counter
from collections.abc import Iterable

from jigsaw_sat_plugins.vision.images import Page
from jigsaw_sat_plugins.vision.scan.detection.faults import NO_TABS, REMEDIES, SHAPELESS, lack_tabs
from jigsaw_sat_plugins.vision.scan.detection.sheets import usual_width
from jigsaw_sat_plugins.vision.scan.names import file_names
from jigsaw_sat_plugins.vision.scan.pipeline import Result
from jigsaw_sat_plugins.vision.scan.rotation import with_board_turned

# These choose only the words, and change no join.
_LISTED = 4  # holes or sheets that one sentence names
_IRREGULAR = 0.3  # of the detections: if so many lack four clear corners, the cut has no rows
_FRAME_SHARE = 0.9  # of a square's flat sides: a whole box has at least so many
_HANDFUL = 20  # pieces: with a lid, someone who shows fewer asks only where they go
_COARSE_WIDTH = 60  # pixels of a piece: on the public boxes, fewer begin to cost sure seams
_POOR_SHEET = 0.4  # of the usual share of sure pieces
_GOOD_BOX, _FEW = 0.5, 5  # no sheet is blamed if that usual share is less, or with so few pieces
_STRAYS = 3  # pieces left over: more are taken for a second puzzle
_CORNERS = (5, 500)  # corner pieces that one box may seem to have, and one more for so many pieces
_ALL_JOINED = 0.9  # of the pieces: with more sure in one group, and no board, the rest is missing


def verdict(result: Result, turns: int = 0, names: dict[Page, str] | None = None) -> str:
    """Return the result in words, for the puzzle after so many quarter turns.

    The sheets go by their files, unless they have `names`.
    """
    for _ in range(turns):
        result = result._replace(assembly=with_board_turned(result.assembly))
    assembly, count = result.assembly, len(result.pieces)
    fault = f". {result.lid_fault}" * bool(result.lid_fault)
    if assembly.solved and result.box.parts and (loose := result.box.loose):
        return (
            f"solved: with {_some(loose, 'piece')} more, the laid ones make {_size(result)}{fault}"
        )
    if assembly.solved:
        return f"solved: {count:,} pieces make {_size(result)}{fault}"
    retake = _retake(result, names or file_names(result.sheets))
    if result.box.parts:
        return f"partial: {_with_laid_parts(result, retake)}{fault}"
    words = (_in_groups if assembly.holes is None else _on_a_board)(result, retake)
    if result.lid:
        placed = sum(laid.is_on_lid for laid in result.pieces)
        on_lid = f"the lid shows a sure place for {placed:,} of {_some(count, 'piece')}"
        if placed < count < _HANDFUL:
            on_lid += (
                f", and the likeliest places for {'the rest' if placed or count > 1 else 'it'}"
            )
        is_handful = count < _HANDFUL and assembly.holes is None
        words = on_lid if is_handful else f"{on_lid}; {words}"
    return f"partial: {words.rstrip('.') if fault else words}{fault}"


def _size(result: Result) -> str:
    """Return the puzzle's size in words, such as "4 rows of 5"."""
    return f"{_some(result.assembly.rows or 0, 'row')} of {result.assembly.columns}"


def _with_laid_parts(result: Result, retake: str) -> str:
    """Return the verdict for pictures that show laid parts, and are not surely solved.

    `retake` is the advice on which pictures to take again, and may be empty.
    """
    parts, count, holes = result.box.parts, result.box.loose, result.assembly.holes
    laid = f"{_some(len(parts), 'laid part')} of {sum(map(len, parts)):,} pieces"
    placed = [it for it in result.loose if it.target]
    sure, left = sum(it.is_sure for it in placed), count - len(placed)
    if count:
        have = "has" if sure == 1 else "have"
        words = [f"{sure:,} of {_some(count, 'loose piece')} {have} a sure place in {laid}"]
        words[0] += f", and {len(placed) - sure:,} a doubtful one" * (sure < len(placed))
    else:
        words = [f"{laid} {'was' if len(parts) == 1 else 'were'} found"]
    if result.assembly.rows:
        words[0] += f"; the puzzle has {_size(result)}"
    if result.lid and result.lid.witnesses:
        located = sum(any(result.pieces[n].is_on_lid for n in it.values()) for it in parts)
        pieces = f" and {_some(sum(it.is_on_lid for it in result.loose), 'piece')}" * bool(count)
        words.append(f"The lid shows a sure place for {_some(located, 'laid part')}{pieces}")
    if holes and count and not left:
        where = _named(holes)
        words.append(f"No piece was found for {where}")
    if left and holes == ():
        advice = f"{_some(left, 'piece')} may be laid already, or be of another puzzle"
    elif not count:
        advice = "Add pictures of the loose pieces"
    elif holes and not left:
        advice = "Add pictures of any other loose pieces"
    elif not sure:
        advice = "Add pictures of more loose pieces, and take the gaps from nearer"
    else:
        advice = "Lay the sure ones, and photograph the puzzle again" * (sure < count)
    return ". ".join(filter(None, [*words, retake or advice]))


def _on_a_board(result: Result, retake: str) -> str:
    """Return the verdict for pieces that lie on a board of known size, but don't surely solve it.

    `retake` is the advice on which pictures to take again, and may be empty.
    """
    board, holes = result.assembly.groups[0], result.assembly.holes or ()
    left, doubtful = len(result.pieces) - len(board), sum(not it.sure for it in board)
    check = f"Check the {_some(doubtful, 'doubtful piece')} as you lay the others. "
    check = check if doubtful else ""
    if not holes and not left:
        return f"all {len(board):,} pieces make {_size(result)}. {check}".strip()
    if not holes:
        found = f"{len(board):,} pieces make a whole puzzle of {_size(result)}"
        others = (
            "there is more than one puzzle here"
            if left > _STRAYS
            else "it may be of another puzzle"
        )
        return f"{found}, with {_some(left, 'piece')} left over: {others}. {check}".strip()
    where = _named(holes)
    if _has_extra_corners(result) or left > len(holes):
        found = f"{len(board):,} pieces lie in {_size(result)}, with {_some(len(holes), 'hole')}"
        return f"{found}, and {left:,} are left: there may be more than one puzzle here. Sort them"
    skipped = any(it.fault in REMEDIES for sheet in result.sheets for it in sheet.detections)
    if (missing := len(holes) - left) and skipped:
        found = f"the puzzle has {_size(result)} and {_some(len(holes), 'hole')}"
        found += ", whose pieces may be among those that were skipped"
        next_step = retake
    elif missing:
        found = f"{_some(missing, 'piece')} {'is' if missing == 1 else 'are'} missing"
        found += f" from {_size(result)}" + f", and {left:,} found no place" * bool(left)
        next_step = retake or "Look in the box, and take a picture of any that turn up"
    else:
        found = f"the puzzle has {_size(result)}, and {_some(left, 'piece')} found no place"
        next_step = retake or "Try those by hand"
    holes_are = "hole is" if len(holes) == 1 else "holes are"
    return f"{found}. The {holes_are} at {where}. {check}{next_step}"


def _in_groups(result: Result, retake: str) -> str:
    """Return the verdict for pieces that form only separate groups, with the likeliest cause.

    `retake` is the advice on which pictures to take again, and may be empty.
    """
    count, sure = len(result.pieces), [laid.group for laid in result.pieces if laid.is_sure]
    found = (
        f"{len(sure):,} of {_some(count, 'piece')} {'is' if count == 1 else 'are'} surely joined"
    )
    found += f", in {_some(len({*sure}), 'group')}" * bool(sure)
    found += f"; the puzzle has {_size(result)}" * bool(result.assembly.rows)
    if not sure and lack_tabs(result.sheets):
        return f"{found}; {NO_TABS}"
    detections = [
        it for sheet in result.sheets for it in sheet.detections if it.fault in (None, SHAPELESS)
    ]
    if sum(not it.is_clear for it in detections) > _IRREGULAR * len(detections) + 1:
        return f"{found}. Many have no four corners, and only pieces in rows and columns are solved"
    if _has_extra_corners(result):
        return f"{found}. They have the corners of more than one puzzle: sort them, and scan each"
    if not _may_be_whole(result):
        return f"{found}. They are part of a larger puzzle. " + (
            retake or "Add pictures of the rest"
        )
    width = usual_width([laid.piece.detection for laid in result.pieces])
    if not retake and width < _COARSE_WIDTH:
        return f"{found}. They are only {width:.0f} pixels wide: take the pictures from nearer"
    more = "any others" if result.lid else "any others, and of the lid"
    return f"{found}. " + (
        retake or f"Some are missing, or they look alike: add pictures of {more}"
    )


def _flat_sides(result: Result) -> Counter[int]:
    """Count the pieces by how many flat sides they have."""
    return Counter(result.box.sides.is_flat.reshape(-1, 4).sum(1).tolist())


def _has_extra_corners(result: Result) -> bool:
    """Return whether there are too many corner pieces for one puzzle."""
    flats = _flat_sides(result)
    most = _CORNERS[0] + len(result.pieces) / _CORNERS[1]
    return flats[2] > most and flats[3] < 2  # a strip has two on each


def _may_be_whole(result: Result) -> bool:
    """Return whether the pieces may be a whole puzzle, and not just a part of one.

    They need enough flat sides to frame them all, and the sure ones must not say otherwise.
    """
    count, flats = len(result.pieces), int(result.box.sides.is_flat.sum())
    is_all_joined = sum(it.is_sure and it.group == 1 for it in result.pieces) > _ALL_JOINED * count
    is_too_few = count < (result.assembly.rows or 0) * (result.assembly.columns or 0)
    return flats >= _FRAME_SHARE * 4 * count**0.5 and not (is_all_joined or is_too_few)


def _retake(result: Result, names: dict[Page, str]) -> str:
    """Return advice on which pictures to take again, or "" if none needs it.

    They are those with skipped pieces, or else those with far fewer sure pieces than the others.
    """
    skipped = [(it, detection.fault) for it in result.sheets for detection in it.detections]
    if skipped := [(sheet, fault) for sheet, fault in skipped if fault in REMEDIES]:
        [(commonest, _)] = Counter(fault for _, fault in skipped).most_common(1)
        sheets = (names[it.page] for it, fault in skipped if fault == commonest)
        again = _listed([*dict.fromkeys(sheets)])
        return f"{REMEDIES[commonest].capitalize()}, and take {again} again"
    sure = Counter(laid.piece.sheet.page for laid in result.loose if laid.is_sure)
    usual = sure.total() / max(1, len(result.loose))
    large = (it for it in result.sheets if usual > _GOOD_BOX and len(it.pieces) > _FEW)
    poor = [names[it.page] for it in large if sure[it.page] < _POOR_SHEET * usual * len(it.pieces)]
    return f"Take {_listed(poor)} again, in soft light" if poor else ""


def _some(count: int, thing: str) -> str:
    """Return a count with its noun, such as "1 piece" or "2 pieces"."""
    return f"{count:,} {thing}{'s' * (count != 1)}"


def _named(holes: Iterable[tuple[int, int]]) -> str:
    """Return the rows and columns of the first few holes, in words."""
    return _listed([f"row {row + 1}, column {column + 1}" for row, column in holes], "; ")


def _listed(items: list[str], between: str = ", ") -> str:
    """Join the first few items, and say how many more there are."""
    more = len(items) - _LISTED
    return between.join(items[:_LISTED]) + f" and {more:,} more" * (more > 0)
