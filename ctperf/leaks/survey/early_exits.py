"""Noticing that every input left at a declassified or suppressed check, before the real work.

The last such checks of the longest run are forced the other way. If that opens code which matters,
no input has reached it. A forced path may be one that no input can take, so what happens on it is a
reason for doubt, never a finding.
"""

from contextlib import suppress
from functools import cache

import numpy as np

from ..case import Case
from ..execution.recording import MAX_FLIPS, Event, Options
from ..execution.tracer import OutOfTime, Trace, Tracer, limit_after
from ..locate import Site
from ..result import Finding
from .secret_use import secret_use

_SECONDS = 20.0
_LAST_CHECKS = 3
_BRANCHES_OF_A_CHECK = 2  # the first after a declassification, which may test the value
_QUICK_EXIT = 256  # events; a forced run that gains more has not failed a check of the same chain
_LEAST_WORK = 64  # events


def early_exit(case: Case) -> str | None:
    """Return why no verdict may be clean, if so."""
    if case.audit.is_vetted or case.facts.instructions is None:
        return None
    with suppress(OutOfTime):
        if check := _Forcing(case).check_that_hides_work():
            return (
                f"every input left early at the check in {check.location}; give a secret that "
                "passes it, as secret:N=HEX or with a shape"
            )
    return None


class _Forcing:
    def __init__(self, case: Case) -> None:
        self._case = case
        budget = case.clock(max(case.audit.request.seconds or 0, _SECONDS), "forcing its checks")
        self._tracer = Tracer(case.session, case.plan(), budget)
        self._finding = cache(self._locate)

    def check_that_hides_work(self) -> Finding | None:
        base = self._longest_run()
        if not base or not (checks := self._checks(base)):
            return None
        known, bytes_read = base.recording.instructions_seen(), self._bytes_read(base)
        sites = base.recording.events()[0]
        lasts = {int(sites[index]): index for index in checks}
        for site, index in sorted(lasts.items(), key=lambda last: -last[1])[:_LAST_CHECKS]:
            options = base.options._replace(limit=limit_after(base.instructions))
            count = base.recording.header.count
            while len(options.flips) < MAX_FLIPS:
                options = options._replace(flips=(*options.flips, options.skip + index))
                forced = self._tracer.record(base.run, 1, options)
                later = [each for each in self._checks(forced) if each > index]
                gained, count = forced.recording.header.count - count, forced.recording.header.count
                if self._opens_work(base, forced, known, bytes_read):
                    return self._finding(site)
                if not (later and forced.returned) or not 0 <= gained < _QUICK_EXIT:
                    break
                index = later[-1]
        return None

    def _longest_run(self) -> Trace | None:
        """Record the longest run known, or of a very long one its end."""
        case, tracer = self._case, self._tracer
        paths = case.paths or {
            secret: tracer.record(case.run(secret), 0).instructions
            for secret in (case.random_secret(case.rng("survey")), case.native.fixed_secret)
        }
        run = case.run(max(paths, key=paths.__getitem__))
        trace = tracer.record(run, 0, Options(notes_lines=True))
        if (skip := trace.recording.header.count - trace.recording.capacity // 2) > 0:
            trace = tracer.record(run, 0, Options(skip=skip, notes_lines=True))
        return trace if trace.returned else None

    def _checks(self, trace: Trace) -> list[int]:
        """Return the positions among the recorded events of branches that are public by design."""
        sites, kinds = trace.recording.events()
        branches = np.flatnonzero(kinds == Event.BRANCH)
        declassified = np.flatnonzero(kinds == Event.DECLASSIFY)
        if len(declassified):  # Having passed one test of a public value, it may make the next.
            forced = [flip - trace.options.skip + 1 for flip in trace.options.flips]
            declassified = np.append(declassified, np.array(forced, declassified.dtype))
        following = np.searchsorted(branches, declassified)[:, None] + range(_BRANCHES_OF_A_CHECK)
        checks = branches[following[following < len(branches)]]
        if self._case.suppressions.entries:
            is_forced = bool(trace.options.flips)
            addresses = np.unique(sites[branches]).tolist()
            suppressed = [each for each in addresses if self._is_suppressed(each, is_forced)]
            checks = np.append(checks, branches[np.isin(sites[branches], suppressed)])
        locator, maps = self._case.session.locator, self._tracer.recorder.maps
        own = [
            each for each in np.unique(sites[checks]).tolist() if not locator.is_system(each, maps)
        ]
        return [int(index) for index in np.unique(checks[np.isin(sites[checks], own)])]

    def _is_suppressed(self, address: int, is_forced: bool) -> bool:
        """A suppression may match branches that test no secret. Taint knows which do."""
        finding, tainted = self._finding(address), self._case.tainted
        tests_secret = is_forced or tainted is None or finding.identity in tainted
        return tests_secret and self._case.suppressions.reason(finding) is not None

    def _opens_work(self, base: Trace, forced: Trace, known: set[int], bytes_read: int) -> bool:
        """Whether new code is much of the forced run, reads more of the secret, or varies by it."""
        locator, maps = self._case.session.locator, self._tracer.recorder.maps
        new = forced.recording.instructions_seen() - known
        if not new:
            return False
        own = [address for address in new if not locator.is_system(address, maps)]
        work = int(np.isin(forced.recording.events()[0], own).sum())
        gained = forced.recording.header.count - base.recording.header.count
        if min(work, gained) >= max(_LEAST_WORK, base.recording.header.count // 3):
            return True
        return self._bytes_read(forced) > bytes_read or self._varies(forced, new)

    def _varies(self, forced: Trace, new: set[int]) -> bool:
        case, tracer, rng = self._case, self._tracer, self._case.rng("forcing")
        options = forced.options._replace(replay=forced.recording.declassified)
        for secret in (case.native.fixed_secret, *(case.random_secret(rng) for _ in range(3))):
            other = tracer.record(case.run(secret), 2, options)
            for site in tracer.differences(forced, other):
                finding = case.session.locator.finding(site, tracer.recorder.maps)
                if site.addresses[0] in new and not case.suppressions.reason(finding):
                    return True
        return False

    def _bytes_read(self, trace: Trace) -> int:
        use = secret_use(self._case, self._tracer, trace)
        return use.total_read if use else 0

    def _locate(self, address: int) -> Finding:
        site = Site("branch", (address,))
        return self._case.session.locator.finding(site, self._tracer.recorder.maps)
