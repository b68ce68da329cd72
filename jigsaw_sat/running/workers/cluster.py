"""Workers on a dask.distributed cluster. Dask schedules, and reruns a lost worker's cubes."""

import asyncio
import itertools
import logging
import pickle
import threading
import time
import uuid
from collections.abc import Callable, Iterator
from concurrent.futures import FIRST_COMPLETED, CancelledError, Future, wait
from contextlib import ExitStack, contextmanager
from multiprocessing.pool import ThreadPool
from typing import Any

from jigsaw_sat.errors import BackendError, InvalidPuzzle, JigsawError
from jigsaw_sat.extension.registry import find_backend
from jigsaw_sat.running.workers.services import CubeReport, CubeRequest, CubeService
from jigsaw_sat.support import tuning
from jigsaw_sat.support.deadline import check_time
from jigsaw_sat.version import VERSION

# On a worker: the service that this thread last used, with its tables or its loaded solver.
_loaded = threading.local()
_LOGGERS = ("distributed.batched", "distributed.client", "distributed.comm", "distributed.core")


class ClusterWorkers:
    """The `Workers` of a split search on a dask cluster."""

    def __init__(self, service: CubeService, address: str) -> None:
        """Connect to the scheduler at `address`, check its workers, and send it the service."""
        try:
            import distributed
        except ImportError:
            raise InvalidPuzzle("a cluster needs dask: install the extra named cluster") from None
        self._dask: Any = distributed
        self._address, self._backend = address, service.job.backend.name
        self._token = f"jigsaw-sat-{uuid.uuid4().hex}"
        self._count, self._counted, self._numbers = 0, 0.0, itertools.count()
        self._running: set[Future[CubeReport]] = set()
        # Dask logs tracebacks for a lost connection, even after it is closed. We say it in a line.
        for name in _LOGGERS:
            logging.getLogger(name).setLevel(logging.CRITICAL + 1)
        with ExitStack() as opening:
            # Dask waits for a stalled scheduler for ever, so its calls are made on other threads.
            # A ThreadPool's threads don't hold up Python's exit, and an executor's would.
            self._threads = opening.enter_context(ThreadPool(3))
            self._client = self._connect()
            opening.callback(self._disconnect)
            with self._translating_errors():
                self._check_workers()
                # A task, not scattered data: dask can then make it again if its holders die.
                self._service = self._client.submit(bytes, pickle.dumps(service), key=self._token)
                self._executor = self._client.get_executor(pure=False)
            self._closing = opening.pop_all()

    @property
    def count(self) -> int:
        """The number of worker threads in the cluster, refreshed about once a second."""
        if not self._count or time.monotonic() - self._counted > tuning.CLUSTER_POLL_SECONDS:
            self._counted = time.monotonic()
            with self._translating_errors():
                self._count = sum(self._call(self._client.nthreads).values())
        return self._count

    def submit(self, request: CubeRequest) -> None:
        known = (self._token, VERSION, self._backend, self._service)
        with self._translating_errors():
            # Older versions of dask would give every cube the same key.
            key = f"{self._token}-{next(self._numbers)}"
            self._running.add(
                self._executor.submit(_search, *known, pickle.dumps(request), key=key)
            )

    def receive(self) -> CubeReport | None:
        check_time()
        for future in wait(self._running, tuning.WAIT_SECONDS, FIRST_COMPLETED).done:
            self._running.remove(future)
            with self._translating_errors():
                return future.result()
        return None

    def close(self) -> None:
        self._closing.close()

    def _connect(self) -> Any:
        """Return a dask client for the scheduler. Raise InvalidPuzzle if none answers."""
        settings = {"timeout": tuning.CLUSTER_CONNECT_SECONDS, "set_as_default": False}
        try:
            return self._call(lambda: self._dask.Client(self._address, **settings))
        except (OSError, ValueError) as error:
            raise InvalidPuzzle(f"no dask scheduler answers at {self._address}: {error}") from None

    def _disconnect(self) -> None:
        """Tell the running cubes to stop and close the client, waiting only briefly for each."""

        def cancel() -> None:
            if self._client.status == "running":
                self._dask.Event(self._token, self._client).set()

        for step in (cancel, self._client.close):
            self._threads.apply_async(step).wait(tuning.CLUSTER_POLL_SECONDS / 2)

    def _check_workers(self) -> None:
        """Wait for the first worker, and raise unless all have this release and the backend."""
        began = time.monotonic()
        while not self.count:
            if time.monotonic() - began > tuning.CLUSTER_WORKERS_SECONDS:
                raise InvalidPuzzle(f"the dask scheduler at {self._address} has no workers")
            time.sleep(tuning.WAIT_SECONDS)
        arguments = (_check_installation, VERSION, self._backend)
        faults = self._call(lambda: self._client.run(*arguments, on_error="return"))
        for worker, fault in faults.items():
            if fault is not None:
                raise BackendError(f"the worker {worker} can't take part: {fault}")

    def _call(self, function: Callable[[], Any]) -> Any:
        """Call `function` on another thread and return its result, or raise when time is up."""
        check_time()
        outcome = self._threads.apply_async(function)
        while not outcome.ready():
            outcome.wait(tuning.WAIT_SECONDS)
            check_time()
        return outcome.get()

    @contextmanager
    def _translating_errors(self) -> Iterator[None]:
        """Turn dask's errors in the block into a BackendError that blames scheduler or worker.

        Dask cancels every cube when it loses the scheduler.
        """
        try:
            yield
        except JigsawError:
            raise
        except (Exception, asyncio.CancelledError) as error:
            is_cut_off = isinstance(error, OSError | CancelledError | asyncio.CancelledError)
            if is_cut_off or self._client.status != "running":
                advice = "start it again. With a checkpoint, the search carries on from there"
                cause = f"the dask scheduler at {self._address} was lost: {advice}"
                raise BackendError(cause) from error
            raise BackendError(f"a worker failed: {error!r}") from error


def _check_installation(version: str, backend: str) -> None:
    """Raise BackendError unless this worker has that version of jigsaw-sat and that backend."""
    if version != VERSION:
        raise BackendError(f"it has jigsaw-sat {VERSION}, and the search needs {version}")
    try:
        find_backend(backend)
    except InvalidPuzzle as error:
        raise BackendError(str(error)) from None


def _search(token: str, version: str, backend: str, service: bytes, request: bytes) -> CubeReport:
    """Search one cube on a dask worker, and return the report.

    `service` and `request` are pickled. `token` names the whole search: the service is loaded once
    for each token, and a dask event of that name cancels the cube.
    """
    import distributed

    if getattr(_loaded, "token", None) != token:
        _check_installation(version, backend)  # a worker may have joined since the start
        _loaded.service, _loaded.token = pickle.loads(service), token
    polled = time.monotonic()

    def cancelled() -> bool:
        nonlocal polled
        if time.monotonic() - polled < tuning.CLUSTER_POLL_SECONDS:
            return False
        polled = time.monotonic()
        dask: Any = distributed
        return bool(dask.Event(token).is_set())

    report: CubeReport = _loaded.service.search(pickle.loads(request), cancelled)
    return report
