"""Compiling a puzzle's clauses: each literal becomes a condition on one cell's tile."""

from collections import defaultdict
from collections.abc import Callable, Hashable
from dataclasses import replace
from functools import cache

from jigsaw_sat.compiler.catalogue import Catalogue
from jigsaw_sat.compiler.instance import Board, Condition, Instance
from jigsaw_sat.model.clauses import At, ClauseLiteral, Clauses
from jigsaw_sat.model.pieces import Label
from jigsaw_sat.support.deadline import timed


def with_clauses(instance: Instance, catalogue: Catalogue) -> Instance:
    """Return the catalogue's instance with its puzzle's clauses added, over numbered conditions."""
    puzzle = catalogue.puzzle
    if not isinstance(puzzle.clauses, Clauses):
        return instance
    signatures = cache(catalogue.signatures.of)
    real_tiles = range(instance.tiles - bool(puzzle.holes))
    poses = [(catalogue.first_piece[instance.kind_of[t]], catalogue.move_of[t]) for t in real_tiles]

    def tiles_by(key: Callable[[int, int], Hashable]) -> dict[Hashable, frozenset[int]]:
        """Return the tiles, grouped by a function of their piece's index and their move."""
        found = defaultdict(set)
        for tile, (piece, move) in timed(enumerate(poses)):
            found[key(piece, move)].add(tile)
        return {value: frozenset(tiles) for value, tiles in found.items()}

    @cache
    def by_signature() -> dict[Hashable, frozenset[int]]:
        return tiles_by(lambda piece, move: signatures(piece)[move])

    @cache
    def by_label(side: int) -> dict[Hashable, frozenset[int]]:
        return tiles_by(lambda piece, move: puzzle.fit.shown(puzzle.pieces[piece], move)[side])

    @cache
    def like(piece: int, move: int | None) -> frozenset[int]:
        """Return the tiles that look as a piece does after this move, or for None after any."""
        shown = signatures(piece - 1)
        wanted = shown if move is None else [shown[move]]
        return frozenset().union(*(by_signature()[it] for it in wanted))

    def showing(side: int, label: Label) -> frozenset[int]:
        return by_label(side).get(label, frozenset())

    numbers: dict[Condition, int] = {}

    def numbered(it: ClauseLiteral) -> int:
        tiles = like(it.piece, it.move) if isinstance(it, At) else showing(it.side, it.label)
        condition = Condition(it.cell[0] * puzzle.columns + it.cell[1], tiles)
        return numbers.setdefault(condition, len(numbers) + 1) * (-1 if it.negated else 1)

    number_of = {it: numbered(it) for it in timed(puzzle.clauses.literals)}.__getitem__
    clauses = [tuple(map(number_of, it)) for it in timed(puzzle.clauses)]
    return replace(instance, conditions=[*numbers], clauses=clauses)


def without_clauses(instance: Instance, board: Board) -> Instance:
    """Return an instance with no clauses, all of whose boards keep those of `instance`.

    One literal of each clause is enforced through its cell's candidates: if possible one that
    `board` makes true, and of those the one that allows most tiles. No clause may be empty.
    """

    def merit(literal: int) -> tuple[bool, int]:
        cell, tiles = instance.conditions[abs(literal) - 1]
        allowed = len(tiles) if literal > 0 else instance.tiles - len(tiles)
        return (board[cell] in tiles) == (literal > 0), allowed

    choices: dict[int, set[int]] = {}
    for literal in {max(clause, key=merit) for clause in timed(instance.clauses)}:
        cell, tiles = instance.conditions[abs(literal) - 1]
        if cell not in choices:
            choices[cell] = set(instance.candidates(cell))
        if literal > 0:
            choices[cell] &= tiles
        else:
            choices[cell] -= tiles
    return replace(instance.narrowed(choices), clauses=(), conditions=())
