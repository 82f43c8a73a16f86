"""The formulas behind a verdict, each against its definition.

The error rates leave much slack, so a wrong constant here would not show in them.
"""

import math

import numpy as np
import pytest
from scipy import integrate, stats

from ctperf.leaks.methods.timing import martingales
from ctperf.leaks.methods.timing.clip_levels import BASE, ClipLevels
from ctperf.leaks.methods.timing.martingales import log_evidence, sum_radius
from ctperf.leaks.methods.timing.sequential import SequentialTest
from ctperf.leaks.settings import Settings


@pytest.mark.parametrize(("total", "squares"), [(0, 0), (3, 9), (-40, 100), (900, 50_000)])
def test_evidence_is_the_average_over_the_priors(total, squares):
    def average(precision):
        def weighted(b):
            prior = stats.norm.logpdf(b, scale=precision**-0.5)
            return math.exp(b * total - b * b * squares / 2 + prior)

        reach = 12 / math.sqrt(precision + squares)
        return integrate.quad(weighted, -reach, reach)[0]

    expected = np.mean([average(precision) for precision in martingales._PRIORS.flat])
    assert np.exp(log_evidence(np.array([total]), np.array([squares]))) == pytest.approx(expected)


@pytest.mark.parametrize("tosses", [1, 10, 400])
def test_a_fair_coin_earns_no_evidence_on_average(tosses):
    heads = np.arange(tosses + 1)
    evidence = np.exp(log_evidence(2.0 * heads - tosses, np.full(tosses + 1, tosses)))
    assert stats.binom.pmf(heads, tosses, 0.5) @ evidence <= 1


@pytest.mark.parametrize("squares", [0.0, 3.0, 500.0, 1e6])
@pytest.mark.parametrize("alpha", [0.05, 1e-6])
def test_the_radius_is_where_one_bet_wins_its_share(squares, alpha):
    bets, x = martingales._BETS, np.linspace(-1, 1, 200)
    costs = ((bets * x - np.log1p(bets * x)) / x**2).max(axis=1)
    (radius,) = sum_radius(np.array([squares]), alpha)
    wealth = np.exp(bets[:, 0] * radius - costs * squares).max()
    assert wealth == pytest.approx(2 * len(bets) / alpha, rel=1e-6)


def test_clip_levels_keep_the_sums_of_the_clipped_differences():
    differences = 30 * np.random.default_rng(1).standard_t(2, 5000) + 4
    levels = ClipLevels(differences[:500], least_clip=25)
    for lot in np.split(differences, [7, 1000]):
        levels.add(lot)
    estimate = levels.estimate(0.05, widened=False)
    assert estimate.value == pytest.approx(differences.clip(-estimate.clip, estimate.clip).mean())

    clips = levels._clips[: BASE + 3, None]
    terms = differences.clip(-clips, clips) / clips
    expected = np.exp(log_evidence(terms.sum(axis=1), (terms**2).sum(axis=1))).mean()
    assert levels.body_evidence() == pytest.approx(math.log(expected))


def looks(pairs, **settings):
    test = SequentialTest(pairs[:200], Settings(**settings))
    return [test.add(lot) for lot in np.split(pairs[200:], 400)]


def shifted(by):
    return np.random.default_rng(2).normal([1000 + by, 1000], 20, (200 + 400 * 50, 2))


@pytest.mark.parametrize("alpha", [0.05, 1e-6])
def test_a_leak_is_detected_when_the_evidence_first_reaches_one_over_alpha(alpha):
    seen = looks(shifted(2), alpha=alpha)
    first = next(look for look in seen if math.exp(look.evidence) >= 1 / alpha)
    assert seen[-1].detected_at == first.pairs


def test_it_does_not_matter_which_class_is_the_slower():
    pairs = shifted(4)
    one, other = (looks(each, tolerance_ns=3)[-1] for each in (pairs, pairs[:, ::-1]))
    assert one.effect.bound == pytest.approx(other.effect.bound)
    assert one.verdict() == other.verdict() == "leak"
