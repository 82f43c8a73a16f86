"""Polynomials in a curve's seed and an endomorphism, as steps for pairing_groups/subgroup.h."""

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


class Step(NamedTuple):
    starts_anew: bool
    term: int
    """One more than the power of the endomorphism; past those, the sum that was put aside."""
    doublings: int


def steps(polynomial: Sequence[Sequence[int]], seed: int, dimension: int) -> Iterator[Step]:
    """Horner's rule in the seed. polynomial[i][j] multiplies seed^j and the i-th power."""
    stages = reversed(list(zip_longest(*polynomial, fillvalue=0)))
    for number, stage in enumerate(stages):
        factors = dict(enumerate(stage, 1)) | ({dimension + 1: seed} if number else {})
        terms = sorted(
            ((position, sign * term) for term, n in factors.items() for position, sign in _bits(n)),
            reverse=True,
        )
        for i, ((position, term), (following, _)) in enumerate(pairwise([*terms, (0, 0)])):
            yield Step(i == 0, term, position - following)


def source(name: str, chain: Iterator[Step]) -> str:
    rows = (f"    {{{step.starts_anew:d}, {step.term}, {step.doublings}}}," for step in chain)
    return "\n".join([f"static const chain_step {name}[] = {{", *rows, "};"])


def _bits(n: int) -> list[tuple[int, int]]:
    """The positions and signs of n's bits: in binary, or in non-adjacent form if that pays."""
    size, sign = abs(n), -1 if n < 0 else 1
    positions = range(size.bit_length() + 1)
    binary = [(i, sign) for i in positions if size >> i & 1]
    digits = ((i, (3 * size >> i + 1 & 1) - (size >> i + 1 & 1)) for i in positions)
    sparse = [(i, sign * digit) for i, digit in digits if digit]
    return min(binary, sparse, key=_cost)


def _cost(bits: list[tuple[int, int]]) -> int:
    return _ADDITION_IN_DOUBLINGS * len(bits) + max((i for i, _ in bits), default=0)
