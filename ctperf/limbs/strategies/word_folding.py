"""Saturated limbs for generalised Mersenne primes, after Solinas: no products in the reduction.

Such a prime is a polynomial with tiny coefficients in t = 2^32 or 2^64. Reducing modulo that
polynomial tells how often each high piece of a product is added to or subtracted from each low one.
"""

from collections.abc import Sequence
from typing import Any

from ..ir.builder import Builder, OutOfBounds, Term, range_of, split
from ..ir.program import to_limbs, weighted_sum
from . import multiword
from .field import Element
from .saturated import Reduced

_LARGEST_COEFFICIENT = 1 << 10


class WordFolding(Reduced):
    strategy = "word folding"

    def __init__(self, prime: int, word: int = 64, scanning: str = "operand") -> None:
        super().__init__(prime, word, scanning)
        self.piece, self.wrap = _polynomial(prime, word)
        self.keep_below(prime)

    @classmethod
    def choices(cls, prime: int, word: int) -> dict[str, dict[str, Any]]:
        _polynomial(prime, word)
        return super().choices(prime, word)

    def mul(self, b: Builder, x: Element, y: Element) -> Sequence[Term]:
        words = self.product(b, x.limbs, y.limbs)
        words = multiword.trim(b, words, x.bounds.value.high * y.bounds.value.high)
        offsets = range(0, len(words) * self.word, self.word)
        return self._fold(b, multiword.regroup(words, offsets, range(0, 2 * self.bits, self.piece)))

    def _fold(self, b: Builder, pieces: Sequence[Term]) -> Sequence[Term]:
        """Fold the high pieces, then what that leaves above bit n, and carry once."""
        degree, offsets = len(self.wrap), range(0, self.bits, self.piece)
        rows = [self.wrap]  # t^(degree + i), reduced
        while len(rows) < degree:
            *lower, top = 0, *rows[-1]
            rows.append([entry + top * own for entry, own in zip(lower, self.wrap, strict=True)])
        terms = [
            list(zip(pieces[degree:], column, strict=True)) for column in zip(*rows, strict=True)
        ]

        # A multiple of p keeps every column positive, through the second fold too.
        debts = [sum(-range_of(x).high * k for x, k in column if k < 0) for column in terms]
        floor = [
            debt + (own < 0 and 1 << self.piece) for debt, own in zip(debts, self.wrap, strict=True)
        ]
        gap = to_limbs(-weighted_sum(floor, offsets) % self.prime, offsets) if any(floor) else floor
        columns = [_combine(pieces[j] + (floor[j] + gap[j]), terms[j]) for j in range(degree)]
        columns[-1], spill = split(columns[-1], self.piece)
        columns = [_combine(x, [(spill, k)]) for x, k in zip(columns, self.wrap, strict=True)]

        limit = weighted_sum([range_of(column).high for column in columns], offsets)
        digits: list[Term] = []
        carry: Term = 0
        for column in columns:
            digit, carry = split(column + carry, self.piece)
            digits.append(digit)
        wanted = range(0, limit.bit_length(), self.word)
        words = multiword.regroup([*digits, carry], [*offsets, self.bits], wanted)
        return self.below_modulus(b, words, limit)


def _combine(total: Term, terms: Sequence[tuple[Term, int]]) -> Term:
    """Add the multiples of these terms, the positive ones first."""
    for term, multiple in sorted(terms, key=lambda pair: pair[1] < 0):
        total = total + term * multiple if multiple >= 0 else total - term * -multiple
    return total


def _polynomial(prime: int, word: int) -> tuple[int, list[int]]:
    """The bits of the widest piece t that works, and 2^n mod p as coefficients of powers of t."""
    bits = prime.bit_length()
    if bits % 32 or bits == 32:
        raise OutOfBounds(f"{bits} bits are not two or more pieces of 32 bits")
    for piece in (word, 32):
        offsets, half = range(0, bits, piece), 1 << (piece - 1)
        centred = (1 << bits) - prime + sum(half << offset for offset in offsets)
        wrap = [digit - half for digit in to_limbs(centred, offsets)]
        if bits % piece == 0 and bits > piece and max(map(abs, wrap)) < _LARGEST_COEFFICIENT:
            return piece, wrap
    raise OutOfBounds("the prime is not a polynomial in 2^32 with small coefficients")
