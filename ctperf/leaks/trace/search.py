"""Trying secrets until their traces differ, or there are no more to try."""

import math
import sys
import time
from collections.abc import Iterable
from contextlib import ExitStack, closing, suppress
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import islice
from random import Random, SystemRandom

from ...errors import InvalidInput, MissingTool
from ...toolchain import host
from ...toolchain.binaries import Binary
from ..driver import Outcome
from ..locate import Locator, Site, count_findings
from ..result import Progress, Reporter, Result
from ..target import NativeTarget
from . import inputs
from .emulated import EmulatedRecorder
from .native import NativeRecorder
from .recording import MAX_SITES, UNLIMITED, Recording

DEFAULT_SECONDS = 60.0
_SETUP_INSTRUCTIONS = 30_000  # about what preparing one call costs

BLIND_SPOTS = (
    "Trace sees only the secrets that it tried, with these public arguments.",
    "Trace does not see multiplications or shifts whose time depends on their operands, "
    "speculative execution, or power.",
)
_EMULATED = "Emulated code runs on a minimal C library, not on the one it will ship with."


def available() -> bool:
    """Whether code for this machine can be traced on its own CPU."""
    return sys.platform == "linux" and host() == "x86_64"


def run(
    target: NativeTarget,
    *,
    seed: int | None = None,
    seconds: float | None = None,
    progress: Reporter | None = None,
    edge_cases: Iterable[bytes] = (),
    effort: int | None = None,
) -> Result:
    """Audit a shared library of this machine, or an image for another CPU.

    With `effort`, it tries only as many of the most telling secrets as about that many instructions
    allow, but never fewer than three.

    Raises:
        InvalidInput: the target cannot be loaded, or crashes.
        MissingTool: this machine can neither run nor emulate it.
    """
    seed = SystemRandom().getrandbits(32) if seed is None else seed
    started = time.monotonic()
    with ExitStack() as stack:
        recordings = [stack.enter_context(closing(Recording())) for _ in range(4)]
        recorder = stack.enter_context(closing(_recorder(target, recordings)))
        budget = DEFAULT_SECONDS if seconds is None else seconds
        search = _Search(target, recorder, recordings, budget, progress or (lambda _: None))
        search.run(Random(seed), edge_cases, effort)
        result = search.result()
    return replace(result, seed=seed, seconds=time.monotonic() - started)


def _recorder(
    target: NativeTarget, recordings: list[Recording]
) -> NativeRecorder | EmulatedRecorder:
    binary = None
    with suppress(InvalidInput):  # A bare name, or a file that the loader will refuse.
        binary = Binary(target.library) if "/" in target.library else None
    if binary and (binary.arch != host() or (binary.is_fixed and not available())):
        return EmulatedRecorder(target, binary)
    if not available():
        raise MissingTool("a library can be traced only on x86-64 Linux; audit its C source")
    return NativeRecorder(target, recordings)


@dataclass
class _Trace:
    """A recording, and all that is needed to make it again."""

    recording: Recording
    secret: bytes = field(repr=False)
    replay: bytes = field(repr=False)
    outcome: Outcome


class _OutOfTime(Exception):
    pass


