"""Saturated limbs folded at bit k itself, for a prime 2^k - c that leaves its top word room."""

from .saturated import schoolbook
from .strategy import Limbs, Strategy


class BitFolding(Strategy):
    """For 2^130 - 5: three 64-bit words. A tight element is below 2p, and a loose one below 4p.

    Folding at the end of the top word would take a factor of 5 * 2^62, which is no word. So a
    product is cut at bit k, by shifts across its words, and the upper part comes back times c.
    """

    def __init__(self, p: int, *, word: int) -> None:
        full, top = divmod(int(p).bit_length() - 1, word)
        super().__init__(p, [word] * full + [top + 1], word)
        if self.widths[-1] + 2 > word:
            raise ValueError("the top word needs two bits to spare")
        # One fold takes a product below (16c + 1) * 2^k, and a second below 2^k + 16c^2 + c.
        if self.c >= 2**word or 16 * self.c**2 + 3 * self.c > 2**self.k:
            raise ValueError(f"folding by {self.c} is too much for {self.k} bits")
        self.tight, self.loose = (
            [2**word - 1] * full + [(n * self.p - 1) >> self.offsets[-1]] for n in (2, 4)
        )

    def is_tight(self, limbs: Limbs) -> bool:
        return super().is_tight(limbs) and self.integer(limbs) < 2 * self.p

    def is_loose(self, limbs: Limbs) -> bool:
        return super().is_loose(limbs) and self.integer(limbs) < 4 * self.p

    def bias(self) -> list[int]:
        return self.split(2 * self.p)

    def product(self, a: Limbs, b: Limbs) -> list[int]:
        n, radix, cut = self.count, 2**self.word, self.widths[-1]
        wide = schoolbook(a, b, radix)
        low = [*wide[: n - 1], wide[n - 1] % 2**cut]
        high = [((wide[i] + wide[i + 1] * radix) >> cut) % radix for i in range(n - 1, 2 * n - 1)]
        # With just two or three bits to spare, the upper part is longer than an element.
        high[-1] += (wide[-1] >> cut) * radix
        assert self.integer(high) < 16 * 2**self.k
        return [x + self.c * y for x, y in zip(low, high, strict=True)]

    def carry(self, columns: Limbs) -> list[int]:
        return self.ripple(self.wrap(self.ripple(columns)))
