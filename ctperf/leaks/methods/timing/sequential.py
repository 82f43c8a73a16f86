"""The paired sequential test, which decides whether two classes of input take different times.

A pair is one time from each class, taken back to back in random order. If the class does not
matter, swapping a pair's two times changes nothing. So any statistic that changes sign with the
swap is symmetric about zero, however the machine drifts, and `martingales` can bet against that
symmetry. Three statistics are tested:

    mean         the difference of the two times, clipped (see `clip_levels`)
    spread       the difference of their distances from the recent median
    rare delays  the sign of the difference, where it is far larger than the noise

A live audit adds a fourth test, `replay`. The classes differ once the average of the e-values
reaches 1/alpha. With four tests and alpha = 10^-6, one e-value of 4 * 10^6 is enough.

Finding no difference is not enough for a clean verdict: the confidence interval of the mean must
also lie within the tolerance. `look.Look` has those rules.
"""

import math

import numpy as np

from ...settings import Settings
from . import rounding
from .clip_levels import ClipLevels, Estimate
from .delays import Delays, Imbalance
from .look import LEAST_PAIRS, REPLAY, Look
from .martingales import SUSPICIOUS, Floats, log_mean_exp, terms_needed
from .replay import Replays

MOST_TESTS = 4  # with the replay

_LEAST_CLIP_NS = 25.0
_LEAST_STEP_NS = 12.0  # some counters jump by 10 ns, give or take a tick, which hides their step
_FEW_PAIRS = 64
_STUDENT_SURPRISE = math.log(1e4)
_CENTRE_PAIRS = 16
_BLOCK_PAIRS = 64