class _Search:
    def __init__(
        self,
        target: NativeTarget,
        recorder: NativeRecorder | EmulatedRecorder,
        recordings: list[Recording],
        budget: float,
        progress: Reporter,
    ) -> None:
        self._target, self._recorder, self._progress = target, recorder, progress
        self._first, self._spare, *self._rotating = recordings
        self._budget, self._deadline = budget, time.monotonic() + budget
        self._emulated = isinstance(recorder, EmulatedRecorder)
        self._limit = UNLIMITED
        self._instructions = self._tried = self._planned = 0
        self._sites: dict[Site, None] = {}
        self._unrepeatable: list[Site] = []
        self._crash: str | None = None
        self._shortfall: str | None = None  # why the search is not complete
        self._notes: dict[str, None] = {}

    def run(self, rng: Random, edge_cases: Iterable[bytes], effort: int | None) -> None:
        try:
            secret = self._target.shape(rng.randbytes(len(self._target.fixed_secret)))
            reference = self._record(secret, self._first)
            self._instructions = self._first.header.instructions
            if not self._returned(reference, "a random secret"):
                return
            # An input on which the code never returns should not use up the whole budget.
            self._limit = 64 * self._instructions + 10_000_000
            # An emulator has neither chance nor a clock.
            if self._emulated or self._repeats(reference, times=1):
                others = inputs.secrets(
                    self._target, rng, self._instructions, edge_cases, emulated=self._emulated
                )
                others.pop(secret, None)
                if effort is not None:
                    affordable = effort // (self._instructions + _SETUP_INSTRUCTIONS)
                    others = dict(islice(others.items(), max(affordable, 2)))
                self._tried, self._planned = 1, 1 + len(others)
                self._try_all(reference, others)
        except _OutOfTime:
            self._shortfall = self._out_of_time()

    def result(self) -> Result:
        locate = partial(Locator().findings, maps=self._recorder.maps)
        findings = locate(self._sites)
        if self._crash and not findings:
            raise InvalidInput(f"{self._target.name}: {self._crash}; check its arguments")
        shortfall = self._crash or self._shortfall
        if self._unrepeatable:
            shortfall = (
                f"two calls with one secret differ in {locate(self._unrepeatable[:1])[0].location}"
                ": it depends on chance or the clock, so audit it by taint"
            )
        if findings:
            summary = f"{count_findings(findings)} among {self._tried} inputs"
            if shortfall:
                self._notes[f"There may be more: {shortfall}."] = None
        else:
            summary = shortfall or (
                f"{self._tried} inputs gave the same branches, addresses and divisions "
                f"over {self._instructions:,} instructions"
            )
        return Result(
            target=self._target.name,
            method="trace",
            verdict="leak" if findings else "inconclusive" if shortfall else "clean",
            summary=summary,
            findings=findings,
            blind_spots=(*BLIND_SPOTS, _EMULATED) if self._emulated else BLIND_SPOTS,
            notes=tuple(self._notes),
            extra={
                "inputs": self._tried,
                "instructions": self._instructions,
                "complete": not shortfall,
            },
        )

    def _try_all(self, reference: _Trace, secrets: dict[bytes, str]) -> None:
        previous = None  # the latest trace that differed, which may share paths with the next
        seen = {reference.recording.fingerprint}
        for secret, description in secrets.items():
            trace = self._record(secret, self._rotating[0])
            returned = self._returned(trace, description)
            if trace.recording.fingerprint not in seen:
                fingerprint = trace.recording.fingerprint
                sites = self._compare(reference, trace)
                if sites and returned and not previous and not self._repeats(reference, trace):
                    return
                if sites and previous and returned:
                    sites += self._compare(previous, trace)
                if sites and returned:
                    previous = trace
                    self._rotating.reverse()
                    seen.add(fingerprint)
                self._sites |= dict.fromkeys(sites)
            self._tried += 1

    def _repeats(self, *traces: _Trace, times: int | None = None) -> bool:
        """Whether each secret gives its trace again, so that chance is not taken for a leak."""
        for trace in traces * (times or (8 if self._instructions < 1_000_000 else 1)):
            again = self._record(trace.secret, self._rotating[1])
            if sites := self._compare(trace, again):
                self._unrepeatable = sites
                return False
        return True

    def _compare(self, first: _Trace, second: _Trace) -> list[Site]:
        """Return the differences that do not follow from what the two calls declassified."""
        if first.recording.fingerprint == second.recording.fingerprint:
            return []
        if (public := second.recording.declassified) != first.recording.declassified:
            first = self._record(first.secret, self._spare, replay=public)
            if first.recording.fingerprint == second.recording.fingerprint:
                return []
        windows = min(first.recording.windows, second.recording.windows)
        sites, window = first.recording.differences(second.recording), 0
        while not sites and (window := window + 1) < windows:
            self._record(first.secret, self._spare, first.replay, window)
            self._record(second.secret, second.recording, second.replay, window)
            sites = self._spare.differences(second.recording)
        if window and windows > 1:
            self._record(second.secret, second.recording, second.replay)
        if not sites and second.outcome.status == "done":
            self._shortfall = "two traces differ, but at no place that could be found"
        elif sites and (window + 1 < windows or len(sites) == MAX_SITES):
            self._shortfall = "long traces were compared only as far as their first differences"
        return sites

    def _record(
        self, secret: bytes, into: Recording, replay: bytes = b"", window: int = 0
    ) -> _Trace:
        def tick() -> None:
            left = self._deadline - time.monotonic()
            count = f"{self._tried + 1} of {self._planned}" if self._planned else "1"
            self._progress(
                Progress(
                    f"input {count}, {into.header.instructions:,} instructions",
                    self._tried / self._planned if self._planned else 1 - left / self._budget,
                )
            )

        if time.monotonic() >= self._deadline:
            raise _OutOfTime
        into.prepare(limit=self._limit, window=window, replay=replay)
        outcome = self._recorder.record(secret, into, self._deadline, tick)
        if outcome.status == "late":
            self._instructions = self._instructions or into.header.instructions
            raise _OutOfTime
        tick()
        return _Trace(into, secret, replay, outcome)

    def _returned(self, trace: _Trace, description: str) -> bool:
        if trace.outcome.status == "crashed":
            self._crash = self._crash or f"on {description} {trace.outcome.why}"
        elif trace.outcome.status == "cut":
            self._shortfall = f"on {description} {trace.outcome.why}"
        return trace.outcome.status == "done"

    def _out_of_time(self) -> str:
        if not self._planned:
            return (
                f"{self._budget:g} s ran out before two traces were complete, "
                f"after {self._instructions:,} instructions"
            )
        needed = self._budget * self._planned / self._tried
        return (
            f"{self._budget:g} s ran out after {self._tried} of {self._planned} inputs; "
            f"all would take about {math.ceil(needed):,} s"
        )
