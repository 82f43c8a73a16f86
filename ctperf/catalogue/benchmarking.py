"""Benchmarks several implementations of one operation against each other.

Speed changes from second to second on most machines. So the implementations take short turns, in a
new order each round, and are compared within a round.
"""

import ctypes
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from random import Random
from statistics import median, quantiles
from typing import Any

from .._rounds import shuffled_rounds
from ..errors import Error, InvalidInput
from . import native
from .operation import Inputs, Operation, Samples

ROUNDS = 21
FEWEST_ROUNDS = 15


class WrongResult(Error):
    """An implementation computed something else, so its time would mean nothing."""


@dataclass(frozen=True)
class BenchmarkResult:
    """How one back end or peer did on one operation."""

    operation: str
    backend: str
    is_peer: bool
    ns: float
    """The median over the rounds."""
    against: str
    """The fastest peer, or without peers the first back end."""
    ratio: float
    """The median over the rounds of this time divided by that of `against`."""
    ratio_quartiles: tuple[float, float]
    rounds: int


@dataclass(frozen=True)
class _Entry:
    name: str
    entry: Any
    backend: int


class _Batch:
    """A list of calls, packed into arrays so that a loop in C can make them all."""

    def __init__(
        self,
        operation: Operation,
        calls: Sequence[Inputs],
        accepts: Callable[[Inputs, bytes], bool] | None = None,
    ) -> None:
        self._operation, self._calls, self._accepts = operation, calls, accepts
        self._judged: set[str] = set()
        self._secrets = b"".join(call.secret for call in calls)
        self._publics = b"".join(call.public for call in calls)
        self._expected: tuple[bytes, str] | None = None
        if all(call.expected for call in calls):
            self._expected = b"".join(call.expected or b"" for call in calls), "the known answer"

    def run(self, implementation: _Entry, clock: Callable[[], int] = time.thread_time_ns) -> int:
        """Make every call, check the results, and return the CPU time in nanoseconds."""
        operation, size = self._operation, ctypes.c_size_t
        out = ctypes.create_string_buffer(b"\xa5" * operation.out_bytes * len(self._calls))
        repeat = native.load().catalogue_repeat
        arguments = (
            *(implementation.entry, implementation.backend, size(len(self._calls))),
            *(out, size(operation.out_bytes)),
            *(self._secrets, size(operation.secret_bytes)),
            *(self._publics, size(len(operation.public))),
        )
        start = clock()
        repeat(*arguments)
        elapsed = clock() - start
        self._check(implementation.name, out.raw[:-1])
        return elapsed

    def _check(self, name: str, outputs: bytes) -> None:
        operation, size = self._operation.name, self._operation.out_bytes
        if not self._accepts:
            self._expected = expected, source = self._expected or (outputs, name)
            if outputs != expected:
                raise WrongResult(f"{name} disagrees with {source} on {operation}")
        elif (
            name not in self._judged
        ):  # Once is enough, as judging may take longer than the benchmark.
            self._judged.add(name)
            each = (outputs[at : at + size] for at in range(0, len(outputs), size))
            if not all(map(self._accepts, self._calls, each)):
                raise WrongResult(f"{name} gives an invalid result on {operation}")


def benchmark(
    operation: Operation,
    backends: Sequence[str] | None = None,
    peers: Mapping[str, Path] | None = None,
    rounds: int = ROUNDS,
) -> list[BenchmarkResult]:
    """Time an operation on back ends (by default all) and on those peers that have it.

    A peer is a shared library with entries like the catalogue's.

    Raises:
        WrongResult: the implementations do not all compute the same.
    """
    if operation.workload is None:
        raise InvalidInput(f"{operation.name} has no benchmark")
    if rounds < FEWEST_ROUNDS:
        raise InvalidInput(f"rounds must be at least {FEWEST_ROUNDS}, not {rounds}")
    rng = Random(operation.name)
    workload = operation.workload(operation, rng)
    entry = native.load()[operation.symbol]
    ours = [
        _Entry(name, entry, native.backend_number(name))
        for name in backends or operation.distinct(native.backends())
    ]
    theirs = _peers(operation, workload, peers or {})
    by_name = {implementation.name: implementation for implementation in ours + theirs}

    batch = _Batch(operation, workload.timed, workload.accepts)
    for implementation in by_name.values():
        _Batch(operation, workload.untimed).run(implementation)
        batch.run(implementation)
    clock = time.process_time_ns if workload.other_threads else time.thread_time_ns
    units = len(workload.timed) * workload.units
    times = shuffled_rounds(by_name, lambda n: batch.run(by_name[n], clock) / units, rounds, rng)
    return summarise(operation.name, times, peers=[peer.name for peer in theirs])


def summarise(
    operation: str, times: Mapping[str, Sequence[float]], peers: Sequence[str]
) -> list[BenchmarkResult]:
    """Turn each implementation's times, one for each round, into its median and its ratio."""
    against = min(peers, key=lambda name: median(times[name]), default=next(iter(times)))
    found = []
    for name, own in times.items():
        ratios = [a / b for a, b in zip(own, times[against], strict=True)]
        low, ratio, high = quantiles(ratios, n=4, method="inclusive")
        found.append(
            BenchmarkResult(
                operation, name, name in peers, median(own), against, ratio, (low, high), len(own)
            )
        )
    return found


def _peers(operation: Operation, workload: Samples, paths: Mapping[str, Path]) -> list[_Entry]:
    # A peer ignores the back end, unless it is another build of this catalogue.
    fastest = native.backend_number(native.default_backend())
    found = []
    for name, path in paths.items():
        library = ctypes.CDLL(str(path.absolute()))
        if hasattr(library, operation.symbol):
            if load_key := getattr(library, f"load_key_{operation.name}", None):
                load_key(workload.key, ctypes.c_size_t(len(workload.key)))
            found.append(_Entry(name, library[operation.symbol], fastest))
    return found
