"""Workers on a dask.distributed cluster. Dask schedules, and reruns a lost worker's parts."""

import logging
import pickle
import threading
import time
import uuid
from collections.abc import Callable
from concurrent.futures import FIRST_COMPLETED, Future, wait
from typing import Any

from jigsaw_sat.errors import BackendError, InvalidPuzzle, JigsawError
from jigsaw_sat.extension.registry import find_backend
from jigsaw_sat.running.workers.services import PartReport, PartRequest, PartService
from jigsaw_sat.support import tuning
from jigsaw_sat.support.deadline import check_time
from jigsaw_sat.version import VERSION

# On a worker: the service that this thread last used, with its tables or its loaded solver.
_loaded = threading.local()


class ClusterWorkers:
    def __init__(self, service: PartService, address: str) -> None:
        try:
            import distributed
        except ImportError:
            raise InvalidPuzzle("--cluster needs dask: install the extra named cluster") from None
        self._dask: Any = distributed
        self._backend = service.job.backend.name
        self._token = f"jigsaw-sat-{uuid.uuid4().hex}"
        # Its tracebacks would only repeat the errors that we word below.
        logging.getLogger("distributed.client").setLevel(logging.CRITICAL + 1)
        settings = {"timeout": tuning.CLUSTER_CONNECT_SECONDS, "set_as_default": False}
        try:
            self._client = _awaited(lambda: self._dask.Client(address, **settings))
        except (OSError, ValueError) as error:
            raise InvalidPuzzle(f"no dask scheduler answers at {address}: {error}") from None
        self._count, self._counted = 0, 0.0
        self._running: set[Future[PartReport]] = set()
        try:
            self._vet_workers(address)
            # A task, not scattered data: dask can then make it again if its holders die.
            self._service = self._client.submit(bytes, pickle.dumps(service), key=self._token)
            self._executor = self._client.get_executor(pure=False)
        except BaseException:
            self.close()
            raise

    @property
    def count(self) -> int:
        if not self._count or time.monotonic() - self._counted > tuning.CLUSTER_LOOK_SECONDS:
            self._counted = time.monotonic()
            threads = _awaited(self._client.nthreads, "the dask scheduler was lost")
            self._count = sum(threads.values())
        return self._count

    def submit(self, request: PartRequest) -> None:
        known = (self._token, VERSION, self._backend, self._service)
        self._running.add(self._executor.submit(_search, *known, pickle.dumps(request)))

    def receive(self) -> PartReport | None:
        check_time()
        for future in wait(self._running, tuning.WAIT_SECONDS, FIRST_COMPLETED).done:
            self._running.remove(future)
            return _result(future, "a worker failed")  # type: ignore[no-any-return]
        return None

    def close(self) -> None:
        def cancel() -> None:
            if self._client.status == "running":
                self._dask.Event(self._token, self._client).set()

        for step in (cancel, self._client.close):
            wait([_in_background(step)], tuning.CLUSTER_LOOK_SECONDS / 2)

    def _vet_workers(self, address: str) -> None:
        began = time.monotonic()
        while not self.count:
            if time.monotonic() - began > tuning.CLUSTER_WORKERS_SECONDS:
                raise InvalidPuzzle(f"the dask scheduler at {address} has no workers")
            time.sleep(tuning.WAIT_SECONDS)
        faults = _awaited(lambda: self._client.run(_vet, VERSION, self._backend, on_error="return"))
        for worker, fault in faults.items():
            if fault is not None:
                raise BackendError(f"the worker {worker} can't take part: {fault}")


def _in_background(call: Callable[[], Any]) -> Future[Any]:
    """Not an executor's thread: Python would wait for that at exit, however long it stalls."""
    future: Future[Any] = Future()

    def work() -> None:
        try:
            future.set_result(call())
        except Exception as error:
            future.set_exception(error)

    threading.Thread(target=work, daemon=True).start()
    return future


def _awaited(call: Callable[[], Any], failure: str | None = None) -> Any:
    """Dask waits for a stalled scheduler for ever, so its calls are made where we can leave."""
    check_time()
    future = _in_background(call)
    while not wait([future], tuning.WAIT_SECONDS).done:
        check_time()
    return _result(future, failure) if failure else future.result()


def _result(future: Future[Any], failure: str) -> Any:
    try:
        return future.result()
    except JigsawError:
        raise
    except Exception as error:
        raise BackendError(f"{failure}: {error!r}") from error


def _vet(version: str, backend: str) -> None:
    if version != VERSION:
        raise BackendError(f"it has jigsaw-sat {VERSION}, and the search needs {version}")
    try:
        find_backend(backend)
    except InvalidPuzzle as error:
        raise BackendError(str(error)) from None


def _search(token: str, version: str, backend: str, service: bytes, request: bytes) -> PartReport:
    import distributed

    if getattr(_loaded, "token", None) != token:
        _vet(version, backend)  # a worker may have joined since the start
        _loaded.service, _loaded.token = pickle.loads(service), token
    looked = time.monotonic()

    def cancelled() -> bool:
        nonlocal looked
        if time.monotonic() - looked < tuning.CLUSTER_LOOK_SECONDS:
            return False
        looked = time.monotonic()
        dask: Any = distributed
        return bool(dask.Event(token).is_set())

    report: PartReport = _loaded.service.search(pickle.loads(request), cancelled)
    return report
