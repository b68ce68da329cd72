"""The Pool that is a dask.distributed cluster. Dask schedules, and reruns a lost worker's parts."""

import logging
import pickle
import threading
import time
import uuid
from collections.abc import Callable
from concurrent.futures import Future
from typing import Any

from jigsaw_sat.errors import BackendError, InvalidPuzzle
from jigsaw_sat.registry import find_backend
from jigsaw_sat.search.serving import PartReport, PartRequest, PartService
from jigsaw_sat.version import VERSION

_CONNECT_SECONDS = 5.0
_WAIT_FOR_WORKERS_SECONDS = 20.0
_LOOK_SECONDS = 1.0

# On a worker: the service that this thread last used, with its tables or its loaded solver.
_loaded = threading.local()


class ClusterPool:
    def __init__(
        self, service: PartService, address: str, seconds: float, poll: Callable[[], None]
    ) -> None:
        try:
            import distributed
        except ImportError:
            raise InvalidPuzzle("--cluster needs dask: install the extra named cluster") from None
        self._dask: Any = distributed
        self._backend = service.job.backend.name
        self._token = f"jigsaw-sat-{uuid.uuid4().hex}"
        # Its tracebacks would only repeat the errors that we word below.
        logging.getLogger("distributed.client").setLevel(logging.CRITICAL + 1)
        try:
            self._client = self._dask.Client(
                address, timeout=max(0.1, min(_CONNECT_SECONDS, seconds)), set_as_default=False
            )
        except (OSError, ValueError) as error:
            poll()
            raise InvalidPuzzle(f"no dask scheduler answers at {address}: {error}") from None
        self._workers, self._counted = 0, 0.0
        try:
            self._vet_workers(address, poll)
            # A task, not scattered data: dask can then make it again if its holders die.
            self._service = self._client.submit(bytes, pickle.dumps(service), key=self._token)
            self._executor = self._client.get_executor(pure=False)
        except BaseException:
            self._client.close()
            raise

    @property
    def workers(self) -> int:
        if time.monotonic() - self._counted > _LOOK_SECONDS:
            self._counted = time.monotonic()
            try:
                self._workers = sum(self._client.nthreads().values())
            except Exception as error:
                raise BackendError(f"the dask scheduler was lost: {error}") from error
        return self._workers

    def submit(self, request: PartRequest) -> Future[PartReport]:
        future: Future[PartReport] = self._executor.submit(
            _search, self._token, VERSION, self._backend, self._service, *request
        )
        return future

    def close(self) -> None:
        try:
            if self._client.status == "running":
                self._dask.Event(self._token, self._client).set()
        finally:
            self._client.close(timeout=_LOOK_SECONDS)

    def _vet_workers(self, address: str, poll: Callable[[], None]) -> None:
        began = time.monotonic()
        while not self._client.nthreads():
            poll()
            if time.monotonic() - began > _WAIT_FOR_WORKERS_SECONDS:
                raise InvalidPuzzle(f"the dask scheduler at {address} has no workers")
            time.sleep(0.1)
        answers = self._client.run(_vet, VERSION, self._backend, on_error="return")
        for worker, answer in answers.items():
            if answer is not None:
                raise BackendError(f"the worker {worker} can't take part: {answer}")


def _vet(version: str, backend: str) -> None:
    if version != VERSION:
        raise BackendError(f"it has jigsaw-sat {VERSION}, and the search needs {version}")
    try:
        find_backend(backend)
    except InvalidPuzzle as error:
        raise BackendError(str(error)) from None


def _search(
    token: str, version: str, backend: str, service: bytes, prefix: tuple[int, ...], seconds: float
) -> PartReport:
    import distributed

    if getattr(_loaded, "token", None) != token:
        _vet(version, backend)  # a worker may have joined since the start
        _loaded.service, _loaded.token = pickle.loads(service), token
    looked = time.monotonic()

    def cancelled() -> bool:
        nonlocal looked
        if time.monotonic() - looked < _LOOK_SECONDS:
            return False
        looked = time.monotonic()
        dask: Any = distributed
        return bool(dask.Event(token).is_set())

    report: PartReport = _loaded.service.search(PartRequest(prefix, seconds), cancelled)
    return report
