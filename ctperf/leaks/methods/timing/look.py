"""An interim analysis, or "look": the verdict on the pairs so far, and whether to stop."""

import math
from dataclasses import dataclass

from ...result import Verdict
from ...settings import Settings
from .clip_levels import Estimate
from .delays import Imbalance
from .replay import Suspect

LEAST_PAIRS = 500
THOROUGH_PAIRS = 500_000
REPLAY = "replay"  # the name of that test

_PRECISION = 0.25  # a leak is measured until its interval is within this share of it


@dataclass(frozen=True, kw_only=True)
class Look:
    """The state of the test after some pairs. Evidence is the logarithm of an e-value."""

    settings: Settings
    pairs: int
    evidence: float
    evidence_by_test: dict[str, float]
    detected_at: int | None  # the pairs that it took for the evidence to pass 1/alpha
    suspicious: bool  # the evidence is raised, or the few pairs that there are all agree
    effect: Estimate
    spread: Estimate | None  # sized only once the classes seem to differ
    imbalance: Imbalance
    suspect: Suspect | None
    tolerance_ns: float
    rounding_ns: float  # what the rounding of the times could hide; the effect's radius has it
    pairs_needed: int | None  # about how many in all would decide, if any number would

    @property
    def strongest_test(self) -> str:
        """The test with most evidence. A shift raises them all, so "mean" is favoured."""
        by_test = self.evidence_by_test
        return max(by_test, key=lambda test: by_test[test] * (1.5 if test == "mean" else 1))

    @property
    def bounded(self) -> bool:
        """Whether enough pairs put the intervals within the tolerance."""
        return self.pairs >= LEAST_PAIRS and all(
            estimate.bound <= self.tolerance_ns for estimate in self._estimates
        )

    @property
    def has_long_delays(self) -> bool:
        """Whether some inputs surely differ by more than the tolerance, whatever the mean does."""
        alpha = self.settings.alpha
        confirmed = self.evidence_by_test.get(REPLAY, 0) >= -math.log(alpha)
        return confirmed or self.imbalance.is_certain(alpha)

    @property
    def hints_at_leak(self) -> bool:
        """Whether there is too much evidence for a clean verdict, even if not enough for a leak."""
        excused = self.settings.has_explicit_tolerance and self.bounded
        imbalanced = self.imbalance.slight if self.settings.must_decide else self.imbalance.marked
        return imbalanced or self.suspect is not None or (self.suspicious and not excused)

    def verdict(self) -> Verdict:
        """The verdict if there is to be no more data."""
        excusable = (
            self.settings.has_explicit_tolerance and self.bounded and not self.has_long_delays
        )
        if self.detected_at is not None and not excusable:
            return "leak"
        if self.hints_at_leak or (self.settings.must_decide and not self.bounded):
            return "inconclusive"
        return "clean"

    def is_settled(self, *, waited: bool) -> bool:
        """Whether to stop. Once the audit has `waited` its minimum time, fewer pairs will do."""
        verdict = self.verdict()
        if verdict == "inconclusive" or self.pairs < LEAST_PAIRS:
            return False
        thorough = waited or self.pairs >= THOROUGH_PAIRS
        if verdict == "clean":
            doubtful = self.imbalance.slight or (self.suspicious and self.detected_at is None)
            return thorough and self.bounded and not doubtful
        if self.may_be_excused:
            return False
        if self.strongest_test == REPLAY:  # The replay has already measured the delay.
            return True
        sized = self.spread if self.spread and self.strongest_test == "spread" else self.effect
        precise = sized.radius <= _PRECISION * abs(sized.value)
        return precise or (thorough and self.pairs >= 4 * (self.detected_at or 0))

    @property
    def may_be_excused(self) -> bool:
        """Whether more pairs could yet show that a difference lies under the tolerance."""
        least = (abs(estimate.value) - estimate.radius for estimate in self._estimates)
        under = max(least) <= self.tolerance_ns
        return self.settings.has_explicit_tolerance and under and not self.has_long_delays

    @property
    def _estimates(self) -> tuple[Estimate, ...]:
        return (self.effect, self.spread) if self.spread else (self.effect,)
