"""Compiles subgroup tests and cofactor clearing into steps for pairing_groups/subgroup.h.

Both evaluate a polynomial in the curve's seed x and an endomorphism at a point. Horner's rule in x
turns that into a few multiplications by x, which is sparse. Each of them is a chain of steps that
add one term and then double: 5P is "add P, double twice; add P".
"""

from collections.abc import Iterator, Sequence
from itertools import pairwise, zip_longest
from typing import NamedTuple

DECLARATION = """\
/* Add a term to the sum, or put the sum aside and start anew from the term; then double. */
typedef struct {
    uint8_t starts_anew;
    int8_t term;
    uint16_t doublings;
} chain_step;"""

_ADDITION_IN_DOUBLINGS = 3


class ChainStep(NamedTuple):
    """Add a term to the running sum, or start a new sum from it, and then double."""

    starts_anew: bool
    term: int
    """One more than the power of the endomorphism; past those, the sum that was put aside."""
    doublings: int


def steps(polynomial: Sequence[Sequence[int]], seed: int, dimension: int) -> Iterator[ChainStep]:
    """Yield the steps for the sum of polynomial[i][j] * seed^j * endomorphism^i."""
    stages = reversed(list(zip_longest(*polynomial, fillvalue=0)))
    for number, stage in enumerate(stages):
        factors = dict(enumerate(stage, 1)) | ({dimension + 1: seed} if number else {})
        terms = sorted(
            ((position, sign * term) for term, n in factors.items() for position, sign in _bits(n)),
            reverse=True,
        )
        for i, ((position, term), (following, _)) in enumerate(pairwise([*terms, (0, 0)])):
            yield ChainStep(i == 0, term, position - following)


def source(name: str, chain: Iterator[ChainStep]) -> str:
    """Return the C array of a chain."""
    rows = (f"    {{{step.starts_anew:d}, {step.term}, {step.doublings}}}," for step in chain)
    return "\n".join([f"static const chain_step {name}[] = {{", *rows, "};"])


def _bits(n: int) -> list[tuple[int, int]]:
    """Return the position and sign of each nonzero digit: binary, or NAF if that is cheaper."""
    size, sign = abs(n), -1 if n < 0 else 1
    positions = range(size.bit_length() + 1)
    binary = [(i, sign) for i in positions if (size >> i) & 1]
    digits = ((i, (((3 * size) >> (i + 1)) & 1) - ((size >> (i + 1)) & 1)) for i in positions)
    sparse = [(i, sign * digit) for i, digit in digits if digit]
    return min(binary, sparse, key=_cost)


def _cost(bits: list[tuple[int, int]]) -> int:
    return _ADDITION_IN_DOUBLINGS * len(bits) + max((i for i, _ in bits), default=0)
