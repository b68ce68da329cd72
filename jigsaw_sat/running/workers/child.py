"""The code that runs in a child process, which is sent a service once and then requests for it."""

import os
import pickle
import queue
import signal
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from typing import IO, Any

from jigsaw_sat.errors import BackendError, JigsawError
from jigsaw_sat.running.workers.services import Send

# service(request, send) gives the answer, and may send messages on the way.
Service = Callable[[Any, Send], Any]

DONE, FAILED = "done", "failed"


def main(lifeline: int) -> None:
    """Run the child process: read a service from stdin, then answer requests until killed.

    `lifeline` is the descriptor of a pipe whose other end closes when the parent dies.
    """
    # The pipes move aside, so that a backend that prints or reads can't garble them.
    inbox, outbox = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    nowhere = os.open(os.devnull, os.O_RDWR)
    os.dup2(nowhere, 0)
    os.dup2(nowhere, 1)
    _die_with_parent(lifeline)
    requests: queue.SimpleQueue[bytes] = queue.SimpleQueue()
    threading.Thread(target=_listen, args=(inbox, requests), daemon=True).start()

    def send(message_type: str, value: Any) -> None:
        write_message(outbox, pickle.dumps((message_type, value)))

    try:
        service: Service = pickle.loads(requests.get())
    except Exception as error:
        send(FAILED, BackendError(f"a worker can't load the backend from its module: {error}"))
        kill_process_tree(os.getpid())
    while True:
        try:
            send(DONE, service(pickle.loads(requests.get()), send))
        except JigsawError as error:
            send(FAILED, error)


def write_message(pipe: IO[bytes], message: bytes) -> None:
    """Write a message to the pipe, preceded by its length, and flush it."""
    pipe.write(len(message).to_bytes(8))
    pipe.write(message)
    pipe.flush()


def read_message(pipe: IO[bytes]) -> bytes | None:
    """Read and return the next length-prefixed message, or None if the pipe has closed."""
    size = int.from_bytes(pipe.read(8))
    message = pipe.read(size)
    return message if size and len(message) == size else None


def _listen(inbox: IO[bytes], requests: "queue.SimpleQueue[bytes]") -> None:
    """Queue each message from the parent, and kill this process when the pipe closes."""
    while message := read_message(inbox):
        requests.put(message)
    kill_process_tree(os.getpid())


def _die_with_parent(lifeline: int) -> None:
    """Have the kernel kill this process group when the parent's end of a pipe closes.

    `_listen` does the same on any system, but it can't run while C code holds the GIL. Linux's
    parent-death signal is of no use here: it is sent as soon as the thread that started us ends,
    and it would leave our own children running.
    """
    if sys.platform == "linux":
        import fcntl

        fcntl.fcntl(lifeline, fcntl.F_SETOWN, -os.getpgrp())
        fcntl.fcntl(lifeline, fcntl.F_SETSIG, signal.SIGKILL)
        fcntl.fcntl(lifeline, fcntl.F_SETFL, os.O_ASYNC)


def kill_process_tree(pid: int) -> None:
    """Kill a worker process and all that it has started, such as an external solver."""
    if sys.platform == "win32":
        import psutil

        with suppress(psutil.Error):
            worker = psutil.Process(pid)
            for process in [*worker.children(recursive=True), worker]:
                with suppress(psutil.Error):
                    process.kill()
    else:
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(pid, signal.SIGKILL)
