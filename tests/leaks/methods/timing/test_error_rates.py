"""At alpha 0.05, with early stopping, each kind of error stays within the binomial bound."""

from dataclasses import replace
from functools import cache

import numpy as np
import pytest
from scipy import stats

from support.timings import Machine, audit

ALPHA = 0.05
MACHINES = (
    Machine(drift=True),
    Machine(heavy_tails=True),
    Machine(timer_step=10),
    Machine(drift=True, heavy_tails=True, timer_step=25),
)
RUNS = [100, pytest.param(2000, marks=pytest.mark.deep)]


def allowed(runs):
    return stats.binom.ppf(0.95, runs, ALPHA)


@cache
def differences(machine):
    times = machine.times(np.random.default_rng(1), 0, 1_000_000)
    return np.unique((times[:, 0] - times[:, 1]).round(2), return_counts=True)


def true_effect(machine, result):
    values, counts = differences(machine)
    clip = result.timing.last.effect.clip
    return np.average(values.clip(-clip, clip), weights=counts)


@pytest.mark.parametrize("runs", RUNS)
def test_identical_classes(runs):
    leaks = missed = cleans = 0
    for seed in range(runs):
        result = audit(MACHINES[seed % 4], seed, alpha=ALPHA, seconds=0.1, patience=0)
        leaks += result.verdict == "leak"
        cleans += result.verdict == "clean"
        missed += any(abs(look.effect.value) > look.effect.radius for look in result.timing.looks)
    print(f"of {runs}: {leaks} false leaks, {missed} missed intervals, {cleans} clean")
    assert leaks <= allowed(runs)
    assert missed <= allowed(runs)


@pytest.mark.parametrize("runs", RUNS)
def test_an_effect_just_over_the_tolerance(runs):
    cleans = missed = 0
    for seed in range(runs):
        machine = replace(MACHINES[seed % 4], shift=3.6)
        result = audit(machine, seed, alpha=ALPHA, seconds=0.1, patience=0, tolerance_ns=3)
        truth = true_effect(machine, result)
        assert truth > 3
        cleans += result.verdict == "clean"
        missed += not result.interval_ns[0] <= truth <= result.interval_ns[1]
    print(f"of {runs}: {cleans} false cleans, {missed} missed intervals")
    assert cleans <= allowed(runs)
    assert missed <= allowed(runs)


@pytest.mark.parametrize("machine", MACHINES)
def test_the_same_settings_do_reach_clean(machine):
    result = audit(machine, alpha=ALPHA, seconds=0.1, patience=0, tolerance_ns=3)
    assert result.verdict == "clean"
    assert result.seconds < 0.1
