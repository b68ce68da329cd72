"""The contracts of backends and of encodings, as pytest tests that a plugin can inherit:

class TestMine(BackendContract):
    backend = "mine"
"""

import itertools
import pickle
import random
from array import array
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import fields, replace

import dratify
import pytest
from pysat.solvers import Solver

from jigsaw_sat.cnf.encoding import CnfEncoding
from jigsaw_sat.cnf.selection import encode, find_encoding
from jigsaw_sat.compiler.instance import (
    CLAUSES,
    SEAM_COSTS,
    STOCK_BOUNDS,
    Board,
    Condition,
    Instance,
)
from jigsaw_sat.errors import Impossible, Undecided
from jigsaw_sat.extension.backend import Backend, Run
from jigsaw_sat.extension.registry import find_backend
from jigsaw_sat.model.pieces import Edge, Piece
from jigsaw_sat.model.puzzle import Puzzle
from jigsaw_sat.questions.best import best
from jigsaw_sat.questions.count import count
from jigsaw_sat.questions.solve import solve

__all__ = ["BackendContract", "EncodingContract"]

_SEEDS = range(40)


class BackendContract:
    """The pytest tests that every backend must pass, for a test class to inherit.

    Set `backend` to a registered name or to a Backend. Tests of abilities that it lacks are
    skipped.
    """

    backend: str | Backend

    @pytest.fixture
    def subject(self) -> Backend:
        return find_backend(self.backend) if isinstance(self.backend, str) else self.backend

    def test_finds_a_board_just_when_there_is_one(self, subject: Backend) -> None:
        _needs(subject, "find")
        for instance, boards in _cases(subject.abilities.features):
            found = next(iter(subject.boards(instance, Run())), None)
            assert found is None or tuple(found) in boards, _about(instance, f"{found} is wrong")
            may_miss = not (boards and subject.abilities.complete)
            assert found is not None or may_miss, _about(instance, "there is a board")

    def test_lists_each_board_once(self, subject: Backend) -> None:
        _needs(subject, "find", "enumerate", "complete")
        for instance, boards in _cases(subject.abilities.features):
            _assert_boards(instance, map(tuple, subject.boards(instance, Run())), boards)

    def test_counts(self, subject: Backend) -> None:
        _needs(subject, "count")
        for instance, boards in _cases(subject.abilities.features):
            counted = subject.count(instance, Run())
            assert counted == len(boards), _about(instance, f"{len(boards)} boards, not {counted}")
            assert min(2, len(boards)) <= subject.count(instance, Run(limit=2)) <= len(boards)

    def test_honours_assumptions_in_one_cube_after_another(self, subject: Backend) -> None:
        _needs(subject, "find", "assume")
        for instance, boards in _cases(subject.abilities.features):
            order = subject.split_order(instance, Run())
            assert sorted(order) == list(range(instance.cells))
            cache = Run().cache
            for tile in [*range(instance.tiles), 0]:  # a cube may be searched twice
                run = Run(order=order, prefix=[tile], cache=cache)
                cube = [board for board in boards if board[order[0]] == tile]
                _assert_boards(instance, map(tuple, subject.boards(instance, run)), cube)

    def test_stops_when_told(self, subject: Backend) -> None:
        _needs(subject, "find", "stop")

        with pytest.raises(Undecided):
            list(subject.boards(_pigeonhole(6), Run(_polls(-1))))

    def test_proves_just_what_is_impossible(self, subject: Backend) -> None:
        _needs(subject, "prove")
        for instance, boards in [*_cases(subject.abilities.features), (_pigeonhole(3), [])]:
            proof = subject.prove(instance, Run())
            assert (proof is None) == bool(boards)
            assert proof is None or _refutes(proof, instance)

    def test_estimates(self, subject: Backend) -> None:
        _needs(subject, "estimate")
        instance, boards = max(_cases(subject.abilities.features), key=lambda case: len(case[1]))
        samples = list(itertools.islice(subject.estimate(instance, Run()), 3))
        assert sum(sample.boards for sample in samples) / 3 == pytest.approx(len(boards), rel=0.5)

    def test_improves_on_a_board(self, subject: Backend) -> None:
        _needs(subject, "best")
        for seed, (instance, _) in enumerate(_cases(subject.abilities.features)):
            abilities = subject.abilities
            if SEAM_COSTS in abilities.needs or (SEAM_COSTS in abilities.features and seed % 2):
                instance = _with_costs(instance, random.Random(seed))
            fillings = itertools.product(*map(instance.candidates, range(instance.cells)))
            boards = sorted(filter(instance.admits, fillings), key=instance.cost)
            if not boards:
                continue
            cost, least = instance.cost(boards[-1]), instance.cost(boards[0])
            # A backend that proves nothing may go on for ever, so it gets only so many polls.
            with suppress(Undecided):
                for board in subject.best(instance, Run(_polls(30), start=boards[-1])):
                    assert instance.admits(board) and instance.cost(board) < cost
                    cost = instance.cost(board)
                assert cost == least or not subject.abilities.complete

    def test_can_be_sent_to_a_worker(self, subject: Backend) -> None:
        assert pickle.loads(pickle.dumps(subject)).name == subject.name
        puzzle = Puzzle.from_labels([[0, 1, 0, 0], [0, 2, 0, 1], [0, 0, 0, 2]])
        if SEAM_COSTS in subject.abilities.needs:
            pieces = [Piece([Edge() for _ in range(4)]) for _ in range(4)]
            assert best(Puzzle.from_costs(pieces, lambda *_: 1), backend=subject).cost == 4
            return
        if not subject.abilities.find:
            assert count(puzzle, backend=subject, timeout=60).solutions == 1
            return
        middle = solve(puzzle, backend=subject, timeout=60).grid[0][1]
        assert middle and middle.number == 2

    def test_exhausts_a_puzzle_that_no_count_refutes(self, subject: Backend) -> None:
        _needs(subject, "find", "complete")
        puzzle = Puzzle.from_labels([[1, 1, 1, 1]] * 2 + [[2, 2, 2, 2]] * 2, edge_order="nesw")
        with pytest.raises(Impossible, match="exhausted"):
            solve(puzzle, backend=subject, presolve=False)


