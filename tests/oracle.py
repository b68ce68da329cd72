"""Brute force over physical pieces, from the rules as written. It imports nothing of ours."""

import random
from dataclasses import dataclass, field, replace
from functools import cache

ANY = object()


def turned(square):
    size = len(square)
    return tuple(tuple(square[size - 1 - x][y] for x in range(size)) for y in range(size))


def moved(square, turns, flipped):
    square = tuple(tuple(reversed(row)) if flipped else tuple(row) for row in square)
    for _ in range(turns):
        square = turned(square)
    return square


@dataclass
class Case:
    """Every piece is a square of cells. A labelled one is 3x3, with labels amid its sides."""

    rows: int
    columns: int
    squares: list
    text: str
    moves: str = "turn"
    frame: object = None
    fits: object = lambda a, b: a == b
    labelled: bool = True
    upright: bool = False
    pins: list = field(default_factory=list)  # (piece, row, column, (turns, flipped) or None)
    stock: str | None = None  # a hole is a piece of its own, whose square is ()

    def lies(self):
        flips = [False, True] if self.moves == "flip" else [False]
        return [(t, f) for f in flips for t in range(1 if self.moves == "fixed" else 4)]

    def sides(self, square):
        sides = (square[0], [row[-1] for row in square], square[-1], [row[0] for row in square])
        return [side[1] if self.labelled else "".join(side) for side in sides]

    def arrangements(self):
        """Each as a tuple of (piece, lie, square), cell by cell."""
        options = [
            (piece, lie, moved(square, *lie), self.sides(moved(square, *lie)))
            for piece, square in enumerate(self.squares)
            for lie in self.lies()
            if not (self.upright and piece == 0 and lie != (0, False))
        ]
        if self.stock == "missing":
            holes = range(len(self.squares), self.rows * self.columns)
            options += [(piece, (0, False), (), [ANY] * 4) for piece in holes]

        def extend(placed):
            if len(placed) == self.rows * self.columns:
                yield tuple(option[:3] for option in placed)
                return
            used = {option[0] for option in placed if self.stock != "reuse"}
            for option in options:
                if option[0] not in used and self._allowed(placed, option):
                    yield from extend([*placed, option])

        return extend([])

    def _allowed(self, placed, option):
        piece, lie, _, (top, right, bottom, left) = option
        row, column = divmod(len(placed), self.columns)
        for pinned, pin_row, pin_column, pin_lie in self.pins:
            here = (pin_row, pin_column) == (row, column)
            if here and (pinned != piece or pin_lie not in (None, lie)):
                return False
            if pinned == piece and not here and self.stock != "reuse":
                return False
        outline = [top] * (row == 0) + [bottom] * (row == self.rows - 1)
        outline += [left] * (column == 0) + [right] * (column == self.columns - 1)
        if self.frame is not None and any(label not in (self.frame, ANY) for label in outline):
            return False
        seams = [(placed[-1][3][1], left)] if column else []
        seams += [(placed[-self.columns][3][2], top)] if row else []
        return all(ANY in (a, b) or self.fits(a, b) or a == b == self.frame for a, b in seams)

    def least_mismatches(self):
        """The fewest wrong seams of any way to place the pieces, or None if there is no way."""
        loose = replace(self, fits=lambda a, b: True)
        seams = [(c, 1, c + 1) for c in range(self.rows * self.columns) if (c + 1) % self.columns]
        seams += [(c, 2, c + self.columns) for c in range((self.rows - 1) * self.columns)]
        sides = cache(lambda square: self.sides(square) if square else [ANY] * 4)

        def wrong(placed):
            pairs = ((sides(placed[c][2])[s], sides(placed[n][2])[s ^ 2]) for c, s, n in seams)
            return sum(
                not (ANY in (a, b) or self.fits(a, b) or a == b == self.frame) for a, b in pairs
            )

        return min(map(wrong, loose.arrangements()), default=None)

    def is_oriented(self):
        return self.upright or self.pins or self.moves == "fixed"

    def images(self, board):
        """A board of squares after each move of the whole that keeps its shape."""
        if self.is_oriented():
            return [board]
        images = []
        for turns, flipped in self.lies():
            grid = [
                board[start : start + self.columns] for start in range(0, len(board), self.columns)
            ]
            grid = [row[::-1] for row in grid] if flipped else grid
            for _ in range(turns):
                grid = list(zip(*grid[::-1], strict=True))
            if len(grid) == self.rows:
                images.append(
                    tuple(moved(square, turns, flipped) for row in grid for square in row)
                )
        return images

    def answers(self):
        """(the solutions, the boards, the number of arrangements)."""
        boards, arrangements = set(), 0
        for arrangement in self.arrangements():
            boards.add(tuple(square for _, _, square in arrangement))
            arrangements += 1
        return {min(self.images(board)) for board in boards}, boards, arrangements

    def board_of(self, solution):
        cells = [placed for row in solution.grid for placed in row]
        return tuple(
            moved(self.squares[p.number - 1], p.turns, p.flipped) if p else () for p in cells
        )


