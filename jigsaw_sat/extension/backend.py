"""The Backend base class, and the records that the core and a backend exchange."""

import copy
from abc import ABC
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, NamedTuple, Self

from jigsaw_sat.compiler.instance import Board, Instance
from jigsaw_sat.errors import InvalidPuzzle
from jigsaw_sat.support.deadline import no_limit

if TYPE_CHECKING:
    from jigsaw_sat.cnf.encoding import CnfEncoding


@dataclass(frozen=True, kw_only=True)
class Abilities:
    """The flags that say what a backend can do. The core reads these, never a backend's name."""

    # `boards` goes on to yield every board. Without it, only the first is asked for.
    enumerate: bool = True
    # It has a `count` that is faster than listing.
    count: bool = False
    # It calls `run.poll()` several times a second. Without it, it runs in a process of its own.
    stop: bool = False
    # It has a `prove`.
    prove: bool = False
    # It has an `estimate`.
    estimate: bool = False
    # It has a `best`.
    best: bool = False
    # It honours `run.assumptions`. Without it, it is given a narrowed instance instead.
    assume: bool = False
    # It builds a CNF, so it is not suggested for a puzzle whose CNF would be too large.
    cnf: bool = False
    # It builds its CNF in the encoding that `run.encoding` names.
    encoding: bool = False
    # It has `boards`. Without it, it is only a counter.
    find: bool = True
    # When it ends, there is no other board. A local search, say, can't promise that.
    complete: bool = True
    # Its `count` has a small chance of being wrong, which the user is then told.
    probabilistic: bool = False
    # The features of an Instance that it understands. It is handed no Instance with any other.
    features: frozenset[str] = frozenset()
    # The features without which an Instance is of no use to it.
    needs: frozenset[str] = frozenset()

    @property
    def claimed(self) -> list[str]:
        """The names of the abilities that are set, followed by the features understood."""
        return [name for name, value in vars(self).items() if value is True] + sorted(self.features)


@dataclass
class Stats:
    """The times and counters of a search. A backend fills in the fields that apply to it."""

    presolve_seconds: float = 0.0
    encode_seconds: float = 0.0
    variables: int = 0
    clauses: int = 0
    conflicts: int = 0
    placements: int = 0
    peak_memory: int = 0
    presolved: bool = False  # presolve alone gave the answer
    beaten: tuple[str, ...] = ()  # the backends that were still running when a race was won


class Sample(NamedTuple):
    """One unbiased estimate of a full search's placements, seconds and boards.

    `resolution` is how much one sampled board would add to `boards`.
    """

    placements: float
    seconds: float
    boards: float
    resolution: float


@dataclass
class Run:
    """What the core tells a backend about one search, and what the backend reports back."""

    # Raises Undecided when the search must end. Let that pass.
    poll: Callable[[], None] = no_limit
    stats: Stats = field(default_factory=Stats)
    # For one cube of a split search: all the cells in order, and the tiles of the first few.
    order: Sequence[int] = ()
    prefix: Sequence[int] = ()
    # Kept between the cubes of one instance, for a loaded solver or built tables.
    cache: dict[str, Any] = field(default_factory=dict)
    # A count may end once it has this many boards.
    limit: int | None = None
    # For `count` to set as it goes: the lower bound that is reported if it is stopped.
    boards: int = 0
    # For a backend to set if it knows: the time of the whole search on one core (infinite if it
    # can't tell), and whether splitting would waste more than it gains.
    expected_seconds: float | None = None
    indivisible: bool = False
    # For `count` to set as it goes, if it can tell: how much of the whole search is done.
    share: float | None = None
    # The source of all its random choices. The same seed must give the same boards.
    seed: int = 0
    # The encoding that the user chose, to pass to `encode`. None is the default one.
    encoding: "type[CnfEncoding] | None" = None
    # For `best`, the best board so far. For `boards`, a known one, near which others are likely.
    start: Board | None = None
    # How many cores `best` may use.
    jobs: int = 1

    @property
    def assumptions(self) -> dict[int, int]:
        """The cube to search, as a mapping from each fixed cell to the tile that it must hold."""
        return dict(zip(self.order, self.prefix, strict=False))


class Backend(ABC):
    """The base class of solvers, which search an Instance for boards.

    A backend must pickle, and keep no state between calls.
    """

    name: str
    abilities = Abilities()
    # `auto` tries higher priorities first.
    priority = 0
    # False if it runs only where the user names it, as one that needs NAME:OPTION does.
    ready = True

    def boards(self, instance: Instance, run: Run) -> Iterator[Board]:
        """Yield each valid board of the instance once.

        Ending says that there is no other board. To give up without saying so, raise Undecided.
        """
        raise NotImplementedError

    def count(self, instance: Instance, run: Run) -> int:
        """Return the number of boards. The count may stop once it has reached `run.limit`."""
        raise NotImplementedError

    def prove(self, instance: Instance, run: Run) -> Sequence[str] | None:
        """Return the lines of a DRAT refutation of the instance's CNF, or None if satisfiable."""
        raise NotImplementedError

    def estimate(self, instance: Instance, run: Run) -> Iterator[Sample]:
        """Yield independent estimates of a full search for ever, each in a fraction of a second."""
        raise NotImplementedError

    def best(self, instance: Instance, run: Run) -> Iterator[Board]:
        """Yield ever cheaper boards that `instance.admits`, all cheaper than `run.start`.

        Ending says that none costs less, unless the backend lacks the ability `complete`.
        """
        raise NotImplementedError

    def split_order(self, instance: Instance, run: Run) -> Sequence[int]:
        """Return all the cells, in the order in which a split search should fix them."""
        return range(instance.cells)

    def memory(self, instance: Instance) -> int:
        """Return roughly how many bytes are needed to start on the instance, or raise TooLarge."""
        return 0

    def version(self) -> str:
        """Return the backend's version, as `jigsaw-sat backends` shows it."""
        return ""

    def with_option(self, option: str) -> "Backend":
        """Return the backend that NAME:OPTION stands for. Raise InvalidPuzzle for a bad option.

        A backend that is not `ready` may be given an empty option.
        """
        if option:
            raise InvalidPuzzle(f"the backend {self.name} takes no option")
        return self

    def variant(self, option: str) -> Self:
        """Return a ready copy named NAME:OPTION, for `with_option` to adjust and return."""
        other = copy.copy(self)
        other.name, other.ready = f"{self.name}:{option}", True
        return other