class EncodingContract:
    """The pytest tests that every CNF encoding must pass, for a test class to inherit.

    Set `encoding` to a registered name or to a subclass of CnfEncoding.
    """

    encoding: str | type[CnfEncoding]

    @pytest.fixture
    def subject(self) -> type[CnfEncoding]:
        return find_encoding(self.encoding)

    def test_its_models_are_the_boards_one_to_one(self, subject: type[CnfEncoding]) -> None:
        with_clauses = (it for it in _cases(subject.features | {CLAUSES}) if it[0].clauses)
        for instance, boards in (*_cases(subject.features), *with_clauses):
            encoding, found = encode(instance, subject), list[Board]()
            with Solver(name="minisat22", bootstrap_with=encoding.clauses()) as solver:
                shown = set(encoding.shown())
                solver.append_formula([variable, -variable] for variable in shown)
                while len(found) <= len(boards) and solver.solve():
                    found.append(encoding.board(model := solver.get_model()))
                    solver.add_clause([-literal for literal in model if abs(literal) in shown])
            _assert_boards(instance, found, boards)

    def test_its_literals_fix_a_tile_and_a_board(self, subject: type[CnfEncoding]) -> None:
        for instance, boards in _cases(subject.features):
            encoding = subject(instance)
            with Solver(name="minisat22", bootstrap_with=encoding.clauses()) as solver:
                for cell in range(instance.cells):
                    for tile in instance.candidates(cell):
                        possible = any(board[cell] == tile for board in boards)
                        claim = f"cell {cell} {'can' if possible else 'cannot'} hold tile {tile}"
                        satisfiable = solver.solve(encoding.fix(cell, tile))
                        assert satisfiable == possible, _about(instance, claim)
                for board in boards:
                    assert solver.solve(encoding.literals(board)), _about(instance, f"lost {board}")
                    read = encoding.board(solver.get_model())
                    assert read == board, _about(instance, f"{board} is read as {read}")
                    solver.add_clause([-literal for literal in encoding.literals(board)])
                assert not solver.solve(), _about(instance, "a model is left that is no board")

    def test_it_is_the_same_each_time_and_counts_its_variables(
        self, subject: type[CnfEncoding]
    ) -> None:
        for instance, _ in _cases(subject.features):
            encoding = subject(instance)
            clauses = list(encoding.clauses())
            assert clauses == list(subject(instance).clauses())
            assert all(0 < abs(n) <= encoding.variables for clause in clauses for n in clause)

    def test_can_be_sent_to_a_worker(self, subject: type[CnfEncoding]) -> None:
        puzzle = Puzzle.from_labels([[0, 1, 1, 0]] * 2 + [[0, 1, 2, 0], [0, 2, 1, 0]])
        counts = count(puzzle, backend="glucose", cnf_encoding=subject, presolve=False, timeout=60)
        assert (counts.solutions, counts.boards) == (1, 4)


def _about(instance: Instance, fault: str) -> str:
    """Return an assertion's message: `fault`, followed by every field of the instance.

    Pytest shows no values for asserts outside a test's own file.
    """
    values = (f"  {field.name}={getattr(instance, field.name)}" for field in fields(instance))
    return "\n".join([f"{fault}, in the Instance with", *values])


def _assert_boards(instance: Instance, found: Iterable[Board], boards: list[Board]) -> None:
    """Assert that `found` holds each of `boards` exactly once, and nothing else."""
    given, right = Counter(found), Counter(boards)
    fault = f"missed {list(right - given)[:3]}; wrong or repeated {list(given - right)[:3]}"
    assert given == right, _about(instance, fault)


