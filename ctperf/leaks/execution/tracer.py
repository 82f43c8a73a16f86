"""Recording the runs of one target, and finding where two of them differ."""

from dataclasses import dataclass, field

from ..locate import Site
from ..targets.plan import CallPlan
from .recording import MAX_SITES, Options, Recording
from .runs import Budget, Outcome, Run
from .session import Session


class OutOfTime(Exception):
    """The budget ran out, after this many instructions of the latest run."""

    def __init__(self, instructions: int = 0) -> None:
        self.instructions = instructions


@dataclass(frozen=True)
class Trace:
    """A recording, and all that is needed to make it again. It lasts until that is reused."""

    recording: Recording
    run: Run
    options: Options = field(repr=False)
    outcome: Outcome

    @property
    def instructions(self) -> int:
        return int(self.recording.header.instructions)

    @property
    def returned(self) -> bool:
        return self.outcome.status == "done"


class Tracer:
    """Has three recordings for its users, numbered from 0, and a spare for comparing."""

    def __init__(self, session: Session, plan: CallPlan, budget: Budget) -> None:
        self.recorder, self.plan, self.budget = session.recorder, plan, budget
        self._spare, *self._recordings = session.recordings
        self.gap: str | None = None  # why some comparison may have missed a difference

    def record(self, run: Run, slot: int, options: Options | None = None) -> Trace:
        """Raises OutOfTime if the budget runs out."""
        return self._record(run, self._recordings[slot], options or Options())

    def differences(self, first: Trace, second: Trace) -> list[Site]:
        """Return the differences that do not follow from what the two runs declassified."""
        if first.recording.fingerprint == second.recording.fingerprint:
            return []
        if (public := second.recording.declassified) != first.recording.declassified:
            limit = limit_after(max(first.instructions, second.instructions))
            options = first.options._replace(replay=public, limit=limit)
            first = self._record(first.run, self._spare, options)
            if first.recording.fingerprint == second.recording.fingerprint:
                return []
        windows = min(first.recording.windows, second.recording.windows)
        sites, window = first.recording.differences(second.recording), 0
        while not sites and (window := window + 1) < windows:
            skip = window * self._spare.capacity
            self._record(first.run, self._spare, first.options._replace(skip=skip))
            self._record(second.run, second.recording, second.options._replace(skip=skip))
            sites = self._spare.differences(second.recording)
        if window and windows > 1:
            self._record(second.run, second.recording, second.options)
        if not sites and second.returned:
            self.gap = "two traces differ, but at no place that could be found"
        elif sites and (window + 1 < windows or len(sites) == MAX_SITES):
            self.gap = "long traces were compared only as far as their first differences"
        return sites

    def never_run(self, trace: Trace, addresses: set[int]) -> set[int]:
        """Return those of the instructions that have no event in any window of the trace."""
        unseen = addresses - trace.recording.instructions_seen()
        for window in range(1, trace.recording.windows):
            if unseen:
                options = trace.options._replace(skip=window * self._spare.capacity)
                self._record(trace.run, self._spare, options)
                unseen -= self._spare.instructions_seen()
        return unseen

    def _record(self, run: Run, into: Recording, options: Options) -> Trace:
        if self.budget.is_over:
            raise OutOfTime
        into.prepare(options)
        outcome = self.recorder.record(self.plan, run, into, self.budget)
        if outcome.status == "late":
            raise OutOfTime(into.header.instructions)
        self.budget.tick()
        return Trace(into, run, options, outcome)


def limit_after(instructions: int) -> int:
    """Return a limit for like runs, so that one that never returns cannot use up the budget."""
    return 64 * instructions + 10_000_000
