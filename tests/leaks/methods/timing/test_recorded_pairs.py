"""Pairs that were measured elsewhere, and so cannot be replayed."""

import numpy as np
import pytest

from ctperf.leaks.methods.timing.pairs import analyze_pairs


def times(count, call=3e6, noise=400):
    return np.random.default_rng(0).normal(call, noise, (count, 2))


def analyze(pairs, **options):
    return analyze_pairs(*pairs.T, target="file", **options)


def test_every_pair_counts():
    pairs = times(4000)
    assert (analyze(pairs).verdict, analyze(pairs).measurements) == ("clean", 8000)
    pairs[:300, 0] += 6000
    assert analyze(pairs).verdict == "leak"


@pytest.mark.parametrize("tolerance_ns", [None, 50_000])
@pytest.mark.parametrize("call", [3e6, 3.49e6, 3.4999e6, 2e5])
def test_times_rounded_more_coarsely_than_the_tolerance(call, tolerance_ns):
    result = analyze(times(20_000, call).round(-6), tolerance_ns=tolerance_ns)
    assert result.verdict == "inconclusive"
    assert "rounded to" in result.summary
    assert result.to_json()["bound_ns"] >= 1e6


def test_a_few_finer_rows_do_not_hide_the_rounding():
    pairs = times(5000, call=3.5e6).round(-6)
    pairs[:20] = times(20, call=3.5e6)
    assert analyze(pairs).verdict == "inconclusive"


def test_finer_rounding_is_clean_and_counts_in_the_bound():
    result = analyze(times(5000, noise=200).round(-3))
    assert result.verdict == "clean"
    assert result.to_json()["bound_ns"] > 1000


def test_rounding_does_not_hide_a_leak_that_shows():
    assert analyze((times(2000) + np.array([1e6, 0])).round(-6)).verdict == "leak"


@pytest.mark.parametrize("tolerance_ns", [None, 30_000])
@pytest.mark.parametrize("side", [0, 1])
@pytest.mark.parametrize(
    ("delays", "verdict"), [(4, "inconclusive"), (15, "inconclusive"), (99, "leak")]
)
def test_rare_delays_in_one_class(delays, verdict, side, tolerance_ns):
    pairs = times(20_000)
    pairs[: 200 * delays : 200, side] += 7e5
    assert analyze(pairs, tolerance_ns=tolerance_ns).verdict == verdict


@pytest.mark.parametrize(("delay", "verdict"), [(7e5, "inconclusive"), (2e4, "clean")])
def test_a_doubtful_lean_counts_if_it_would_pass_the_tolerance(delay, verdict):
    pairs = times(1000)
    pairs[0:900:60, 1] += delay
    pairs[30:900:300, 0] += delay
    assert analyze(pairs).verdict == verdict


def test_rare_delays_in_both_classes_are_noise():
    pairs = times(20_000)
    pairs += 7e5 * (np.random.default_rng(1).random(pairs.shape) < 0.01)
    result = analyze(pairs)
    assert result.verdict == "clean"
    assert "clipped at" in result.summary
    assert "rare delays could have escaped" in result.summary
