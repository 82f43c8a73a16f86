"""Running a native target's plan in the driver process (csrc/tracer/driver.c)."""

import os
import select
import signal
import socket
import struct
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterable, Sequence
from contextlib import ExitStack, suppress
from enum import IntEnum
from pathlib import Path
from typing import IO, Literal, NamedTuple, Self

from ..errors import InvalidInput, MissingTool
from .arguments import MAX_ARGUMENTS
from .locate import Mapping, parse_maps
from .plan import Invoke, Operand, Plan, Store

POLL_SECONDS = 0.25


class Outcome(NamedTuple):
    """How one run ended. `why` completes a sentence about the target, if it did not return."""

    status: Literal["done", "cut", "crashed", "late"]
    why: str = ""


class _Step(IntEnum):
    END = 0
    BUFFER = 1
    SECRET = 2
    STORE = 3
    CALL = 4
    TAINT = 5
    TRACE = 6


def installed(name: str) -> Path:
    """Return the path of a program or library that the build puts in this package."""
    # An editable install spreads the package over the checkout and the environment.
    for folder in sys.modules[__name__.rpartition(".")[0]].__path__:
        if (path := Path(folder, name)).exists():
            return path
    if sys.platform != "linux":
        raise MissingTool("taint and trace audits of native code need Linux")
    raise MissingTool(f"{name} has not been built; run `make build`, or install ctperf again")


def scratch_file() -> IO[bytes]:
    """Return a file with no name, so that no secret outlives a killed run."""
    if sys.platform == "linux":
        return os.fdopen(os.memfd_create("ctperf"), "w+b", buffering=0)
    return tempfile.TemporaryFile(buffering=0)


def contents(plan: Plan, secret: bytes) -> list[bytes]:
    """Return what each buffer holds for one input."""
    filled, used = [], 0
    for buffer in plan.buffers:
        filled.append(secret[used:][: buffer.size] if buffer.kind == "secret" else buffer.content)
        used += buffer.size if buffer.kind == "secret" else 0
    return filled


class Script:
    """Steps for one child of the driver."""

    def __init__(self) -> None:
        self._steps: list[bytes] = []

    def add_taint(self, plan: Plan, secret: bytes, *, marked: bool = True) -> Self:
        return self._add(plan, secret, _words(_Step.TAINT), marked)

    def add_trace(self, plan: Plan, secret: bytes, descriptor: int) -> Self:
        return self._add(plan, secret, _words(_Step.TRACE, descriptor), marked=False)

    def __bytes__(self) -> bytes:
        return b"".join([_words(len(self._steps)), *self._steps, _words(_Step.END)])

    def _add(self, plan: Plan, secret: bytes, audit: bytes, marked: bool) -> Self:
        first = {"buffer": len(self._steps), "result": len(self._steps) + len(plan.buffers)}

        def encode(*operands: Operand) -> bytes:
            return b"".join(_words(kind != "int", first.get(kind, 0) + n) for kind, n in operands)

        def invoke(call: Invoke) -> bytes:
            padding = [Operand("int", 0)] * (MAX_ARGUMENTS - len(call.operands))
            return _sized(call.symbol.encode()) + encode(*call.operands, *padding)

        for buffer, content in zip(plan.buffers, contents(plan, secret), strict=True):
            kind = _Step.SECRET if marked and buffer.kind == "secret" else _Step.BUFFER
            self._steps.append(_words(kind) + _sized(content))
        for step in plan.setup:
            if isinstance(step, Store):
                place = Operand("buffer", step.buffer), Operand("int", step.offset)
                self._steps.append(_words(_Step.STORE) + encode(*place, step.operand))
            else:
                self._steps.append(_words(_Step.CALL) + invoke(step))
        self._steps.append(audit + invoke(plan.call))
        self._steps += (_words(_Step.CALL) + invoke(step) for step in plan.cleanup)
        return self


class Driver:
    """A driver with `library` loaded, started through `wrapper`. `shared` files stay open in it."""

    def __init__(
        self,
        library: str,
        *,
        wrapper: Sequence[str] = (),
        shared: Iterable[int] = (),
        search_first: Path | None = None,
    ) -> None:
        self.maps: list[Mapping] = []  # of the latest child that got to write them
        self._name = Path(library).name
        environment = {**os.environ, "LD_BIND_NOW": "1"}
        if search_first:
            folders = filter(None, (str(search_first), os.environ.get("LD_LIBRARY_PATH")))
            environment["LD_LIBRARY_PATH"] = os.pathsep.join(folders)
        with ExitStack() as stack:
            self._script, self._report = (stack.enter_context(scratch_file()) for _ in range(2))
            self._channel, far_end = map(stack.enter_context, socket.socketpair())
            files = [far_end.fileno(), self._script.fileno(), self._report.fileno()]
            self._process = subprocess.Popen(
                [*wrapper, installed("ctperf-driver"), library, *map(str, files)],
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                pass_fds=[*files, *shared],
                env=environment,
                start_new_session=True,
            )
            far_end.close()
            self._files = stack.pop_all()

    def close(self) -> None:
        if self._process.returncode is None:
            with suppress(ProcessLookupError):
                os.killpg(self._process.pid, signal.SIGKILL)
            self._process.wait()
        self._files.close()

    def run(self, script: Script, deadline: float, tick: Callable[[], None]) -> Outcome:
        """Run a script, calling `tick` now and then. After a "late" outcome, only `close` works.

        Raises:
            InvalidInput: the library or a symbol cannot be loaded.
        """
        _replace(self._script, bytes(script))
        _replace(self._report, b"")
        try:
            self._channel.sendall(b"!")
            waiting = select.poll()
            waiting.register(self._channel, select.POLLIN)
            while not waiting.poll(1000 * POLL_SECONDS):
                if time.monotonic() > deadline:
                    return Outcome("late", "it did not return in time")
                tick()
            reply = self._channel.recv(4, socket.MSG_WAITALL)
        except ConnectionError:
            reply = b""
        if len(reply) < 4:
            raise DriverDied(f"{self._name} crashed or exited while it was being loaded")
        return self._outcome(int.from_bytes(reply, sys.byteorder))

    def _outcome(self, wait_status: int) -> Outcome:
        self._report.seek(0)
        report = os.fsdecode(self._report.read())
        if not report:
            code = os.waitstatus_to_exitcode(wait_status)
            if code >= 0:
                return Outcome("crashed", f"it called exit({code})")
            return Outcome("crashed", f"it crashed ({signal.strsignal(-code)})")
        status, why, *maps = report.split("\n")
        if status == "missing":
            raise InvalidInput(f"{self._name} exports no function {why!r}")
        if status == "unloadable":
            raise InvalidInput(f"cannot load {why}")
        if status == "error":
            raise MissingTool(why)
        self.maps = parse_maps(maps)
        return Outcome("done") if status == "done" else Outcome("cut", why)


class DriverDied(InvalidInput):
    """The driver itself ended, not one of its children."""


def _replace(file: IO[bytes], content: bytes) -> None:
    file.seek(0)
    file.truncate()
    file.write(content)


def _words(*values: int) -> bytes:
    return struct.pack(f"={len(values)}Q", *values)


def _sized(content: bytes) -> bytes:
    return _words(len(content)) + content + bytes(8 - len(content) % 8)
