"""Montgomery's method, for any odd prime: divide by a power of two instead of reducing.

An element x is held as x * R mod p, where R = radix^count. The product of two carries R twice.
Adding the multiple q * p that clears its low half makes it divisible by R, and leaves less than 2p.
"""

from .._sage import ZZ, Element
from .strategy import Limbs, Strategy


class Montgomery(Strategy):
    """For P-256: four 64-bit words, by operand scanning. A tight element is below p.

    With two spare bits at the top, a loose one may reach 2p: (2p * 2p + R * p) / R is within 2p.
    """

    def __init__(self, p: int, *, word: int) -> None:
        self._lay_out(p, word, width=word, count=-(-int(p).bit_length() // word))
        self.limit = self.p
        self.loose_limit = 2 * self.p if 4 * self.p < self.R else self.p
        self.tight, self.loose = self._digits_below(self.p), self._digits_below(self.loose_limit)

    def _lay_out(self, p: int, word: int, *, width: int, count: int) -> None:
        top = int(p).bit_length() - width * (count - 1)
        if not 0 < top <= width:
            raise ValueError(f"{count} limbs of {width} bits do not suit this prime")
        super().__init__(p, [width] * (count - 1) + [top], word)
        self.radix, self.R = 2**width, 2 ** (width * count)
        self.modulus = self.split(self.p)
        self.factor = int(ZZ(-p).inverse_mod(self.radix))  # q = factor * t clears a limb t

    def _digits_below(self, limit: int) -> list[int]:
        return [self.radix - 1] * (self.count - 1) + [(limit - 1) >> self.offsets[-1]]

    def value(self, limbs: Limbs) -> Element:
        return self.field(self.integer(limbs)) / self.R

    def encode(self, x: Element) -> list[int]:
        return self.split(int(self.field(x) * self.R))

    def is_tight(self, limbs: Limbs) -> bool:
        return super().is_tight(limbs) and self.integer(limbs) < self.limit

    def is_loose(self, limbs: Limbs) -> bool:
        return super().is_loose(limbs) and self.integer(limbs) < self.loose_limit

    def bias(self) -> list[int]:
        return self.split(self.limit)

    def product(self, a: Limbs, b: Limbs) -> list[int]:
        """A row of products, then one limb of the division, in turn."""
        total = [0] * (self.count + 2)
        for limb in a:
            self._add_row(total, limb, b)
            self._add_row(total, total[0] * self.factor % self.radix, self.modulus)
            assert total[0] == 0
            total = [*total[1:], 0]
            # The sum stays below b + p. Where p has no spare bit, that needs one bit of a
            # further word: the top carry, which is easily lost.
            assert total[-2] <= (2 * self.p > self.R)
        *lower, top, carry, _ = total
        return [*lower, top + carry * self.radix]

    def carry(self, columns: Limbs) -> list[int]:
        """Sums, differences and products are all below twice the limit: subtract at most once."""
        limbs = self.ripple(columns)
        assert 0 <= self.integer(limbs) < 2 * self.limit
        smaller = self.ripple([x - m for x, m in zip(limbs, self.split(self.limit), strict=True)])
        return limbs if smaller[-1] < 0 else smaller

    def canonical(self, a: Limbs) -> list[int]:
        """Multiply by the plain integer 1. That leaves at most p, and p only for zero."""
        assert self.is_tight(a)
        limbs = self.product(a, self.split(1))
        assert self.integer(limbs) <= self.p
        limbs = self.split(0) if limbs == self.modulus else limbs
        assert self.integer(limbs) == int(self.value(a))
        return limbs

    def _add_row(self, total: list[int], factor: int, limbs: Limbs) -> None:
        carry = 0
        for j, limb in enumerate([*limbs, 0, 0]):
            carry, total[j] = divmod(total[j] + factor * limb + carry, self.radix)
            assert carry < self.radix
        assert carry == 0


class UnsaturatedMontgomery(Montgomery):
    """For P-256: five limbs of 53 bits, by product scanning.

    A column is summed in one double word, so no carry flag is needed. R exceeds 4p, so elements
    may stay below 2p and a product needs no final subtraction: (2p * 2p + R * p) / R < 2p.
    A loose element has limbs up to `headroom` times the radix, and a square of at most R * p.
    """

    def __init__(self, p: int, *, count: int, width: int, word: int, headroom: int) -> None:
        self._lay_out(p, word, width=width, count=count)
        if 4 * self.p > self.R:
            raise ValueError("R must have two bits more than p")
        self.limit = 2 * self.p
        self.loose_limit = int(ZZ(self.R * self.p).isqrt()) + 1
        self.tight = self._digits_below(self.limit)
        self.loose = [headroom * self.radix] * (count - 1) + [self.loose_limit >> self.offsets[-1]]
        # A column has at most `count` products of each kind, and a carry smaller than any one.
        if count * (max(self.loose) ** 2 + 2 * self.radix**2) >= 2 ** (2 * word):
            raise ValueError("a column of a product overflows two words")

    def product(self, a: Limbs, b: Limbs) -> list[int]:
        n, limbs, column = self.count, [], 0
        q: list[int] = []
        for k in range(2 * n - 1):
            terms = range(max(0, k - n + 1), min(k + 1, n))
            column += sum(a[i] * b[k - i] for i in terms)
            column += sum(q[i] * self.modulus[k - i] for i in terms if i < k)
            if k < n:
                q.append(column * self.factor % self.radix)
                column += q[k] * self.modulus[0]
            assert column < 2 ** (2 * self.word)
            column, digit = divmod(column, self.radix)
            limbs.append(digit)
        assert not any(limbs[:n])
        result = [*limbs[n:], column]
        assert self.integer(result) < self.limit
        return result

    def carry(self, columns: Limbs) -> list[int]:
        """Estimate the quotient by p from the top limb alone. It is at most one too small."""
        limbs = self.ripple(columns)
        quotient = limbs[-1] // (self.modulus[-1] + 1)
        assert 0 <= quotient < self.modulus[-1]
        return self.ripple([x - quotient * m for x, m in zip(limbs, self.modulus, strict=True)])
