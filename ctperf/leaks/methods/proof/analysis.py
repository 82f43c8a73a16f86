"""The runs of one proof: a first input, then other paths, and then many calls in a row."""

from collections import deque
from contextlib import suppress
from dataclasses import replace
from itertools import islice, repeat

from ...case import Case
from ...execution.runs import Budget, Run
from ...execution.tracer import OutOfTime, Tracer, limit_after
from ...result import Finding, distinct
from ..trace.search import REPEATED_INSTRUCTIONS, TraceSearch
from .coverage import Coverage
from .exploration import Exploration
from .flow import Explainer
from .follower import Alarm, Followed, Follower
from .inputs import Input, Inputs, Varied
from .witnesses import Witness, Witnesses

_MOST_EXPLORED = 100  # inputs
_EXPLORED_INSTRUCTIONS = 20_000_000
_EMULATED_SLOWDOWN = 4  # under the proof
_STATELESS_SAVING = 10
_MOST_SHOWN = 32  # public bytes


class _Stopped(Exception):
    """A run that the proof needs was not followed to its end."""


class Analysis:
    def __init__(self, case: Case, budget: Budget) -> None:
        self.inputs = 0  # that were followed to their end
        self.holds_for_all = False  # public bytes
        self.crash: str | None = None
        self.shortfall: str | None = None
        self.coverage = Coverage(case.session.locator)
        self._case, self._budget, self._inputs = case, budget, Inputs(case)
        self._follower = follower = Follower(case, budget)
        self._witnesses = Witnesses(case, follower, self._inputs)
        self._exploration = Exploration(case, follower, self._inputs)
        self._explainer = Explainer(case.session.locator)
        self._first = Input(
            case.random_secret(case.rng("proof")), self._inputs.public_of(case.native)
        )
        self._has_forks = self._has_secret_forks = False
        self._findings: dict[object, Finding] = {}
        self._traced: tuple[Finding, ...] = ()

    @property
    def scope(self) -> str:
        """What else a clean result rests on."""
        if self.holds_for_all:
            has_publics = self._first.public or self._inputs.has_given
            return "and for all public bytes" if has_publics else "which all take one path"
        paths = f"the path{'s' * (self.inputs > 1)} of {self.inputs} input{'s' * (self.inputs > 1)}"
        if self._has_secret_forks:
            return f"that declassifies values which lead along {paths}"
        return (
            f"with these public bytes only, on {paths}"
            if self._has_forks
            else "with the public bytes given"
        )

    def findings(self) -> tuple[Finding, ...]:
        seen = dict.fromkeys(self._case.confirmed or (), Witness()) | self._witnesses.found
        own = (
            replace(each, confirmed=True, shown_by=seen[key].text or each.shown_by)
            if key in seen
            else each
            for key, each in self._findings.items()
        )
        return distinct((*own, *self._traced))

    def run(self) -> None:
        try:
            self._prove_all(has_all_features=True)
            if self._follower.prover.has_asked_cpu and not self._case.audit.is_vetted:
                self._prove_all(has_all_features=False)
        except OutOfTime:
            spent = self._follower.spent
            self.shortfall = f"{self._budget.seconds:g} s ran out, after {spent:,} instructions"
        except _Stopped:
            pass
        self.holds_for_all &= not self._has_forks
        self._set_aside_impossible()

    def _prove_all(self, *, has_all_features: bool) -> None:
        case, first = self._case, self._first

        def run(*secrets: bytes, calls: int = 1) -> Run:
            return case.run(*secrets, calls=calls, has_all_features=has_all_features)

        followed = self._prove_widely(run(first.secret), is_first=True)
        if any(each.steers for each in followed.alarms):
            self._explore(followed, run(first.secret))
        plan, facts = case.plan(), case.facts
        # The survey saw whether one path keeps state. Others may, and so may the set-up.
        if not (facts.keeps_state or plan.has_setup_calls or self.inputs > 1):
            return
        effort = REPEATED_INSTRUCTIONS // case.session.recorder.slowdown
        effort //= 1 if facts.keeps_state else _STATELESS_SAVING
        rng = case.rng("rounds")
        if (rounds := case.rounds(effort)) > 1:
            secrets = islice(map(case.random_secret, repeat(rng)), rounds)
            self._prove_widely(run(*secrets), is_first=False)
        if plan.has_setup_calls and (calls := case.rounds(effort, with_setup=False)) > 1:
            self._prove_widely(run(first.secret, calls=calls), is_first=False)

    def _prove_widely(self, run: Run, *, is_first: bool) -> Followed:
        """Try for all public bytes, before settling for those that were given."""
        has_given = self._inputs.has_given
        is_open = self.holds_for_all or (is_first and not self.inputs)
        if has_given and is_open and not self._case.audit.is_vetted:
            followed = self._follower.follow(self._inputs.plan(self._first.public, "all"), run)
            self.holds_for_all = not any(each.steers or each.is_secret for each in followed.alarms)
            if self.holds_for_all or followed.outcome.status != "done":
                self._note(followed, run, is_needed=is_first)
                if self.holds_for_all:
                    return followed
        elif is_open:
            self.holds_for_all = not has_given
        return self._prove(self._first, run, is_needed=is_first)

    def _prove(
        self, given: Input, run: Run, *, is_needed: bool, limit: int | None = None
    ) -> Followed:
        """A run that is not needed may crash: not every input is valid, or can be used twice."""
        options = {"limit": limit} if limit else {}
        followed = self._explained(given, run, "free", options)
        if followed.outcome.status == "crashed" and not (is_needed or _is_single(run)):
            return followed
        self._add_findings(given, followed)
        doubtful = self._confirm(given, run, followed)
        if given.public and (doubtful or self._set_up_branches(followed)):
            # Such an alarm may need other public bytes, which no path that ran can have.
            pinned = self._explained(given, run, "none", options)
            kept = {
                self._follower.finding(each.site).identity
                for each in pinned.alarms
                if each.is_secret
            }
            for identity in doubtful - kept:
                del self._findings[identity]
            if doubtful - kept or self._set_up_branches(followed):
                self._has_forks = True
                pinned.alarms += (each for each in followed.alarms if not each.is_secret)
                followed = pinned
        self._note(followed, run, is_needed=is_needed)
        return followed

    def _explained(
        self, given: Input, run: Run, varied: Varied, options: dict[str, int]
    ) -> Followed:
        """Terms are slow, so they are kept only once there is an alarm to cancel or to explain."""
        follow, plan = self._follower.follow, self._inputs.plan(given.public, varied)
        followed = follow(plan, run, **options)
        if followed.outcome.status == "late" and any(each.is_secret for each in followed.alarms):
            self._trace()
        elif secret := [each for each in followed.alarms if each.is_secret]:
            spreads = any(each.is_store and self._is_excused(each) for each in secret)
            if spreads or not all(map(self._is_known, secret)):
                followed = follow(plan, run, explains=True, spreads_stores=spreads, **options)
        return followed

    def _is_known(self, alarm: Alarm) -> bool:
        """Whether there is nothing to learn from its terms. A set-up may load from anywhere."""
        if not alarm.is_judged and alarm.site.kind != "branch":
            return True
        return self._follower.finding(alarm.site).identity in self._findings

    def _is_excused(self, alarm: Alarm) -> bool:
        finding = self._follower.finding(alarm.site)
        return not alarm.is_judged or bool(self._case.suppressions.reason(finding))

    def _add_findings(self, given: Input, followed: Followed) -> None:
        self._new: set[object] = set()
        for alarm in followed.alarms if followed.is_explained else ():
            finding = (
                self._follower.finding(alarm.site) if alarm.is_secret and alarm.is_judged else None
            )
            if finding and finding.identity not in self._findings:
                finding = self._explainer.explained(
                    finding, alarm, followed, self._follower.prover.maps
                )
                if given.public != self._first.public:
                    finding = replace(finding, shown_by=_described(given.public))
                self._findings[finding.identity] = finding
                self._new.add(finding.identity)

    def _confirm(self, given: Input, run: Run, followed: Followed) -> set[object]:
        """Seek two secrets for each new alarm. Return the identities of those that have none."""
        if not self._new or followed.outcome.status == "late":
            return set()
        self._trace()
        identities = {
            each: self._follower.finding(each.site).identity
            for each in followed.alarms
            if each.is_secret
        }
        unseen = self._new - (self._case.confirmed or set())
        alarms = [
            each for each, key in identities.items() if key in unseen and not self._is_excused(each)
        ]
        if _is_single(run):
            self._witnesses.seek(given, run, followed, alarms)
        return {
            identities[each] for each in alarms if identities[each] not in self._witnesses.found
        }

    def _trace(self) -> None:
        """Sample secrets, once. That confirms most alarms, and finds the secrets of other paths."""
        case = self._case
        if case.confirmed is None:
            search = TraceSearch(case, Budget(self._budget.seconds / 2, self._budget.tick))
            self._traced = search.run(case.audit.effort)
            self.crash = self.crash or search.crash

    def _set_up_branches(self, followed: Followed) -> list[Finding]:
        """Return where the set-up branches on the secret, and no suppression says that it may."""
        sites = (each.site for each in followed.alarms if each.is_secret and not each.is_judged)
        findings = (self._follower.finding(each) for each in sites if each.kind == "branch")
        return [each for each in findings if not self._case.suppressions.reason(each)]

    def _note(self, followed: Followed, run: Run, *, is_needed: bool) -> None:
        status, why = followed.outcome.status, followed.outcome.why
        if status == "late":
            raise OutOfTime
        if status == "crashed" and is_needed:
            self.crash = why
            raise _Stopped
        if status == "cut":
            self.shortfall = why
            if is_needed:
                raise _Stopped
        self.inputs += status == "done" and _is_single(run)
        self.coverage.add(followed, self._follower.prover.maps)
        self._exploration.note(followed)
        forks = [each for each in followed.alarms if each.steers]
        self._has_forks |= bool(forks)
        self._has_secret_forks |= bool(forks) and followed.has_declassified
        if branches := self._set_up_branches(followed):
            self.shortfall = (
                f"the set-up branches on the secret in {branches[0].location}, and the proof "
                "cannot tell what that leaves behind"
            )
        elif followed.unbounded_store:
            place = self._follower.finding(followed.unbounded_store).location
            self.shortfall = f"a store to a secret address in {place} could reach almost anywhere"

    def _explore(self, followed: Followed, like: Run) -> None:
        """Prove the other paths that sampled secrets take, and those that the solver can open."""
        case, first = self._case, self._first
        inputs, limit = deque[Input](), limit_after(followed.instructions)
        if followed.has_declassified or any(each.is_secret for each in followed.alarms):
            if not case.audit.is_vetted:
                self._trace()
            inputs += (first._replace(secret=each) for each in self._of_other_paths(like))
        if case.alternative:
            inputs.append(first._replace(public=self._inputs.public_of(case.alternative)))
        sampled, tried = set(inputs), {first}
        slowdown = _EMULATED_SLOWDOWN if case.session.is_emulated else 1
        allowance = self._follower.spent + _EXPLORED_INSTRUCTIONS // slowdown
        given, run = first, like
        while True:
            if not case.audit.is_vetted and self._follower.spent < allowance:
                inputs += self._exploration.others(given, run, followed)
            can_go_on = self._follower.spent < allowance and len(tried) < _MOST_EXPLORED
            inputs = deque(
                each for each in inputs if each not in tried and (can_go_on or each in sampled)
            )
            if not inputs:
                return
            tried.add(given := inputs.popleft())
            run = case.run(given.secret, has_all_features=like.has_all_features)
            followed = self._prove(
                given, run, is_needed=False, limit=None if given in sampled else limit
            )
            if given not in sampled and given.public == first.public:
                self._share_path(run)

    def _of_other_paths(self, first: Run) -> list[bytes]:
        """Return one secret for each further path. A trace costs far less than a proof."""
        case, secrets = self._case, dict[object, bytes]()
        tracer = Tracer(case.session, case.plan(), self._budget)
        for secret in (*first.secrets, *case.secrets_of_paths()):
            run = case.run(secret, observed="both", has_all_features=first.has_all_features)
            secrets.setdefault(tracer.record(run, 0).recording.fingerprint, secret)
        return list(secrets.values())[1:]

    def _share_path(self, run: Run) -> None:
        """Tell the search for early exits of a secret that sampling did not find."""
        case = self._case
        with suppress(OutOfTime):
            if (trace := Tracer(case.session, case.plan(), self._budget).record(run, 0)).returned:
                case.paths[run.secrets[0]] = trace.instructions

    def _set_aside_impossible(self) -> None:
        """The solver alone cannot clear an alarm, but nor should one that it denies be a leak."""
        shown = {each.identity for each in self.findings() if each.confirmed}
        for identity in (self._witnesses.impossible - shown) & self._findings.keys():
            finding = self._findings.pop(identity)
            self.shortfall = self.shortfall or (
                f"the secret seems to reach the {finding.kind} in {finding.location}; a solver "
                "says that it cancels there, which the proof cannot check"
            )


def _is_single(run: Run) -> bool:
    return len(run.secrets) == run.calls == 1


def _described(public: bytes) -> str:
    shown = public.rstrip(b"\0")
    more = "..." if shown[_MOST_SHOWN:] else ""
    return f"with other public bytes: {shown[:_MOST_SHOWN].hex() or '00'}{more}"