def small_case(seed, most_arrangements=3000):
    """A random puzzle of any family that brute force can finish."""
    rng = random.Random(seed)
    while True:
        case = rng.choice([_piece_list, _piece_list, _piece_list, _picture, _tiles])(rng)
        if (
            sum(1 for _ in zip(range(most_arrangements), case.arrangements(), strict=False))
            < most_arrangements
        ):
            return case


def box_case(seed):
    """(a small puzzle with spare, lost or reused pieces, the rules to read its text with)."""
    rng = random.Random(seed)
    while True:
        case = rng.choice([_piece_list, _piece_list, _piece_list, _picture, _tiles])(rng)
        case.stock = ["spare", "missing", "reuse"][seed % 3]
        if case.rows * case.columns > 6:
            continue
        if case.stock != "missing":  # twins of its pieces, and pieces with two sides exchanged
            for square in rng.choices(case.squares, k=rng.randint(1, 2)):
                case.squares.append(moved(square, rng.randrange(4), rng.random() < 0.5))
        if case.stock != "spare":
            del case.squares[max(1, len(case.squares) - rng.randint(1, 3)) :]
        case.pins = [pin for pin in case.pins if pin[0] < len(case.squares)]
        if not any(case.frame in case.sides(square) for square in case.squares) and case.frame:
            continue
        if sum(1 for _ in zip(range(2000), case.arrangements(), strict=False)) < 2000:
            case.text = _rewritten(case)
            return case, {case.stock: True}


def spoilt_case(seed):
    """(a small puzzle with a few edges changed, the rules to read its text with)."""
    rng = random.Random(seed)
    while True:
        draw = rng.getrandbits(30)
        case, rules = (
            box_case(draw)
            if seed % 4 == 3
            else (rng.choice([_piece_list] * 3 + [_picture, _tiles])(rng), {})
        )
        if case.rows * case.columns > (9 if case.frame else 5):
            continue
        loose = replace(case, fits=lambda a, b: True).arrangements()
        if len(case.squares) < 2 or sum(1 for _ in zip(range(1200), loose, strict=False)) == 1200:
            continue
        marks = [cell for square in case.squares for row in square for cell in row if cell]
        for _ in range(rng.randint(1, 4)):
            index, (y, x) = rng.randrange(len(case.squares)), rng.choice([(0, 1), (1, 0)])
            square = [list(row) for row in case.squares[index]]
            if square[y][x] not in ("0", "#") or rng.random() < 0.1:
                square[y][x] = rng.choice(marks)
            case.squares[index] = tuple(map(tuple, square))
        if case.frame is None or any(case.frame in case.sides(s) for s in case.squares):
            case.text = _rewritten(case, len(case.squares) if rules else None)
            return case, rules


def _rewritten(case, listed=None):
    faces = ["\n".join(map("".join, square)) + "\n" for square in case.squares]
    if case.upright:
        _, size, extent = case.text.split("\n")[:3]
        return f"{len(case.squares[0])} {len(faces)}\n{size}\n{extent}\n" + "".join(faces)
    if not case.labelled:
        size = f"rows: {case.rows}\ncolumns: {case.columns}\n"
        return size + "".join(f"Tile {n}:\n{face}" for n, face in enumerate(faces))
    lines = case.text.splitlines()[: -(listed or case.rows * case.columns)]
    kept = [x for x in lines if not x.startswith("pin") or int(x[5]) <= len(case.squares)]
    return "\n".join(kept + [" ".join(case.sides(square)) for square in case.squares])


def small_picture(seed):
    rng = random.Random(seed)
    while True:
        case = _picture(rng)
        if sum(1 for _ in zip(range(3000), case.arrangements(), strict=False)) < 3000:
            return case


def _shape(rng, moves):
    shapes = [(1, 1), (1, 2), (1, 4), (3, 1), (2, 2), (2, 2), (2, 2), (2, 3), (3, 2)]
    return rng.choice(shapes + [(3, 3), (2, 4)] * (moves != "flip"))


