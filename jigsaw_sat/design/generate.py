"""Random puzzles, made by colouring a board's seams, so that each has a solution."""

import random
import string
from collections.abc import Iterable, Sequence
from typing import Literal, NamedTuple, Unpack, get_args

from jigsaw_sat.design.cut import cut
from jigsaw_sat.design.difficulty import LEVELS, MEDIUM, graded_puzzle
from jigsaw_sat.design.impossible import impossible_puzzle
from jigsaw_sat.design.pair_puzzle import from_pairs
from jigsaw_sat.errors import InvalidPuzzle, Undecided
from jigsaw_sat.formats import tiles
from jigsaw_sat.formats.loader import loads
from jigsaw_sat.formats.picture import FRAME
from jigsaw_sat.questions.check import check
from jigsaw_sat.running.settings import UnseededOptions, refuse_checkpoint
from jigsaw_sat.support.deadline import Deadline
from jigsaw_sat.support.geometry import MOVES, moved_grid, squares
from jigsaw_sat.support.limits import MAX_PICTURE_CHARACTERS, MAX_PIECES, require_at_most
from jigsaw_sat.support.text import listed
from jigsaw_sat.support.wording import option

Family = Literal["framed", "cards", "tetravex", "tiles", "picture"]
FAMILIES: tuple[Family, ...] = get_args(Family)

_ATTEMPTS = 300
# The families whose pieces are squares of characters, and how many characters a side they have.
_FACE_SIZES = {"tiles": 10, "picture": 4}
_ALPHABET = ".o" + string.ascii_uppercase + string.digits


class _Recipe(NamedTuple):
    rows: int
    columns: int
    colours: int
    rim_colours: int | None
    family: str


def generate(
    rows: int | None = None,
    columns: int | None = None,
    colours: int | None = None,
    *,
    pairs: Iterable[Sequence[object]] | None = None,
    seed: int = 0,
    family: Family = "framed",
    rim_colours: int | None = None,
    unique: bool = False,
    difficulty: Literal["easy", "medium", "hard"] | None = None,
    impossible: bool = False,
    **options: Unpack[UnseededOptions],
) -> str:
    """Return the text of a random, shuffled puzzle.

    With `unique` it is proved to have one solution, or Undecided is raised. With a `difficulty` it
    is always unique. Without `colours`, the difficulty is medium. With `pairs` of texts, each is on
    one seam, it is unique, and the size may be left out. With `impossible`, it is proved to have no
    board.
    """
    refuse_checkpoint(options)
    if impossible and (unique or difficulty or not colours or family in ("tiles", "picture")):
        raise InvalidPuzzle(
            f"an impossible puzzle needs {option('colours')} and a family with labels, "
            "and is neither unique nor of a difficulty"
        )
    if pairs is not None:
        if colours or rim_colours or difficulty or family != FAMILIES[0]:
            raise InvalidPuzzle(
                "the pairs are the labels, so give no colours, difficulty or family"
            )
        with Deadline(options.get("timeout"), stop=options.get("stop")):
            return from_pairs(pairs, rows, columns, seed, **options)
    if rows is None or columns is None:
        raise InvalidPuzzle(f"give {option('rows')} and {option('columns')}, or a list of pairs")
    is_faced = family in ("tiles", "picture")
    most = len(_ALPHABET) if is_faced else 2 * rows * columns
    recipe = _Recipe(rows, columns, most if colours is None else colours, rim_colours, family)
    _validate(recipe)
    if difficulty not in (None, *LEVELS):
        raise InvalidPuzzle(
            f"the difficulty must be {listed(LEVELS, last='or')}, not {difficulty!r}"
        )
    rng = random.Random(seed)

    def draw(colours: int) -> str:
        return (_with_faces if is_faced else _with_labels)(recipe._replace(colours=colours), rng)

    with Deadline(options.get("timeout"), stop=options.get("stop")):
        if impossible:
            return impossible_puzzle(lambda: draw(recipe.colours), rng, **options)
        if difficulty or colours is None:
            return graded_puzzle(difficulty or MEDIUM, draw, recipe.colours, colours or 1)
        for _ in range(_ATTEMPTS):
            text = draw(colours)
            if not unique or check(loads(text), **options).status == "unique":
                return text
    raise Undecided(f"none of {_ATTEMPTS} random puzzles was unique: allow more colours")


