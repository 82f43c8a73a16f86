"""Finding two secrets that show an alarm: by sampling, and where that fails with the solver."""

from dataclasses import replace
from typing import NamedTuple

from ...case import Case
from ...execution.runs import Run
from ...execution.tracer import Tracer
from .follower import Alarm, Followed, Follower
from .inputs import Input, Inputs

_MOST_SOLVED = 16  # alarms
_MOST_VISITS = 8  # of one alarm, that the solver is asked about
_SLACK = 20_000  # instructions past an alarm's first visit, for its next ones
_MOST_SHOWN = 16  # bytes


class Witness(NamedTuple):
    """With no `text`, ordinary secrets show the alarm."""

    text: str | None = None


class Witnesses:
    def __init__(self, case: Case, follower: Follower, inputs: Inputs) -> None:
        self.found: dict[object, Witness] = {}  # by the identity of the finding
        self.impossible: set[object] = set()  # the solver says that no two secrets show these
        self._case, self._follower, self._inputs = case, follower, inputs
        self._solved = 0

    def seek(self, given: Input, run: Run, followed: Followed, alarms: list[Alarm]) -> None:
        """The alarms are of a single call on `given`."""
        if self._open(alarms):
            other = given._replace(secret=self._case.random_secret(self._case.rng("witness")))
            self._compare(given, other, run, alarms, Witness())
        for alarm in alarms:
            if self._open([alarm]) and self._solved < _MOST_SOLVED:
                self._solved += 1
                self._solve(given, run, alarm)

    def _open(self, alarms: list[Alarm]) -> list[Alarm]:
        return [each for each in alarms if self._identity(each) not in self.found]

    def _identity(self, alarm: Alarm) -> object:
        return self._follower.finding(alarm.site).identity

    def _solve(self, given: Input, run: Run, alarm: Alarm) -> None:
        from .solver import Slices  # Z3 is slow to load.

        follower, plan = self._follower, self._inputs.plan(given.public)
        again = follower.follow(plan, run, explains=True, limit=alarm.instruction + _SLACK)
        alarms, state = {each.number: each for each in again.alarms}, follower.prover.state
        slices, path, asked, refuted = Slices(state, self._inputs, given), list[int](), 0, 0
        for number, term in state.decisions():
            if (alarms[number].site, alarms[number].is_judged) == (alarm.site, True):
                if (formula := slices.formula(term)) is None or asked == _MOST_VISITS:
                    break
                pair, asked = slices.pair(formula, slices.held(path)), asked + 1
                refuted += pair is False
                if isinstance(pair, tuple):
                    first, second = (
                        each._replace(secret=self._case.native.shape(each.secret)) for each in pair
                    )
                    self._compare(first, second, run, [alarm], Witness(_described(first, second)))
                    return
            if alarms[number].site.kind == "branch":
                path.append(term)
        if refuted == alarm.visits:
            self.impossible.add(self._identity(alarm))

    def _compare(
        self, first: Input, second: Input, like: Run, alarms: list[Alarm], witness: Witness
    ) -> None:
        """Run both for real. A trace lacks products and masks, so the proof's values count too."""
        case, plan = self._case, self._inputs.plan(first.public)
        runs = [replace(like, secrets=(each.secret,)) for each in (first, second)]
        tracer = Tracer(case.session, plan, self._follower.budget)
        sites = tracer.differences(*(tracer.record(run, n) for n, run in enumerate(runs)))
        for finding in case.session.locator.findings(sites, tracer.recorder.maps):
            self.found.setdefault(finding.identity, witness)
        if not (untraced := [each for each in self._open(alarms) if each.site.kind != "branch"]):
            return
        limit = max(each.instruction for each in untraced)
        one, other = (self._follower.follow(plan, run, limit=limit) for run in runs)
        values = {
            (each.site, each.instruction): each.value for each in one.alarms if each.is_secret
        }
        for each in () if one.has_declassified else other.alarms:
            if values.get((each.site, each.instruction), each.value) != each.value:
                self.found.setdefault(self._identity(each), witness)


def _described(first: Input, second: Input) -> str:
    """Name only the bytes that differ, since the rest may be the user's own secret."""
    apart = [
        n
        for n, pair in enumerate(zip(first.secret, second.secret, strict=True))
        if len(set(pair)) > 1
    ]
    if not apart or apart[-1] - apart[0] >= _MOST_SHOWN or len(apart) <= apart[-1] - apart[0]:
        return "a solver found the second secret"
    span = slice(apart[0], apart[-1] + 1)
    return f"a solver found the second secret: {second.secret[span].hex()} from byte {apart[0]} on"
