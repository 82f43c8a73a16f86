"""What each kind of difference comes out as, on synthetic timings."""

import json
from dataclasses import replace

import numpy as np
import pytest
from scipy import stats

import ctperf
from ctperf.leaks.methods.timing import dudect, live
from ctperf.leaks.methods.timing.pairs import analyze_pairs
from ctperf.leaks.settings import Settings
from support.timings import Machine, Sampler, audit

NOISY = Machine(drift=True, heavy_tails=True, timer_step=10)


@pytest.mark.parametrize(
    ("leak", "differs_in"),
    [
        ({"shift": 0.8}, "mean"),
        ({"shift": -300}, "mean"),
        ({"spread": 8}, "spread"),
        ({"delay": 4000, "delay_rate": 0.001}, "rare delays"),
    ],
)
def test_each_kind_of_leak_is_named(leak, differs_in):
    result = audit(replace(NOISY, **leak))
    assert (result.verdict, result.to_json()["differs_in"]) == ("leak", differs_in)


@pytest.mark.parametrize("shift", [3, -300, 1e6])
def test_a_leak_is_sized_well(shift):
    result = audit(Machine(drift=True, timer_step=10, shift=shift))
    low, high = result.interval_ns
    assert low < shift < high
    assert high - low < 0.51 * abs(result.effect_ns)


def test_the_effect_of_rare_delays_is_not_clipped_away():
    low, high = audit(Machine(delay=4000, delay_rate=1 / 256)).interval_ns
    assert 5 < low < 4000 / 256 < high


def test_clean_waits_for_a_thorough_sample_and_states_its_limits():
    result = audit(NOISY, min_seconds=60)
    entry = result.to_json()
    assert result.verdict == "clean"
    assert 1_000_000 <= result.measurements < 1_100_000
    assert entry["bound_ns"] <= entry["tolerance_ns"] == pytest.approx(entry["call_ns"] / 1000)
    assert 0 < entry["rare_delay_rate"] < 1 / 1000
    assert "could have escaped" in result.blind_spots[0]


def test_only_a_chosen_tolerance_excuses_a_difference():
    small = Machine(shift=0.25)
    assert audit(small).verdict == "leak"
    excused = audit(small, tolerance_ns=0.5)
    assert excused.verdict == "clean"
    assert "was detected" in excused.notes[0]


@pytest.mark.parametrize("leak", [{"spread": 50}, {"delay": 4000, "delay_rate": 1 / 256}])
def test_a_tolerance_does_not_excuse_what_a_clipped_mean_hides(leak):
    assert audit(Machine(**leak), tolerance_ns=5).verdict == "leak"


def test_a_timer_far_coarser_than_the_noise_still_shows_a_shift():
    result = audit(Machine(timer_step=1000, shift=20))
    assert result.verdict == "leak"
    assert result.interval_ns[0] < 20 < result.interval_ns[1]


def test_inconclusive_says_about_how_much_more_is_needed():
    shorts = [audit(NOISY, seed, seconds=0.03, min_seconds=0) for seed in range(5)]
    assert {short.verdict for short in shorts} == {"inconclusive"}
    assert all("more measurements" in short.summary for short in shorts)
    needed = np.median([short.to_json()["measurements_needed"] for short in shorts])
    took = audit(NOISY, min_seconds=0).measurements
    assert took / 3 < needed < took * 3


def test_an_interrupt_gives_the_result_so_far_and_never_clean():
    def interrupt(news):
        if news.fraction > 0.1:
            raise KeyboardInterrupt

    result = audit(NOISY, progress=interrupt, tolerance_ns=50)
    assert (result.verdict, result.interrupted) == ("inconclusive", True)
    assert result.measurements > 100_000


@pytest.mark.parametrize("count", [2, 3, 40, 499])
def test_few_recorded_pairs_are_never_clean(count):
    result = analyze_pairs([7] * count, [7] * count, target="few", tolerance_ns=1000)
    assert result.verdict == "inconclusive"
    json.dumps(result.to_json(), allow_nan=False)


@pytest.mark.parametrize(("a", "b"), [([1], [1]), ([1, 2], [1]), ([1, np.nan], [1, 2])])
def test_malformed_pairs(a, b):
    with pytest.raises(ctperf.InvalidInput):
        analyze_pairs(a, b, target="bad")


@pytest.mark.parametrize("name", ["raw.csv", "raw.npy"])
def test_saved_measurements_give_the_same_leak(tmp_path, name):
    result = audit(replace(NOISY, shift=5))
    result.save(path := tmp_path / name)
    pairs = np.load(path) if name.endswith("npy") else np.loadtxt(path, delimiter=",", skiprows=2)
    again = analyze_pairs(*pairs.T, target=name)
    assert again.verdict == "leak"
    assert result.interval_ns[0] < again.effect_ns < result.interval_ns[1]


@pytest.mark.parametrize("leak", [{"shift": 1}, {"spread": 3}])
def test_dudect_t_is_the_largest_of_welchs_tests(leak):
    pairs = Machine(**leak).times(np.random.default_rng(0), 0, 5000)
    limits = [*np.quantile(pairs, 1 - 0.5 ** (np.arange(1, 101) / 10)), np.inf]
    samples = [[times[times < limit] for times in pairs.T] for limit in limits]
    samples.append([(times - times.mean()) ** 2 for times in pairs.T])
    tests = (
        stats.ttest_ind(a, b, equal_var=False) for a, b in samples if min(len(a), len(b)) >= 30
    )
    assert dudect.max_t(pairs) == pytest.approx(max(abs(test.statistic) for test in tests))


def test_a_gross_leak_cut_short_needs_only_a_few_more_measurements():
    result = audit(Machine(shift=1e6), seconds=1e-4)
    assert result.verdict == "inconclusive"
    assert result.to_json()["measurements_needed"] < 400


def test_lots_grow_though_each_waits_for_a_busy_machine():
    class Waiting(Sampler):
        waited = 0

        def sample(self, pairs):
            self.waited += 0.03
            return super().sample(pairs)

    sampler = Waiting(NOISY, seed=0)
    result = live.run(sampler, Settings(seconds=2), target="busy", clock=lambda: sampler.waited)
    assert result.measurements > 10_000
