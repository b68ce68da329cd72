"""One call of the library: its options, its clock, and how far it has come."""

from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from os import PathLike
from typing import TYPE_CHECKING, NamedTuple, TypedDict, Unpack

from jigsaw_sat.compiler.compiled import CompiledPuzzle
from jigsaw_sat.compiler.instance import Instance
from jigsaw_sat.compiler.symmetry import Symmetry
from jigsaw_sat.errors import Impossible, InvalidPuzzle
from jigsaw_sat.extension.backend import Backend, Run, Stats
from jigsaw_sat.extension.registry import AUTO, RACE, backends, find_backend, split_names
from jigsaw_sat.running.task import Job, Status, Task
from jigsaw_sat.support import tuning
from jigsaw_sat.support.deadline import Deadline, check_time
from jigsaw_sat.support.machine import usable_cores
from jigsaw_sat.support.text import listed

if TYPE_CHECKING:
    from jigsaw_sat.cnf.encoding import CnfEncoding
    from jigsaw_sat.running.checkpoint import Checkpoint


class Progress(NamedTuple):
    elapsed: float
    running: tuple[str, ...]
    solutions: int
    # Where it can be told: how much of the search is done, from 0 to 1, and the seconds left.
    share: float | None
    remaining: float | None


class UnseededOptions(TypedDict, total=False):
    """The options of `cut` and `generate`, which have a `seed` of their own."""

    backend: str | Backend
    timeout: float | None
    presolve: bool
    jobs: int | None
    cluster: str | None
    checkpoint: str | PathLike[str] | None
    progress: Callable[[Progress], None] | None
    stats: Stats | None
    cnf_encoding: "str | type[CnfEncoding] | None"


class Options(UnseededOptions, total=False):
    """The keyword arguments that the searching functions share."""

    seed: int