def _piece_list(rng):
    moves = rng.choice(["fixed", "turn", "turn", "turn", "flip", "flip"])
    rows, columns = _shape(rng, moves)
    frame = rng.choice([None, "0", "0"])
    labels = "123"[: rng.randint(1, 3)] if frame else "12345"[: rng.randint(2, 5)]
    rule = rng.choice(["equal", "equal", "opposite", "pairs"])
    pairs = [(label, label) for label in labels]
    header = [f"fit: {rule}"]
    if rule == "opposite":
        pairs = [(label, f"-{label}") for label in labels]
    elif rule == "pairs":
        pairs = [(rng.choice(labels + "6"), rng.choice(labels + "7")) for _ in range(4)]
        header = [f"pair: {a}={b}" for a, b in pairs]
    relation = {*pairs, *((b, a) for a, b in pairs)}
    seams = sorted(relation) + [("0", "0")] * (frame is not None and rng.random() < 0.3)

    edges = {
        (r, c): [frame or rng.choice(seams)[0] for _ in range(4)]
        for r in range(rows)
        for c in range(columns)
    }
    for (row, column), piece in edges.items():
        if column + 1 < columns:
            piece[1], edges[row, column + 1][3] = rng.choice(seams)
        if row + 1 < rows:
            piece[2], edges[row + 1, column][0] = rng.choice(seams)
    if rng.random() < 0.25:  # often impossible then, and with no count to show it
        (a, i), (b, j) = ((rng.choice([*edges.values()]), rng.randrange(4)) for _ in range(2))
        a[i], b[j] = b[j], a[i]
    case = Case(rows, columns, [], "", moves, frame, lambda a, b: (a, b) in relation)
    homes = rng.sample(sorted(edges), len(edges))
    for home in homes:
        top, right, bottom, left = edges[home]
        square = (("", top, ""), (left, "", right), ("", bottom, ""))
        case.squares.append(moved(square, *rng.choice(case.lies())))
    header += [f"moves: {moves}", f"frame: {frame}", "edge-order: nesw", f"{columns} {rows}"]
    lines = [" ".join(case.sides(square)) for square in case.squares]
    case.text = "\n".join(_pins(case, homes, rng) + header + lines) + "\n"
    return case


def _pins(case, homes, rng):
    lines = []
    for piece in rng.sample(range(len(homes)), min(len(homes), rng.choice([0, 0, 0, 1, 2]))):
        row, column = homes[piece] if rng.random() < 0.8 else rng.choice(homes)
        lie = rng.choice([None, None, rng.choice(case.lies())])
        case.pins.append((piece, row, column, lie))
        turns = f":{lie[0]}{'f' * lie[1]}" if lie else ""
        lines.append(f"pin: {piece + 1}@{row + 1},{column + 1}{turns}")
    return lines


def _cut(case, grid, size, rng):
    step = size - 1
    for top in range(0, case.rows * step, step):
        for left in range(0, case.columns * step, step):
            case.squares.append(
                tuple(tuple(line[left : left + size]) for line in grid[top : top + size])
            )
    rng.shuffle(case.squares)
    for index in range(case.upright, len(case.squares)):
        case.squares[index] = moved(case.squares[index], *rng.choice(case.lies()))
    return ["\n".join(map("".join, square)) for square in case.squares]


def _picture(rng):
    rows, columns = rng.choice([(1, 1), (1, 3), (2, 2), (2, 3), (3, 2), (3, 3), (2, 4), (3, 4)])
    size = rng.randint(2, 4)
    high, wide = rows * (size - 1) + 1, columns * (size - 1) + 1
    ink = rng.choice(["  a", "ab", "## x", "abcdef", "     #"])
    grid = [
        [rng.choice(ink) if 0 < y < high - 1 and 0 < x < wide - 1 else "#" for x in range(wide)]
        for y in range(high)
    ]
    case = Case(rows, columns, [], "", frame="#" * size, labelled=False, upright=True)
    header = [f"{size} {rows * columns}", f"{columns} {rows}", f"{wide} {high}"]
    case.text = "\n".join(header + _cut(case, grid, size, rng)) + "\n"
    return case


def _tiles(rng):
    rows, columns = rng.choice([(1, 1), (1, 2), (2, 2), (2, 2), (2, 3)])
    size = rng.randint(3, 5)
    grid = [rng.choices(".#", k=columns * (size - 1) + 1) for _ in range(rows * (size - 1) + 1)]
    case = Case(rows, columns, [], "", "flip", labelled=False)
    faces = _cut(case, grid, size, rng)
    case.text = f"rows: {rows}\n" + "".join(
        f"Tile {n}:\n{face}\n\n" for n, face in enumerate(faces)
    )
    return case
