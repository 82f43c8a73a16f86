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
_LAST_CHECKS = 8
_OTHER_SECRETS = 4
_CHAIN_INSTRUCTIONS, _FEWEST_FLIPS = 5_000_000, 16  # for forcing one chain of checks
_QUICK_EXIT = 256  # events; a forced run that gains more has not failed a check of the same chain
_LEAST_WORK = 64  # events


def early_exit(case: Case) -> str | None:
    """Return why no verdict may be clean, if so."""
    if case.audit.is_vetted or case.facts.instructions is None:
        return None
    with suppress(OutOfTime):
        forcing = _Forcing(case)
        if not (base := forcing.longest_run()):
            return None
        if place := forcing.difference_behind_checks(base):
            return (
                f"too few secrets pass a suppressed check, and others that are forced past it "
                f"differ in {place.location}; give the secret a shape"
            )
        if check := forcing.check_that_hides_work(base):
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

    def difference_behind_checks(self, base: Trace) -> Finding | None:
        """Steer random secrets along the longest path, which may have had no other to compare."""
        case, tracer, rng = self._case, self._tracer, self._case.rng("steering")
        if not case.suppressions.entries or len(set(case.paths.values())) < 2 or base.options.skip:
            return None
        known = base.recording.instructions_seen()
        options = Options(limit_after(base.instructions), replay=base.recording.declassified)
        for _ in range(_OTHER_SECRETS):
            other = tracer.record(case.run(case.random_secret(rng)), 1, options)
            if known <= other.recording.instructions_seen():
                break  # Trace has had two runs of this code to compare.
            while (index := base.recording.first_turn(other.recording)) is not None:
                address, flips = int(base.recording.events()[0][index]), other.options.flips
                is_check = self._is_system(address) or self._is_suppressed(address, True)
                if not is_check or len(flips) >= self._most_flips(base) or index in flips:
                    break
                other = tracer.record(other.run, 1, options._replace(flips=(*flips, index)))
            if other.options.flips and (found := self._unsuppressed(base, other)):
                return found[0][1]
        return None

    def check_that_hides_work(self, base: Trace) -> Finding | None:
        if not (checks := self._checks(base)):
            return None
        known, bytes_read = base.recording.instructions_seen(), self._bytes_read(base)
        sites = base.recording.events()[0]
        lasts = {int(sites[index]): index for index in checks}
        for site, index in sorted(lasts.items(), key=lambda last: -last[1])[:_LAST_CHECKS]:
            is_sure = index in self._checks(base, is_sure=True)
            options = base.options._replace(limit=limit_after(base.instructions))
            count = base.recording.header.count
            while len(options.flips) < self._most_flips(base):
                options = options._replace(flips=(*options.flips, options.skip + index))
                forced = self._tracer.record(base.run, 1, options)
                later = [each for each in self._checks(forced) if each > index]
                gained, count = forced.recording.header.count - count, forced.recording.header.count
                if self._opens_work(base, forced, known, bytes_read if is_sure else None):
                    return self._finding(site)
                if not (later and forced.returned) or not 0 <= gained < _QUICK_EXIT:
                    break
                index = later[-1]
        return None

    def longest_run(self) -> Trace | None:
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

    def _most_flips(self, base: Trace) -> int:
        """Each costs a run, so a long call gets few."""
        affordable = _CHAIN_INSTRUCTIONS // (base.instructions * self._tracer.recorder.slowdown)
        return min(max(affordable, _FEWEST_FLIPS), MAX_FLIPS)

    def _checks(self, trace: Trace, *, is_sure: bool = False) -> list[int]:
        """Return the positions among the recorded events of branches that may be public checks.

        The first branch after a declassification surely is one, and so is one that is suppressed.
        Any that runs only once after the last declassification may test its value too.
        """
        sites, kinds = trace.recording.events()
        branches = np.flatnonzero(kinds == Event.BRANCH)
        own = [each for each in np.unique(sites[branches]).tolist() if not self._is_system(each)]
        branches = branches[np.isin(sites[branches], own)]
        is_forced = bool(trace.options.flips)
        suppressed = [each for each in own if self._is_suppressed(each, is_forced)]
        checks = set(branches[np.isin(sites[branches], suppressed)].tolist())
        following = np.searchsorted(branches, np.flatnonzero(kinds == Event.DECLASSIFY))
        checks.update(branches[following[following < len(branches)]].tolist())
        if len(following) and not is_sure:
            last = branches[following[-1] :]
            _, firsts, counts = np.unique(sites[last], return_index=True, return_counts=True)
            checks.update(last[firsts[counts == 1]].tolist())
            checks.update(last[-1:].tolist() if is_forced else ())  # a later turn of one loop
        return sorted(checks)

    def _is_suppressed(self, address: int, is_forced: bool) -> bool:
        """A suppression may match branches that test no secret. Taint knows which do."""
        if not self._case.suppressions.entries:
            return False
        finding, tainted = self._finding(address), self._case.tainted
        tests_secret = is_forced or tainted is None or finding.identity in tainted
        return tests_secret and self._case.suppressions.reason(finding) is not None

    def _opens_work(
        self, base: Trace, forced: Trace, known: set[int], bytes_read: int | None
    ) -> bool:
        """Whether new code is long, follows a failure, or reads or leaks the secret."""
        new = forced.recording.instructions_seen() - known
        if not new:
            return False
        own = [address for address in new if not self._is_system(address)]
        work = int(np.isin(forced.recording.events()[0], own).sum())
        gained = forced.recording.header.count - base.recording.header.count
        if min(work, gained) >= max(_LEAST_WORK, base.recording.header.count // 3):
            return True
        has_failed = (self._case.returned(base.outcome) or 0) < 0
        if has_failed and own and gained >= _LEAST_WORK:
            return True
        reads_more = bytes_read is not None and self._bytes_read(forced) > bytes_read
        return reads_more or self._varies(forced, new)

    def _varies(self, forced: Trace, new: set[int]) -> bool:
        case, tracer, rng = self._case, self._tracer, self._case.rng("forcing")
        options = forced.options._replace(replay=forced.recording.declassified)
        for secret in (case.native.fixed_secret, *(case.random_secret(rng) for _ in range(3))):
            other = tracer.record(case.run(secret), 2, options)
            if any(site.addresses[0] in new for site, _ in self._unsuppressed(forced, other)):
                return True
        return False

    def _unsuppressed(self, first: Trace, second: Trace) -> list[tuple[Site, Finding]]:
        case, sites = self._case, self._tracer.differences(first, second)
        found = (case.session.locator.finding(site, self._tracer.recorder.maps) for site in sites)
        pairs = zip(sites, found, strict=True)
        return [(site, finding) for site, finding in pairs if not case.suppressions.reason(finding)]

    def _is_system(self, address: int) -> bool:
        return self._case.session.locator.is_system(address, self._tracer.recorder.maps)

    def _bytes_read(self, trace: Trace) -> int:
        use = secret_use(self._case, self._tracer, trace)
        return use.total_read if use else 0

    def _locate(self, address: int) -> Finding:
        site = Site("branch", (address,))
        return self._case.session.locator.finding(site, self._tracer.recorder.maps)