class Session:
    """Its clock starts when it is made. The work goes inside `with session.deadline:`."""

    def __init__(self, **options: Unpack[Options]) -> None:
        for name in options.keys() - Options.__optional_keys__:
            raise TypeError(
                f"{name!r} is not an option; they are {listed(Options.__annotations__)}"
            )
        timeout, self.jobs = options.get("timeout"), options.get("jobs")
        if timeout is not None and not timeout >= 0:
            raise InvalidPuzzle(f"the timeout must be 0 seconds or more, not {timeout}")
        if self.jobs is not None and self.jobs < 1:
            raise InvalidPuzzle(f"jobs must be 1 or more, not {self.jobs}")

        # What the caller chose.
        self._progress = options.get("progress")
        self.deadline = Deadline(timeout, self._report if self._progress else None)
        self.presolve = options.get("presolve", True)
        self.cluster = options.get("cluster")
        self.checkpoint = options.get("checkpoint")
        self.seed = options.get("seed") or 0
        self.backends: list[Backend] = []
        self._choose_backends(options.get("backend", AUTO))
        self.encoding: type[CnfEncoding] | None = None
        if (choice := options.get("cnf_encoding")) not in (None, "seams"):
            from jigsaw_sat.cnf.choosing import find_encoding

            self.use_encoding(find_encoding(choice))

        # The task in hand.
        self._task: Task | None = None
        self._jobs: dict[str, Job] = {}
        self.open_checkpoint: Checkpoint | None = None

        # How far the work has come.
        self.stats = options.get("stats") or Stats()
        self.share: float | None = None
        self.remaining: float | None = None
        self._reported = 0.0

    def cores(self) -> int:
        return self.jobs or usable_cores()

    def use_encoding(self, encoding: "type[CnfEncoding]") -> None:
        """A backend that would build another CNF in its place is left out, or is an error."""
        deaf = [b for b in self.backends if b.abilities.cnf and not b.abilities.encoding]
        if deaf and not self.is_open:
            raise InvalidPuzzle(f"{deaf[0].name} can't use the encoding {encoding.name}")
        self.backends = [backend for backend in self.backends if backend not in deaf]
        self.encoding = encoding

    def begin(self, task: Task) -> None:
        self._task, self._jobs = task, {}

    def end(self) -> None:
        """Let go of what the backends built, which for a large board is most of the memory."""
        for job in self._jobs.values():
            job.run.cache.clear()

    def job(self, backend: Backend, *, for_worker: bool = False, rivals: int = 0) -> Job:
        """The backend's job on the task in hand. In this process it keeps what it has built."""
        assert self._task
        run = Run(seed=self.seed, encoding=self.encoding if backend.abilities.encoding else None)
        if self._task.anytime and self.cluster is None:
            run.jobs = max(1, self.cores() - rivals)
        job = Job(backend, self._task, run)
        return job if for_worker else self._jobs.setdefault(backend.name, job)

    @contextmanager
    def resuming(self, compiled: CompiledPuzzle, question: str) -> Iterator[Symmetry]:
        """Open the checkpoint, if there is one. Gives the symmetry as that search broke it."""
        if self.checkpoint is None:
            yield compiled.symmetry
            return
        from jigsaw_sat.running.checkpoint import Checkpoint

        with closing(Checkpoint(self.checkpoint, compiled.puzzle, question)) as opened:
            self.open_checkpoint = opened
            yield Symmetry(compiled.catalogue, compiled.whole, opened.kept_tiles)

    def require_unsplit(self, what: str) -> None:
        if self.checkpoint is not None or self.cluster is not None:
            raise InvalidPuzzle(f"{what} can't use a checkpoint or a cluster")

    def observe(self, status: Status, earlier: Status | None = None) -> None:
        """Add what a job has done since its `earlier` status."""
        assert self._task
        self._task.note(status.interim)
        if status.share:
            self.share = status.share
            self.remaining = self.deadline.elapsed * (1 - self.share) / self.share
        total, now, before = self.stats, status.stats, earlier.stats if earlier else Stats()
        total.encode_seconds += now.encode_seconds - before.encode_seconds
        total.conflicts += now.conflicts - before.conflicts
        total.placements += now.placements - before.placements
        total.variables = max(total.variables, now.variables)
        total.clauses = max(total.clauses, now.clauses)
        total.peak_memory = max(total.peak_memory, now.peak_memory)

    def reduce(self, compiled: CompiledPuzzle, symmetry: Symmetry | None) -> Instance:
        """The instance to search. All the time so far counts as presolve."""
        # On a vast board it takes longer than a backtracker's whole search. A checkpoint's parts
        # and a CNF both rely on it, though.
        is_vast = compiled.whole.tiles > tuning.PRESOLVED_TILES and self.checkpoint is None
        leader = self.backends[0].abilities if self.backends else None
        presolve = self.presolve and not (is_vast and self.is_auto and leader and leader.count)
        try:
            instance = compiled.reduced(symmetry, presolve)
            self.stats.presolved = presolve and instance.placements == instance.cells
        except Impossible:
            self.stats.presolved = True
            raise
        finally:
            self.stats.presolve_seconds = self.stats.presolve_seconds or self.deadline.elapsed
        check_time()
        return instance

    def keep_backends_that(self, ability: str, purpose: str) -> None:
        """Leave out those without an ability. It is an error if one of them was named."""
        unable = [b for b in self.backends if not getattr(b.abilities, ability)]
        self.backends = [b for b in self.backends if b not in unable]
        if not self.backends or (unable and not self.is_open):
            able = listed(b.name for b in backends() if getattr(b.abilities, ability))
            raise InvalidPuzzle(f"{unable[0].name} can't {purpose}; {able or 'no backend'} can")

    def _report(self) -> None:
        elapsed = self.deadline.elapsed
        if self._progress and elapsed - self._reported >= tuning.PROGRESS_SECONDS:
            self._reported = elapsed
            progress = Progress(elapsed, self.deadline.running, 0, self.share, self.remaining)
            self._progress(progress._replace(**self._task.progress if self._task else {}))

    def _choose_backends(self, choice: str | Backend) -> None:
        word = choice.strip().lower() if isinstance(choice, str) else None
        self.is_auto = word == AUTO
        # With `auto` and `race`, a backend that does not suit the puzzle is left out in silence.
        self.is_open = word in (AUTO, RACE)
        if isinstance(choice, Backend):
            self.backends = [choice]
        elif self.is_open:
            self.backends = [b for b in backends() if b.ready or b.abilities.needs]
        else:
            self.backends = [find_backend(name) for name in split_names(choice)]
        if not self.backends:
            raise InvalidPuzzle("no backend is installed")