def _validate(recipe: _Recipe) -> None:
    """Raise an error if the recipe's family, size or numbers of colours are not allowed."""
    rows, columns, colours, rim_colours, family = recipe
    if family not in FAMILIES:
        raise InvalidPuzzle(f"the family must be {listed(FAMILIES, last='or')}, not {family!r}")
    if min(rows, columns, colours, 1 if rim_colours is None else rim_colours) < 1:
        raise InvalidPuzzle("rows, columns and colours must each be 1 or more")
    if rim_colours and family != "framed":
        raise InvalidPuzzle("only the family framed has rim colours")
    require_at_most(rows * columns, MAX_PIECES, "the number of pieces")
    if size := _FACE_SIZES.get(family):
        require_at_most(colours, len(_ALPHABET), "the number of different characters")
        characters = rows * columns * size**2
        require_at_most(characters, MAX_PICTURE_CHARACTERS, "the number of characters")


def _with_labels(recipe: _Recipe, rng: random.Random) -> str:
    """Return a random solvable puzzle as the text of a piece list, with numbers as labels."""
    rows, columns, colours, rim_colours, family = recipe
    # Seams and cells lie on one grid of twice the size: cells have two odd coordinates.
    seams = [(y, x) for y in range(2 * rows + 1) for x in range(1 - y % 2, 2 * columns + 1, 2)]
    colour = {}
    if family == "framed":
        seams = [(y, x) for y, x in seams if 0 < y < 2 * rows and 0 < x < 2 * columns]
    if rim_colours:
        rim = [(y, x) for y, x in seams if y in (1, 2 * rows - 1) or x in (1, 2 * columns - 1)]
        colour = dict(zip(rim, _deck(len(rim), colours + 1, rim_colours, rng), strict=True))
        seams = [seam for seam in seams if seam not in colour]
    for seam, dealt in zip(seams, _deck(len(seams), 1, colours, rng), strict=True):
        colour[seam] = dealt * rng.choice((1, -1)) if family == "cards" else dealt

    other_half = -1 if family == "cards" else 1
    lines = []
    for y in range(1, 2 * rows, 2):
        for x in range(1, 2 * columns, 2):
            top, right, bottom, left = (
                colour.get(seam, 0) for seam in ((y - 1, x), (y, x + 1), (y + 1, x), (y, x - 1))
            )
            edges = [top * other_half, right, bottom, left * other_half]
            start = 0 if family == "tetravex" else rng.randrange(4)
            lines.append(" ".join(map(str, edges[start:] + edges[:start])))
    rng.shuffle(lines)
    rules = {"framed": [], "cards": ["fit: opposite"], "tetravex": ["moves: fixed"]}[family]
    return "\n".join([*rules, f"{columns} {rows}", *lines, ""])


def _deck(size: int, first: int, colours: int, rng: random.Random) -> Sequence[int]:
    """Return `size` shuffled colours, numbered from `first`, with each about equally frequent.

    An even spread gives the fewest extra solutions.
    """
    deck = [first + place % colours for place in range(size)]
    rng.shuffle(deck)
    return deck


def _with_faces(recipe: _Recipe, rng: random.Random) -> str:
    """Return the text of a random solvable puzzle whose pieces are squares of characters."""
    rows, columns, colours, _, family = recipe
    size = _FACE_SIZES[family]
    step = size - 1
    grid = [rng.choices(_ALPHABET[:colours], k=columns * step + 1) for _ in range(rows * step + 1)]
    if family == "picture":
        edge = FRAME * len(grid[0])
        art = [edge, *(FRAME + "".join(line[1:-1]) + FRAME for line in grid[1:-1]), edge]
        return cut("\n".join(art), size, seed=rng.getrandbits(32), unique=False)
    faces = [moved_grid(face, rng.choice(MOVES["flip"])) for face in squares(grid, size)]
    rng.shuffle(faces)
    names = rng.sample(range(1000, 10_000 + len(faces)), len(faces))
    shape = "" if rows == columns else f"rows: {rows}\n\n"
    return shape + tiles.write(faces, names)
