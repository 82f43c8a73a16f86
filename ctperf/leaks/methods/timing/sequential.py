"""The paired sequential test: what the pairs so far show, and when that is enough to stop.

A pair is one time from each class, taken back to back in random order. If the class does not
matter, swapping a pair's two times changes nothing, so any statistic that changes sign with the
swap is symmetric about zero. Three such statistics look at mean, spread and rare delays.
"""

import math
from dataclasses import dataclass

import numpy as np

from ...result import Verdict
from .ladder import Estimate, Ladder
from .martingales import Floats, log_mean_exp, terms_needed
from .settings import Settings

LEAST_PAIRS = 500
THOROUGH_PAIRS = 500_000

_LEAST_CLIP_NS = 25.0
_PRECISION = 0.25  # a leak is sized until its interval is within this share of it
_SUSPICIOUS = math.log(30)
_CENTRE_PAIRS = 16
_BLOCK_PAIRS = 64


@dataclass(frozen=True)
class Look:
    """The state of the test after some pairs. Evidence is the logarithm of an e-value."""

    pairs: int
    evidence: float
    evidence_by_test: dict[str, float]
    effect: Estimate
    spread: Estimate | None  # sized only once the classes are known to differ
    detected_at: int | None  # the pairs that it took for the evidence to pass 1/alpha
    tolerance_ns: float
    forgiving: bool  # the tolerance also excuses a difference that was detected

    @property
    def strongest_test(self) -> str:
        """A shift also stirs the other two tests, so they must win clearly to be named."""
        by_test = self.evidence_by_test
        return max(by_test, key=lambda test: by_test[test] * (1.5 if test == "mean" else 1))

    @property
    def suspicious(self) -> bool:
        return self.evidence > _SUSPICIOUS

    def verdict(self) -> Verdict:
        """The verdict if there is to be no more data."""
        bounded = self.pairs >= LEAST_PAIRS and all(
            estimate.bound <= self.tolerance_ns for estimate in self._estimates
        )
        if self.detected_at is not None and not (self.forgiving and bounded):
            return "leak"
        return "clean" if bounded else "inconclusive"

    def is_settled(self, *, waited: bool) -> bool:
        """Whether to stop. A slow call that has `waited` long enough gets a smaller sample."""
        verdict = self.verdict()
        if verdict == "inconclusive" or self.pairs < LEAST_PAIRS:
            return False
        thorough = waited or self.pairs >= THOROUGH_PAIRS
        if self.detected_at is None:
            return thorough and not self.suspicious
        if verdict == "clean":
            return thorough
        if self.forgiving and all(
            abs(estimate.value) - estimate.radius <= self.tolerance_ns
            for estimate in self._estimates
        ):
            return False
        sized = self.spread if self.spread and self.strongest_test == "spread" else self.effect
        precise = sized.radius <= _PRECISION * abs(sized.value)
        return precise or (thorough and self.pairs >= 4 * self.detected_at)

    def pairs_needed(self, alpha: float) -> int:
        """About how many pairs in all would decide: to show the effect, if one is emerging, and
        otherwise to bound it."""
        value, _, clip, deviation = self.effect
        emerging = abs(value) > max(self.tolerance_ns, 3 * deviation / math.sqrt(self.pairs))
        goal = abs(value) if emerging else 0.8 * self.tolerance_ns
        needed = terms_needed(deviation / clip, max(goal / clip, 1e-12), alpha)
        return math.ceil(max(needed, 1.5 * self.pairs, 0 if emerging else LEAST_PAIRS))

    @property
    def _estimates(self) -> tuple[Estimate, ...]:
        return (self.effect, self.spread) if self.spread else (self.effect,)


class SequentialTest:
    """Takes pairs, as rows of nanoseconds, in any number of lots. Every scale comes from the
    warm-up, which counts for nothing else."""

    def __init__(self, warmup: Floats, settings: Settings) -> None:
        self._alpha = settings.alpha
        self._forgiving = settings.forgiving
        self.call_ns = float(np.median(warmup))
        self._tolerance_ns = settings.tolerance_for(self.call_ns)
        self._recent = np.resize(warmup[-_CENTRE_PAIRS:], (_CENTRE_PAIRS, 2))
        self._detected_at: int | None = None

        differences = warmup[:, 0] - warmup[:, 1]
        steps = np.abs(differences[differences != 0])
        # A clip under the timer's step would hide a shift; one under the tolerance proves nothing.
        least_clip = max(_LEAST_CLIP_NS, 2 * self._tolerance_ns, steps.min() if steps.size else 0)
        self._means = Ladder(differences, least_clip)
        self._spreads = Ladder(self._spread_differences(warmup), least_clip)

    def add(self, pairs: Floats) -> Look:
        self._means.add(pairs[:, 0] - pairs[:, 1])
        self._spreads.add(self._spread_differences(pairs))
        by_test = {
            "mean": self._means.body_evidence(),
            "spread": self._spreads.body_evidence(),
            "rare delays": self._means.tail_evidence(),
        }
        evidence = float(log_mean_exp(np.array([*by_test.values()])))
        if self._detected_at is None and evidence >= -math.log(self._alpha):
            self._detected_at = self._means.count
        detected = self._detected_at is not None
        return Look(
            pairs=self._means.count,
            evidence=evidence,
            evidence_by_test=by_test,
            effect=self._means.estimate(self._alpha, generous=detected),
            spread=self._spreads.estimate(self._alpha, generous=False) if detected else None,
            detected_at=self._detected_at,
            tolerance_ns=self._tolerance_ns,
            forgiving=self._forgiving,
        )

    def rare_delays(self) -> tuple[float, float]:
        return self._means.rare_delays(self._alpha)

    def _spread_differences(self, pairs: Floats) -> Floats:
        """How much further the first class lies from a centre that follows the drift.

        Each block's centre is the median of pairs before it, which keeps the symmetry.
        """
        history = np.vstack([self._recent, pairs])
        self._recent = history[-_CENTRE_PAIRS:]
        starts = np.arange(0, len(pairs), _BLOCK_PAIRS)
        before = history[starts[:, None] + np.arange(_CENTRE_PAIRS)].reshape(len(starts), -1)
        centres = np.partition(before, _CENTRE_PAIRS, axis=1)[:, _CENTRE_PAIRS]
        distances = np.abs(pairs - np.repeat(centres, _BLOCK_PAIRS)[: len(pairs), None])
        differences: Floats = distances[:, 0] - distances[:, 1]
        return differences
