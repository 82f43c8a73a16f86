"""Helpers for the unsaturated strategies, whose limbs have spare bits."""

from collections.abc import Iterable
from fractions import Fraction

from ..ir.builder import Builder, OutOfBounds
from ..ir.program import Bounds, weighted_sum
from .field import Element, Field


def bias(field: Field, subtrahend: Bounds) -> list[int]:
    """Return limbs of a multiple of p, each at least as large as the limb to be subtracted."""
    floor = [limb.high for limb in subtrahend.limbs]
    gap = field.digits(-weighted_sum(floor, field.offsets) % field.prime)
    candidates = [[least + extra for least, extra in zip(floor, gap, strict=True)]]
    digits = field.digits(field.prime)
    if all(digits):
        times = max(-(-least // digit) for least, digit in zip(floor, digits, strict=True))
        candidates.append([times * digit for digit in digits])
    units = [limb.high for limb in field.tight.limbs]
    return min(candidates, key=lambda limbs: max(map(Fraction, limbs, units)))


def largest_loose(field: Field, candidates: Iterable[Bounds]) -> Bounds:
    """Return the first of these bounds within which elements can be multiplied."""
    failure = OutOfBounds("a limb overflows a word")
    for bounds in candidates:
        b = Builder(field.word)
        if all(map(b.fits, bounds.limbs)):
            x, y = (Element([b.input(limb) for limb in bounds.limbs], bounds) for _ in range(2))
            try:
                field.mul(b, x, y)
                field.sqr(b, x)
            except OutOfBounds as reason:
                failure = reason
            else:
                return bounds
    raise failure
