"""The driver process (csrc/auditor/tracer/driver.c), in whose children a native target runs."""

import os
import select
import signal
import socket
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterable, Sequence
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import IO

from ...errors import InvalidInput, MissingTool
from ...toolchain import host
from ...toolchain.installation import installed_file
from ..locate import Mapping, parse_maps
from .runs import LATE, POLL_SECONDS, Budget, Outcome
from .script import NOTHING, Script

_LIFT_QUESTION = b"\xff" * 4  # see driver.h


def _program() -> Path:
    if not host.SYSTEM.runs_driver:
        raise MissingTool("native code can be followed only on Linux")
    return installed_file("leaks/ctperf-driver")


def scratch_file() -> IO[bytes]:
    """Return a file with no name, so that no secret outlives a killed run."""
    if hasattr(os, "memfd_create"):
        return os.fdopen(os.memfd_create("ctperf"), "w+b", buffering=0)
    return tempfile.TemporaryFile(buffering=0)


class DriverDied(InvalidInput):
    """The driver itself ended, not one of its children."""


class Driver:
    """Runs scripts on `library`, through `wrapper`. The `shared` files stay open in it.

    The process starts when it is first needed, and again after a run that had to be killed.
    """

    def __init__(
        self,
        library: str,
        *,
        wrapper: Sequence[str] = (),
        shared: Iterable[int] = (),
        search_first: Path | None = None,
    ) -> None:
        self.maps: list[Mapping] = []  # of the latest child that got to write them
        self.path = library  # once it is loaded, where the loader found it
        self.job = b""  # as the latest child left it
        self.on_start: Callable[[], None] = lambda: None
        self.on_question: Callable[[], None] = lambda: None  # a child wants code lifted
        self._library, self._wrapper, self._shared = library, wrapper, list(shared)
        self._environment = {**os.environ, "LD_BIND_NOW": "1"}
        # Valgrind would send the build IDs of the user's code to these servers, and wait.
        self._environment.pop("DEBUGINFOD_URLS", None)
        if search_first:
            folders = filter(None, (str(search_first), os.environ.get("LD_LIBRARY_PATH")))
            self._environment["LD_LIBRARY_PATH"] = os.pathsep.join(folders)
        self._loads = "once"
        self._running: ExitStack | None = None

    @property
    def is_load_shared(self) -> bool:
        """Whether loading neither starts a thread nor draws randomness, as far as is known."""
        return self._loads == "once"

    def close(self) -> None:
        if self._running:
            self._running.close()
            self._running = None

    def load(self, budget: Budget) -> Outcome:
        """Start the process if it is not running, and fetch its memory map.

        Raises:
            InvalidInput: the library cannot be loaded.
        """
        if self._running:
            return Outcome("done")
        self._start()
        self.on_start()
        outcome = self._submit(NOTHING, budget)
        if outcome.status == "crashed":
            raise InvalidInput(f"while {Path(self._library).name} was being loaded, {outcome.why}")
        return outcome

    def run(self, script: Script, budget: Budget) -> Outcome:
        """Have a child run the script.

        Raises:
            InvalidInput: the library or a symbol cannot be loaded.
        """
        outcome = self.load(budget)
        if outcome.status == "done":
            outcome = self._submit(bytes(script), budget)
        if outcome.status == "late":
            return outcome
        self._job.seek(0)
        self.job = self._job.read()
        return outcome._replace(
            returned=script.returned(self.job), has_drawn=script.has_drawn(self.job)
        )

    def complaints(self) -> str:
        """Return what the wrapper, or the library, has written to standard error."""
        return os.pread(self._errors.fileno(), 1 << 16, 0).decode(errors="replace")

    def _start(self) -> None:
        with ExitStack() as stack:
            self._job, self._report, self._errors = (
                stack.enter_context(scratch_file()) for _ in range(3)
            )
            self._channel, far_end = map(stack.enter_context, socket.socketpair())
            files = [far_end.fileno(), self._job.fileno(), self._report.fileno()]
            program = _program()
            process = subprocess.Popen(
                [*self._wrapper, program, self._library, self._loads, *map(str, files)],
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                stderr=self._errors,
                pass_fds=[*files, *self._shared],
                env=self._environment,
                start_new_session=True,
            )
            stack.callback(_kill, process)
            far_end.close()
            self._running = stack.pop_all()

    def _submit(self, job: bytes, budget: Budget) -> Outcome:
        _replace(self._job, job)
        _replace(self._report, b"")
        try:
            reply = self._wait(budget)
        except BaseException:
            self.close()
            raise
        if reply is None:
            self.close()
            return LATE
        if len(reply) < 4:
            died = DriverDied(
                f"{Path(self._library).name} crashed or exited while it was being loaded"
            )
            died.add_note(self.complaints())
            self.close()
            raise died
        self._report.seek(0)
        report = os.fsdecode(self._report.read())
        if report.startswith("unshared\n"):
            self.close()
            self._loads = "each"
            return self.load(budget)
        return self._outcome(report) if report else _crash(int.from_bytes(reply, sys.byteorder))

    def _wait(self, budget: Budget) -> bytes | None:
        """Return the child's wait status, which is short if the driver died, or None if late."""
        try:
            waiting = select.poll()
            waiting.register(self._channel, select.POLLIN)
            while True:
                self._channel.sendall(b"!")
                while not waiting.poll(1000 * POLL_SECONDS):
                    if budget.is_over:
                        return None
                    budget.tick()
                if (reply := self._channel.recv(4, socket.MSG_WAITALL)) != _LIFT_QUESTION:
                    return reply
                if budget.is_over:
                    return None
                self.on_question()
        except ConnectionError:
            return b""

    def _outcome(self, report: str) -> Outcome:
        status, why, *maps = report.split("\n")
        if status == "missing":
            raise InvalidInput(f"{Path(self._library).name} exports no function {why!r}")
        if status == "unloadable":
            self.close()
            nearby = os.sep not in self._library and os.access(self._library, os.F_OK)
            hint = f"; for the file in this folder, write ./{self._library}" if nearby else ""
            raise InvalidInput(f"cannot load {why}{hint}")
        if status == "error":
            raise MissingTool(why)
        self.maps = parse_maps(maps)
        if status == "cut":
            return Outcome("cut", why)
        self.path = why or self.path
        return Outcome("done")


def _crash(wait_status: int) -> Outcome:
    code = os.waitstatus_to_exitcode(wait_status)
    if code >= 0:
        return Outcome("crashed", f"it called exit({code})")
    name = next((each.name for each in signal.Signals if each == -code), f"signal {-code}")
    return Outcome("crashed", f"it crashed with {name} ({signal.strsignal(-code)})")


def _kill(process: "subprocess.Popen[bytes]") -> None:
    with suppress(ProcessLookupError):
        os.killpg(process.pid, signal.SIGKILL)
    process.wait()


def _replace(file: IO[bytes], content: bytes) -> None:
    file.seek(0)
    file.truncate()
    file.write(content)
