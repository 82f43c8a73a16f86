import numpy as np
import pytest
from scipy import stats

from ctperf.leaks.recorded import matching


def drifting(rng, count):
    return 1000 + np.cumsum(rng.normal(0.05, 1, count)) + rng.exponential(1, count)


@pytest.mark.parametrize("share", [0.5, 0.1])
def test_each_row_is_used_once_near_its_partner(share):
    rng = np.random.default_rng(1)
    is_a, rows = rng.random(20_000) < share, np.arange(20_000)
    pairs = matching.from_sequence(rows + 2.0 * (rows % 2) + 0.25 * is_a, is_a, rng)
    assert pairs.design == "interleaved"
    assert (set(pairs.a % 1), set(pairs.b % 1)) == ({0.25}, {0})
    assert len(set(pairs.a)) == len(set(pairs.b)) == len(pairs.a) > 0.75 * is_a.sum()
    assert np.abs(pairs.a - pairs.b).max() < 9 / share + 2


@pytest.mark.parametrize("share", [0.5, 0.15])
def test_signs_are_fair_coins_under_drift(share):
    """The count of positive differences must be binomial: neither biased nor spread wider."""
    rng = np.random.default_rng(2)
    times = drifting(rng, 1000)
    scores = []
    for _ in range(1000):
        pairs = matching.from_sequence(times, rng.random(1000) < share, rng)
        scores.append(np.sign(pairs.a - pairs.b).sum() / np.sqrt(len(pairs.a)))
    assert abs(np.mean(scores)) < 4 / np.sqrt(1000)
    assert 1e-4 < stats.chi2.cdf(np.square(scores).sum(), 1000) < 1 - 1e-4


@pytest.mark.parametrize(
    ("order", "design"),
    [
        (np.repeat([True, False], 400), "sequential"),
        (np.tile(np.repeat([True, False], 50), 8), "sequential"),
        (np.tile([True, False], 400), "alternating"),
        (np.tile([True, False, False, True], 200), "paired"),
    ],
)
def test_the_order_of_recording_is_recognised(order, design):
    rng = np.random.default_rng(3)
    pairs = matching.from_sequence(rng.normal(100, 1, 800), order, rng)
    assert (pairs.design, len(pairs.a), pairs.drift) == (design, 400, 0)
    assert bool(pairs.notes) == (design != "paired")


def test_rows_are_pairs_only_if_they_look_it():
    rng = np.random.default_rng(4)

    def design(a, b):
        return matching.from_columns(a, b, None, rng).design

    shared, noise = drifting(rng, 2000), rng.normal(0, 1, (2, 2000))
    assert design(*(shared + noise)) == "paired"
    assert design(shared, drifting(rng, 2000)) == "unordered"
    assert design(*np.sort(100 + noise)) == "unordered"
    assert design(noise[0], np.where(np.arange(2000) < 1500, noise[1], np.nan)) == "unordered"
