"""The parent's side of a child process, which can always be ended and never outlives it.

It is a fresh interpreter, not multiprocessing's: that would fork a threaded program or import the
caller's main module again, and so depend on the start method and fail in a notebook.
"""

import contextlib
import os
import pickle
import queue
import signal
import subprocess
import sys
import tempfile
import threading
from collections.abc import Iterator
from typing import Any, NamedTuple

from jigsaw_sat.errors import BackendError
from jigsaw_sat.running.workers.child import (
    FAILED,
    Service,
    kill_process_tree,
    read_message,
    write_message,
)
from jigsaw_sat.support import tuning
from jigsaw_sat.support.cleanup import removed_if_killed
from jigsaw_sat.support.deadline import check_time

_START = (
    "import sys; sys.path[:] = sys.argv[2:]; "
    "from jigsaw_sat.running.workers.child import main; main(int(sys.argv[1]))"
)
_KILLING = (9, 15)  # SIGKILL and SIGTERM


class Crashed(BackendError):
    """The error that reports the death of a child process."""

    was_killed = False  # by a signal from outside, so a replacement may well survive


class Message(NamedTuple):
    """What a child process sent. Its `type` is RESULT, STATUS, DONE or FAILED."""

    sender: "Child"
    type: str
    value: Any


class Inbox:
    """A queue of the messages from any number of child processes, in order of arrival."""

    def __init__(self) -> None:
        self.queue: queue.SimpleQueue[Message] = queue.SimpleQueue()

    def messages(self) -> Iterator[Message | None]:
        """Yield each message as it arrives, or None after a moment without one.

        It never ends, but raises TimeUp when the deadline passes.
        """
        while True:
            check_time()
            try:
                message = self.queue.get(timeout=tuning.WAIT_SECONDS)
            except queue.Empty:
                yield None
            else:
                message.sender.room.release()
                yield message


class Child:
    """A handle on a child process that runs a service."""

    def __init__(self, name: str, service: Service, inbox: Inbox) -> None:
        """Start a process that runs `service` and sends its messages to `inbox`.

        `name` is the backend's, for error messages. Raise BackendError if it can't be started.
        """
        self.name = name
        self._inbox = inbox
        # Holds back a child that lists boards faster than they are read.
        self.room = threading.Semaphore(tuning.MOST_UNREAD)
        self._outgoing: queue.SimpleQueue[bytes | None] = queue.SimpleQueue()
        try:
            self._outgoing.put(pickle.dumps(service))
        except Exception as error:
            raise BackendError(f"the backend {name} can't be sent to a worker: {error}") from error
        self._ended = False
        try:
            self._start()
        except OSError as error:
            raise BackendError(f"a worker for {name} can't be started: {error}") from error
        for pump in (self._write, self._read):
            threading.Thread(target=pump, daemon=True).start()

    def _start(self) -> None:
        """Launch the interpreter in a process group and a temporary folder of its own."""
        posix = sys.platform != "win32"
        with contextlib.ExitStack() as kept, contextlib.ExitStack() as handed_over:
            # Its temporary files go here, since a killed process can't remove them itself.
            scratch = kept.enter_context(
                tempfile.TemporaryDirectory(prefix="jigsaw-sat-", ignore_cleanup_errors=True)
            )
            in_use = kept.enter_context(removed_if_killed(scratch))
            lifeline, our_end = os.pipe()
            kept.callback(os.close, our_end)
            handed_over.callback(os.close, lifeline)
            self._log = os.path.join(scratch, "stderr")
            self._process = subprocess.Popen(
                [sys.executable, "-c", _START, str(lifeline), *map(str, sys.path)],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=handed_over.enter_context(open(self._log, "wb")),
                env={**os.environ, "TMPDIR": scratch},
                pass_fds=[lifeline, *in_use] if posix else [],
                process_group=0 if posix else None,
            )
            self._resources = kept.pop_all()

    def ask(self, request: object) -> None:
        """Send a request to the child's service. The answer arrives in the inbox."""
        self._outgoing.put(pickle.dumps(request))

    def let_run(self, running: bool) -> None:
        """Resume the process if `running`, or else pause it. On Windows, do nothing."""
        if sys.platform != "win32" and not self._ended:
            with contextlib.suppress(ProcessLookupError, PermissionError):
                os.killpg(self._process.pid, signal.SIGCONT if running else signal.SIGSTOP)

    def end(self) -> None:
        """Kill the process and its descendants, and remove its temporary files."""
        if self._ended:
            return
        self._ended = True
        kill_process_tree(self._process.pid)
        self._process.wait()
        self._outgoing.put(None)
        self.room.release(tuning.MOST_UNREAD)
        self._resources.close()

    def _write(self) -> None:
        """Write the queued requests to the child's stdin until it is ended. Runs on a thread."""
        assert self._process.stdin
        with contextlib.suppress(OSError), self._process.stdin as pipe:  # _read reports a death
            while (message := self._outgoing.get()) is not None:
                write_message(pipe, message)

    def _read(self) -> None:
        """Put the child's messages in the inbox, and last its death. Runs on a thread."""
        assert self._process.stdout
        with self._process.stdout as pipe:
            while not self._ended and (message := read_message(pipe)):
                self.room.acquire()
                self._inbox.queue.put(Message(self, *pickle.loads(message)))
        crash = Crashed(self._crash_message())
        crash.was_killed = -self._process.returncode in _KILLING
        self._inbox.queue.put(Message(self, FAILED, crash))

    def _crash_message(self) -> str:
        """Wait for the process to exit, and return its cause of death and last line of stderr."""
        code = self._process.wait()
        how = signal.strsignal(-code) if code < 0 else f"exit code {code}"
        lines = []
        with contextlib.suppress(OSError), open(self._log, errors="replace") as log:
            lines = log.read().strip().splitlines()
        return ": ".join([f"the backend {self.name} crashed ({how})", *lines[-1:]])
