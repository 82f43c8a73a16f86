"""Finding two secrets that show an alarm: by sampling, and where that fails with the solver."""

from dataclasses import replace

from ...case import Case
from ...execution.runs import Run
from ...execution.tracer import Tracer
from .follower import Alarm, Follower
from .inputs import Input, Inputs

_RANDOM_PUBLICS = 3
_MOST_SOLVED = 16  # alarms
_MOST_VISITS = 8  # of one alarm, that the solver is asked about
_SLACK = 20_000  # instructions past an alarm's first visit, for its next ones
_MOST_SHOWN = 16  # bytes


class Witnesses:
    def __init__(self, case: Case, follower: Follower, inputs: Inputs) -> None:
        self.found: dict[object, str | None] = {}  # by a finding's identity, what it took
        self._case, self._follower, self._inputs = case, follower, inputs
        self._rng, self._solved = case.rng("witness"), 0

    def seek(self, given: Input, run: Run, alarms: list[Alarm]) -> list[Alarm]:
        """Take alarms of a single call. Return those that the solver says no two secrets show."""
        randoms = (self._rng.randbytes(len(given.public)) for _ in range(_RANDOM_PUBLICS))
        for public in dict.fromkeys([given.public, *randoms]):  # Zeros cancel what they multiply.
            if self._open(alarms):
                first, second = (
                    Input(each, public)
                    for each in (given.secret, self._case.random_secret(self._rng))
                )
                self._compare(first, second, run, alarms, self._inputs.describe(public))
        denied = []
        for alarm in alarms:
            if self._open([alarm]) and self._solved < _MOST_SOLVED:
                self._solved += 1
                denied += [] if self._solve(given, run, alarm) else [alarm]
        return denied

    def _open(self, alarms: list[Alarm]) -> list[Alarm]:
        return [each for each in alarms if self._identity(each) not in self.found]

    def _identity(self, alarm: Alarm) -> object:
        return self._follower.finding(alarm.site).identity

    def _solve(self, given: Input, run: Run, alarm: Alarm) -> bool:
        """Return whether there may be two secrets that show it."""
        from .solver import Slices  # Z3 is slow to load.

        follower, plan = self._follower, self._inputs.plan(given.public)
        again = follower.follow(plan, run, explains=True, limit=alarm.instruction + _SLACK)
        alarms = {each.number: each for each in again.alarms}
        slices, path, asked, denied = Slices(follower, self._inputs, given), list[int](), 0, 0
        for number, term in follower.prover.state.decisions():
            if (alarms[number].site, alarms[number].is_judged) == (alarm.site, True):
                if asked == _MOST_VISITS or (formula := slices.formula(term)) is None:
                    break
                pair, asked = slices.pair(formula, slices.held(path)), asked + 1
                denied += pair is False
                if isinstance(pair, tuple):
                    first, second = (
                        each._replace(secret=self._case.native.shape(each.secret)) for each in pair
                    )
                    parts = _described(first, second), self._inputs.describe(first.public)
                    self._compare(first, second, run, [alarm], ", ".join(filter(None, parts)))
                    break
            if alarms[number].site.kind == "branch":
                path.append(term)
        return denied < alarm.visits

    def _compare(
        self, first: Input, second: Input, like: Run, alarms: list[Alarm], text: str | None
    ) -> None:
        """Run both for real. A trace lacks products and masks, so the proof's values count too."""
        case, plan = self._case, self._inputs.plan(first.public)
        runs = [replace(like, secrets=(each.secret,)) for each in (first, second)]
        tracer = Tracer(case.session, plan, self._follower.budget)
        sites = tracer.differences(*(tracer.record(run, n) for n, run in enumerate(runs)))
        for finding in case.session.locator.findings(sites, tracer.recorder.maps):
            self.found.setdefault(finding.identity, text)
        if not (untraced := [each for each in self._open(alarms) if each.site.kind != "branch"]):
            return
        limit = max(each.instruction for each in untraced)
        one, other = (self._follower.follow(plan, run, limit=limit) for run in runs)
        values = {(each.site, each.instruction): each.value for each in one.leaks}
        for each in () if one.has_declassified else other.leaks:
            if values.get((each.site, each.instruction), each.value) != each.value:
                self.found.setdefault(self._identity(each), text)


def _described(first: Input, second: Input) -> str:
    """Name only the bytes that differ, since the rest may be the user's own secret."""
    apart = [n for n, byte in enumerate(second.secret) if byte != first.secret[n]]
    if not 0 < len(apart) <= _MOST_SHOWN or apart[-1] - apart[0] >= len(apart):
        return "a solver found the second secret"
    shown = second.secret[apart[0] : apart[-1] + 1].hex()
    return f"a solver found the second secret: {shown} from byte {apart[0]} on"
