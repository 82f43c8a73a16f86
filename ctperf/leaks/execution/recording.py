"""Memory that holds one trace (csrc/auditor/tracer/trace.h), and the comparison of two."""

import ctypes
import mmap
import struct
from enum import IntEnum
from functools import cache, lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...errors import Error
from ...toolchain.installation import installed_file
from ..locate import Site
from ..result import Kind
from .shared_memory import SharedMemory

CAPACITY = 1 << 22  # events, at 16 bytes each; longer traces are compared a window at a time
DECLASSIFIED_BYTES = 1 << 20
MAX_FLIPS = 128
MAX_SITES = 1 << 17
MAX_WATCHED = 1 << 17
UNLIMITED = (1 << 64) - 1

_MAX_LINES = 1 << 19
_KIND_BITS = 3
_DIFFERENCE = struct.Struct("=16Q8x")  # a site and its callers


class Event(IntEnum):
    JUMP = 0
    BRANCH = 1
    ADDRESS = 2
    OPERAND = 3
    SYSCALL = 4
    DECLASSIFY = 5
    CALL = 6
    RETURN = 7


_KINDS: dict[int, Kind] = {
    Event.ADDRESS: "address",
    Event.OPERAND: "division",
    Event.SYSCALL: "syscall",
}


class Options(NamedTuple):
    """How a run is to be recorded, and how it is to be steered."""

    limit: int = UNLIMITED  # instructions
    skip: int = 0  # events that reach the digest only
    replay: bytes = b""  # another trace's `declassified`, to be forced on this run
    flips: tuple[int, ...] = ()  # the numbers of branch events to send the other way
    notes_lines: bool = False
    watched: tuple[int, ...] = ()  # if any, `Line.read` has what these instructions touch


class Line(NamedTuple):
    """64 bytes of memory, with a bit for each that was read before any write, and each written."""

    address: int
    read: int
    written: int


class _Header(ctypes.Structure):
    _fields_ = [
        (name, ctypes.c_uint64)
        for name in (
            *("limit", "skip", "capacity", "replay", "flip_count", "watched_count", "notes_lines"),
            *("instructions", "count", "digest", "declassified_length", "line_count"),
        )
    ]


_FLIPS = ctypes.sizeof(_Header)
_WATCHED = _FLIPS + 8 * MAX_FLIPS
_LOG = _WATCHED + 8 * MAX_WATCHED
_LINE_NUMBERS = _LOG + DECLASSIFIED_BYTES
_LINES = _LINE_NUMBERS + 8 * _MAX_LINES
_EVENTS = _LINES + 24 * _MAX_LINES


@cache
def tracing_library() -> ctypes.CDLL:
    return ctypes.CDLL(str(installed_file("leaks/libctperf_tracing.so")))


class Recording(SharedMemory):
    def __init__(self) -> None:
        self.capacity = CAPACITY
        super().__init__(_EVENTS + 16 * self.capacity, _Header)

    def prepare(self, options: Options) -> None:
        """Empty the trace."""
        if used := min(self.header.line_count, _MAX_LINES):
            ctypes.memset(self.address + _LINE_NUMBERS, 0, _LINES - _LINE_NUMBERS + 24 * used)
        limit, skip, replay, flips, notes_lines, watched = options
        counts = len(replay), len(flips), len(watched)
        self._memory[:_FLIPS] = bytes(_Header(limit, skip, self.capacity, *counts, notes_lines))
        struct.pack_into(f"={len(flips)}Q", self._memory, _FLIPS, *flips)
        struct.pack_into(f"={len(watched)}Q", self._memory, _WATCHED, *sorted(watched))
        self._memory[_LOG : _LOG + len(replay)] = replay

    @property
    def fingerprint(self) -> tuple[int, int]:
        return self.header.count, self.header.digest

    @property
    def windows(self) -> int:
        return int(-(-self.header.count // self.capacity))

    @property
    def declassified(self) -> bytes:
        """What the run made public, and where."""
        if self.header.declassified_length > DECLASSIFIED_BYTES:
            raise Error(f"a trace can hold {DECLASSIFIED_BYTES} declassified bytes at most")
        return self._memory[_LOG : _LOG + self.header.declassified_length]

    def lines(self) -> list[Line] | None:
        """Return the memory that the run touched, unless it was too much to note."""
        if self.header.line_count > _MAX_LINES:
            return None
        noted = self._memory[_LINES : _LINES + 24 * self.header.line_count]
        return [Line(*words) for words in struct.iter_unpack("=3Q", noted)]

    def events(self) -> tuple[NDArray[np.uint64], NDArray[np.uint64]]:
        """Return the instruction and the kind of each recorded event."""
        sites = self._recorded()[:, 0]
        return sites >> np.uint64(_KIND_BITS), sites % np.uint64(1 << _KIND_BITS)

    def first_turn(self, other: "Recording") -> int | None:
        """Return the position of the first branch at which two traces part, if they part at one."""
        own, others = self._recorded(), other._recorded()
        own, others = own[: len(others)], others[: len(own)]
        is_branch = own[:, 0] % np.uint64(1 << _KIND_BITS) == Event.BRANCH
        apart = np.flatnonzero(
            (own[:, 0] != others[:, 0]) | (is_branch & (own[:, 1] != others[:, 1]))
        )
        return int(apart[0]) if len(apart) and own[apart[0], 0] == others[apart[0], 0] else None

    def _recorded(self) -> NDArray[np.uint64]:
        stored = min(max(self.header.count - self.header.skip, 0), self.capacity)
        return np.frombuffer(self._memory, np.uint64, 2 * stored, _EVENTS).reshape(-1, 2)

    def instructions_seen(self) -> set[int]:
        """Return the addresses of those that have a recorded event."""
        return set(np.unique(self.events()[0]).tolist())

    def differences(self, other: "Recording") -> list[Site]:
        """Return each instruction at which the recorded parts of two traces differ."""
        with mmap.mmap(-1, _DIFFERENCE.size * MAX_SITES) as found:
            places = self.address, other.address, ctypes.addressof(ctypes.c_char.from_buffer(found))
            count = tracing_library().trace_compare(*map(ctypes.c_void_p, places), MAX_SITES)
            if count < 0:
                raise Error("the traces cover too much code to be compared")
            return list(map(_site, _DIFFERENCE.iter_unpack(found[: _DIFFERENCE.size * count])))


@lru_cache(MAX_SITES)
def _site(words: tuple[int, ...]) -> Site:
    site, *callers = words
    kind = _KINDS.get(site % (1 << _KIND_BITS), "branch")
    return Site(kind, (site >> _KIND_BITS, *filter(None, callers)))
