"""Running one target under Valgrind, with chosen bits marked as secret."""

from ...case import Case
from ...execution.runs import Budget, Run
from ...execution.script import Marks, Script
from ...execution.valgrind import Report
from ...locate import Site
from ...result import Finding


class Marker:
    def __init__(self, case: Case, budget: Budget) -> None:
        self.plan, self.budget = case.plan(), budget
        self.marks = Marks(
            b"\xff" * len(case.native.fixed_secret), case.native.randomness == "secret", {}, {}
        )
        self.followed: set[Site] = set()  # secret addresses whose tables are among the marks
        self.refuted: set[Site] = set()  # alarms that are known to be false under these marks
        self._session = case.session

    def run(self, run: Run, marks: Marks | None = None) -> Report:
        script = Script(self.plan, run).tainting(marks or self.marks)
        report = self._session.valgrind.run(script, self.budget)
        self.budget.tick()
        return report._replace(sites=[site for site in report.sites if site not in self.refuted])

    def run_unmarked(self, run: Run) -> Report:
        return self.run(run, Marks(b"", False, {}, {}))

    def finding(self, site: Site) -> Finding:
        return self._session.locator.finding(site, self._session.valgrind.maps)

    def native_addresses(self, sites: list[Site]) -> set[int]:
        """Return where each instruction lies in the process that is traced, or 0 if it does not."""
        session = self._session
        maps = session.valgrind.maps, session.recorder.maps
        return {session.locator.translate(site.addresses[0], *maps) or 0 for site in sites}
