"""Seeded synthetic timings, audited by the real loop on a pretend clock."""

from dataclasses import dataclass

import numpy as np

from ctperf.leaks.methods.timing import live
from ctperf.leaks.settings import Settings

PAIR_SECONDS = 1e-5


@dataclass(frozen=True)
class Machine:
    """A call of about 500 ns. The leaks are in the fixed class, but for the slow inputs."""

    drift: bool = False
    heavy_tails: bool = False
    timer_step: float = 0
    shift: float = 0
    spread: float = 0
    delay: float = 0
    delay_rate: float = 0
    slow_input: float = 0  # what some random inputs cost, each time that they are run
    slow_input_rate: float = 0
    busy: float = 0  # the deviation of further noise, which half of the calls meet
    interrupts: float = 0  # the share of calls that lose 2 to 4 µs

    def times(self, rng, start, pairs):
        calls = np.arange(2 * start, 2 * (start + pairs)).reshape(pairs, 2)
        swapped = rng.random((pairs, 1)) < 0.5
        calls = np.where(swapped, calls[:, ::-1], calls)
        times = 500 + rng.exponential(4, calls.shape) + 3 * (calls % 2)  # the second is slower
        if self.drift:
            times += 60 * np.sin(calls / 700) + 40 * (calls // 3000 % 2)
        if self.heavy_tails:
            times += 2 * rng.pareto(0.8, calls.shape)  # which has no mean
        times[:, 0] += self.shift + self.spread * rng.choice([-1, 1], pairs)
        times[:, 0] += self.delay * (rng.random(pairs) < self.delay_rate)
        if self.busy:
            times += np.abs(rng.normal(0, self.busy, calls.shape)) * (rng.random(calls.shape) < 0.5)
        if self.interrupts:
            times += rng.uniform(2000, 4000, calls.shape) * (
                rng.random(calls.shape) < self.interrupts
            )
        if self.timer_step:
            times = np.floor(times / self.timer_step + rng.random(calls.shape)) * self.timer_step
        return times


class Sampler:
    """A random input is the time that it adds to a call."""

    notes = ()
    can_replay = True

    def __init__(self, machine, seed):
        self.machine, self.rng, self.taken = machine, np.random.default_rng(seed), 0

    def sample(self, pairs):
        self.inputs = np.zeros(pairs)
        if rate := self.machine.slow_input_rate:
            self.inputs += self.machine.slow_input * (self.rng.random(pairs) < rate)
        return self.replay(self.inputs)

    def random_inputs(self, rows):
        return self.inputs[rows].tolist()

    def replay(self, inputs):
        times = self.machine.times(self.rng, self.taken, len(inputs))
        self.taken += len(inputs)
        times[:, 1] += inputs
        return times

    def clock(self):
        return self.taken * PAIR_SECONDS


def audit(machine, seed=0, progress=None, **settings):
    sampler = Sampler(machine, seed)
    return live.run(
        sampler, Settings(**settings), target="synthetic", clock=sampler.clock, progress=progress
    )
