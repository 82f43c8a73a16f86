"""Saturated limbs for p = 2^n - c, where the top limb has bits to spare, as in 2^521 - 1.

A product is cut at bit n itself, by double-word shifts, and the high part comes back times c. The
spare bits go to laziness: a tight element is below 2p, and a sum of two can be multiplied as it is.
"""

from collections.abc import Sequence
from typing import Any

from ..ir.builder import Builder, OutOfBounds, Term
from . import multiword
from .field import Element
from .saturated import Reduced


class BitFolding(Reduced):
    strategy = "bit folding"

    def __init__(self, prime: int, word: int = 64, scanning: str = "operand") -> None:
        super().__init__(prime, word, scanning)
        self.c = _difference(prime, word)
        self.keep_below(2 * prime, lazy=True)

    @classmethod
    def choices(cls, prime: int, word: int) -> dict[str, dict[str, Any]]:
        _difference(prime, word)
        return super().choices(prime, word)

    def reduce(self, b: Builder, x: Element) -> Sequence[Term]:
        return self._fold(b, x.limbs, x.bounds.value.high)

    def mul(self, b: Builder, x: Element, y: Element) -> Sequence[Term]:
        limit = x.bounds.value.high * y.bounds.value.high
        return self._fold(b, self.product(b, x.limbs, y.limbs), limit)

    def mul_small(self, b: Builder, x: Element, factor: int) -> Sequence[Term]:
        return self._fold(b, self.row(b, [], factor, x.limbs), x.bounds.value.high * factor)

    def _fold(self, b: Builder, words: Sequence[Term], limit: int) -> Sequence[Term]:
        """Tight limbs of a value that is at most `limit`."""
        words = multiword.trim(b, words, limit)
        while limit >= self.modulus:
            low, high = multiword.cut(b, words, self.bits, limit)
            limit = (1 << self.bits) - 1 + self.c * (limit >> self.bits)
            words = self.row(b, low, self.c, high, multiword.words_for(b, limit))
        return words


def _difference(prime: int, word: int) -> int:
    bits = prime.bit_length()
    c = (1 << bits) - prime
    if c >> min(word, bits // 2 - 3):
        raise OutOfBounds(f"p = 2^{bits} - c for a c of {c.bit_length()} bits, too long to fold")
    if -bits % word < 2:
        raise OutOfBounds("the top limb has fewer than two bits to spare")
    return c