def _needs(backend: Backend, *abilities: str) -> None:
    """Skip the running test unless the backend claims all of these abilities."""
    for ability in abilities:
        if not getattr(backend.abilities, ability):
            pytest.skip(f"{backend.name} does not claim {ability}")


def _polls(most: int) -> Callable[[], None]:
    """Return a `poll` function that allows `most` + 1 calls, and then raises Undecided."""
    calls = itertools.count()

    def poll() -> None:
        if next(calls) > most:
            raise Undecided("stop")

    return poll


def _refutes(proof: Sequence[str], instance: Instance) -> bool:
    """Return whether the checker dratify accepts the proof for the instance's CNF.

    A line that is not DRAT makes it raise.
    """
    encoding = encode(instance)
    lines = [" ".join(map(str, [*clause, 0])) for clause in encoding.clauses()]
    formula = dratify.parse_dimacs("\n".join([f"p cnf {encoding.variables} {len(lines)}", *lines]))
    return dratify.check_proof(formula, "\n".join(proof)).ok


def _cases(features: frozenset[str]) -> Iterator[tuple[Instance, list[Board]]]:
    """Yield small random instances, each with all its boards as found by brute force.

    Some have spare pieces, if `features` has STOCK_BOUNDS, and some have clauses, if CLAUSES.
    """
    for seed in _SEEDS:
        instance = _random_instance(random.Random(seed))
        if seed % 3 == 2 and STOCK_BOUNDS in features:
            stock = [copies + (seed + kind) % 3 for kind, copies in enumerate(instance.stock)]
            instance = replace(instance, stock=stock)
        if seed % 2 == 0 and CLAUSES in features:
            instance = _with_clauses(instance, random.Random(seed))
        fillings = itertools.product(*map(instance.candidates, range(instance.cells)))
        yield instance, [board for board in fillings if instance.accepts(board)]


def _with_clauses(instance: Instance, rng: random.Random) -> Instance:
    """Return the instance with a few random clauses."""
    tiles = (rng.choices(range(instance.tiles), k=rng.randint(1, 4)) for _ in range(5))
    conditions = [Condition(rng.randrange(instance.cells), frozenset(it)) for it in tiles]
    literals = [sign * n for n in range(1, 6) for sign in (1, -1)]
    clauses = [tuple(rng.sample(literals, rng.randint(1, 3))) for _ in range(rng.randint(1, 3))]
    return replace(instance, conditions=conditions, clauses=clauses)


def _with_costs(instance: Instance, rng: random.Random) -> Instance:
    """Return the instance with a random symmetric cost for each pair of colours, and no mates."""
    colours = range(len(instance.mates))
    drawn = {(a, b): rng.randrange(9) for a in colours for b in colours}
    costs = array("d", (drawn[min(a, b), max(a, b)] for a in colours for b in colours))
    return replace(instance, costs=costs, mates=[()] * len(colours))


def _random_instance(rng: random.Random) -> Instance:
    rows, columns = rng.choice([(1, 1), (1, 3), (3, 1), (2, 2), (2, 2), (2, 3)])
    cells, colours = rows * columns, rng.randint(2, 3)
    labels = [rng.randrange(cells) for _ in range(cells)]
    stock = [labels.count(label) for label in sorted(set(labels))]
    kind_of = [kind for kind in range(len(stock)) for _ in range(rng.randint(1, 3))]
    pairs = {(colour, colour) for colour in range(colours)}
    if rng.random() < 0.5:  # a relation that need not be transitive
        pairs = {(a, b) for a in range(colours) for b in range(colours) if rng.random() < 0.5}
    tiles = range(len(kind_of))
    instance = Instance(
        rows=rows,
        columns=columns,
        colours=tuple([rng.randrange(colours) for _ in tiles] for _ in range(4)),
        mates=[
            tuple(b for b in range(colours) if (a, b) in pairs or (b, a) in pairs)
            for a in range(colours)
        ],
        kind_of=kind_of,
        stock=stock,
        domains=tuple(tuple(sorted(rng.sample(tiles, min(len(tiles), 5)))) for _ in range(cells)),
        domain_of=range(cells) if rng.random() < 0.6 else [0] * cells,
    )
    return replace(instance, required=frozenset([0])) if rng.random() < 0.3 else instance


def _pigeonhole(side: int) -> Instance:
    """Return a square instance that has no board, by the pigeonhole principle.

    Once `side` is large, plain search takes for ever to see that.
    """
    kinds = range(side**2)
    return Instance(
        rows=side,
        columns=side,
        colours=([0] * len(kinds),) * 4,
        mates=[(0,)],
        kind_of=kinds,
        stock=[1] * len(kinds),
        # All cells but the last two share one kind too few.
        domains=(tuple(kinds[:-3]), tuple(kinds)),
        domain_of=[0] * (len(kinds) - 2) + [1, 1],
    )