class SequentialTest:
    """The running test. Give `add` batches of pairs, as rows of nanoseconds.

    `sample` sets the clip levels and the tolerance. It is either warm-up data that is not tested
    or, if `recorded`, all the pairs that are about to be added.
    """

    def __init__(self, sample: Floats, settings: Settings, *, recorded: bool = False) -> None:
        self._settings = settings
        self.call_ns = float(np.median(sample))
        self._tolerance_ns = settings.tolerance_for(self.call_ns)
        nearest = sample[:_CENTRE_PAIRS] if recorded else sample[-_CENTRE_PAIRS:]
        self._recent = np.resize(nearest, (_CENTRE_PAIRS, 2))
        self._detected_at: int | None = None

        differences = sample[:, 0] - sample[:, 1]
        self._step_ns = _least_size(differences)
        self._rounding_ns = 0.0  # it depends on signs, which must not set the clips
        self._means = ClipLevels(differences, self._least_clip, held_out=not recorded)
        spreads = differences if recorded else self._spread_differences(sample)
        self._spreads = ClipLevels(spreads, self._least_clip, held_out=not recorded)
        self._delays = Delays(self._tolerance_ns)
        if recorded:
            self._rounding_ns = rounding.hidden_ns(sample)

    @property
    def excused_ns(self) -> float:
        """How much slower or faster one input may be without that counting as a leak."""
        return self._tolerance_ns if self._settings.has_explicit_tolerance else 0

    def add(self, pairs: Floats, replays: Replays | None = None) -> Look:
        differences = pairs[:, 0] - pairs[:, 1]
        self._step_ns = min(self._step_ns, _least_size(differences))
        self._means.least_clip = self._spreads.least_clip = self._least_clip
        self._means.add(differences)
        self._spreads.add(self._spread_differences(pairs))
        self._delays.add(differences)
        return self._look(replays)

    def _look(self, replays: Replays | None) -> Look:
        alpha, count = self._settings.alpha, self._means.count
        by_test = {
            "mean": self._means.body_evidence(),
            "spread": self._spreads.body_evidence(),
            "rare delays": self._means.tail_evidence(),
        } | ({REPLAY: replays.evidence} if replays else {})
        evidence = float(log_mean_exp(np.array([*by_test.values()])))
        if self._detected_at is None and evidence >= -math.log(alpha):
            self._detected_at = count
        agreed = count < _FEW_PAIRS and self._means.student_surprise() > _STUDENT_SURPRISE
        suspicious = evidence > SUSPICIOUS or agreed
        differs = suspicious or self._detected_at is not None

        # A low clip sees less of a delay that only some inputs have, so it needs the replay.
        by_shifts = replays is not None and replays.is_possible and not differs
        suspect = replays.suspect if replays else None
        effect = self._effect(abs(suspect.delay_ns) if suspect else 0, by_shifts=by_shifts)
        hidden = self._rounding_ns
        if math.isinf(self._step_ns):
            hidden = rounding.unseen_step(self.call_ns)
        return Look(
            settings=self._settings,
            pairs=count,
            evidence=evidence,
            evidence_by_test=by_test,
            detected_at=self._detected_at,
            suspicious=suspicious,
            effect=effect._replace(radius=effect.radius + hidden),
            spread=self._spreads.estimate(alpha, widened=False) if differs else None,
            imbalance=self._imbalance(effect),
            suspect=suspect,
            tolerance_ns=self._tolerance_ns,
            rounding_ns=hidden,
            pairs_needed=self._pairs_needed(self._tolerance_ns - hidden, by_shifts=by_shifts),
        )

    def _effect(self, replayed_ns: float, *, by_shifts: bool) -> Estimate:
        """The estimate at the highest clip that meets the tolerance, or else the tightest."""
        alpha = self._settings.alpha
        detected = self._detected_at is not None
        usual = self._means.estimate(alpha, widened=detected, delay_ns=replayed_ns)
        if not by_shifts or usual.bound <= self._tolerance_ns:
            return usual
        estimates = [usual, *self._means.shifts(alpha)]
        return min(estimates, key=lambda estimate: max(estimate.bound, self._tolerance_ns))

    def _imbalance(self, effect: Estimate) -> Imbalance:
        if not self._settings.has_explicit_tolerance:
            return self._delays.imbalance()
        # Noise is symmetric about the shift, so twice that. The clip shrinks it, so some more.
        slack = 3 * min(abs(effect.value), self._tolerance_ns)
        odds = 1 + slack / max(self.call_ns, slack, 1)
        return self._delays.imbalance(slack_ns=slack + self.grain_ns, odds=odds)

    def _pairs_needed(self, room_ns: float, *, by_shifts: bool) -> int | None:
        """Estimate the pairs needed to detect the effect seen so far, or to bound it if sooner."""
        alpha, count = self._settings.alpha, self._means.count
        value, _, clip, deviation = self._means.estimate(alpha, widened=False)
        shift = abs(value) if abs(value) > 3 * deviation / math.sqrt(count) else 0
        ways = []
        if shift > self.excused_ns:
            ways.append(terms_needed(deviation / clip, shift / clip, alpha))
        if shift < room_ns:
            goal = min(0.8 * room_ns, room_ns - shift)
            ways.append(
                max(self._means.pairs_to_bound(goal, alpha, by_shifts=by_shifts), LEAST_PAIRS)
            )
        return math.ceil(min(ways)) if ways else None

    @property
    def grain_ns(self) -> float:
        """How far the timer's rounding may move one difference."""
        return max(_LEAST_STEP_NS, self._rounding_ns, self._known_step_ns)

    @property
    def _least_clip(self) -> float:
        """The lowest useful clip. One below the timer's step would hide a shift."""
        return max(_LEAST_CLIP_NS, 2 * self._tolerance_ns, self.grain_ns)

    @property
    def _known_step_ns(self) -> float:
        return self._step_ns if math.isfinite(self._step_ns) else 0

    def rare_delays(self) -> tuple[float, float]:
        return self._means.rare_delays(self._settings.alpha)

    def _spread_differences(self, pairs: Floats) -> Floats:
        """Return how much further the first class lies from the running median than the second.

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


def _least_size(differences: Floats) -> float:
    """The smallest difference that is not zero, which is at least the timer's step."""
    return float(np.abs(differences).min(initial=math.inf, where=differences != 0))
