"""Inputs on which programs tend to fail. Not trusted: the interpreter confirms each failure."""

from collections.abc import Iterator
from itertools import product
from random import Random

from ...ir.interpreter import within_bounds
from ...ir.interval import Interval
from ...ir.program import Operand, Program, to_limbs, weighted_sum
from .generator import clamp
from .replay import Inputs


def corners(program: Program) -> Iterator[Inputs]:
    """Yield every combination of the smallest and the largest inputs, largest first."""
    return product(*(_extremes(operand) for operand in program.inputs))


def patterns(program: Program) -> Iterator[Inputs]:
    """Yield seeded inputs without end: extreme limbs, and values near multiples of the prime."""
    random = Random(0)
    while True:
        yield tuple(_pattern(operand, program.prime, random) for operand in program.inputs)


def _extremes(operand: Operand) -> list[tuple[int, ...]]:
    limbs = operand.bounds.limbs
    return [_fitted(operand, [r.high for r in limbs]), _fitted(operand, [r.low for r in limbs])]


def _pattern(operand: Operand, prime: int, random: Random) -> tuple[int, ...]:
    bounds = operand.bounds
    if random.random() < 0.3:
        multiple = prime * random.randint(0, bounds.value.high // prime + 1)
        power = 1 << random.choice([*operand.offsets, prime.bit_length()])
        centre = random.choice([multiple, multiple, power, multiple - power, bounds.value.high])
        value = centre + random.choice([-1, 1]) * random.getrandbits(random.choice([0, 1, 2, 6]))
        return _fitted(operand, list(to_limbs(value, operand.offsets)))
    uniform = random.choice([0, 0.2, 1])
    return _fitted(operand, [_limb(allowed, uniform, random) for allowed in bounds.limbs])


def _limb(allowed: Interval, uniform: float, random: Random) -> int:
    if random.random() < uniform:
        return random.randint(allowed.low, allowed.high)
    step = random.choice([0, 0, 0, 1, 2, 1 << random.randint(0, allowed.high.bit_length())])
    return random.choice([allowed.low + step, allowed.high - step, allowed.high - step])


def _fitted(operand: Operand, limbs: list[int]) -> tuple[int, ...]:
    """Return nearby limbs that are within the bounds, changing the top ones first."""
    bounds = operand.bounds
    limbs = [clamp(limb, allowed) for limb, allowed in zip(limbs, bounds.limbs, strict=True)]
    if within_bounds(operand, limbs):
        return tuple(limbs)
    rest = clamp(weighted_sum(limbs, operand.offsets), bounds.value)
    for i in reversed(range(len(limbs))):
        limbs[i] = clamp(rest >> operand.offsets[i], bounds.limbs[i])
        rest -= limbs[i] << operand.offsets[i]
    return tuple(limbs)
