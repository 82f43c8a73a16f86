"""Pre-shifted unsaturated limbs, for processors with no carry flag and no double-word shift."""

from .strategy import Limbs
from .unsaturated import Unsaturated


class Preshifted(Unsaturated):
    """For 2^255 - 19: five limbs of 51 bits, shifted left by 6 and by 7 before they multiply.

    The shifts add up to word - width. The high word of each product is then its part above
    2^width, and the low word holds the rest, so the two are summed apart in single words.
    """

    def halves(self, x: int, y: int) -> tuple[int, int]:
        """Return x * y modulo 2^width, and x * y divided by it."""
        shift = self.word - self.widths[0]
        left, right = x << (shift // 2), y << (shift - shift // 2)
        assert max(left, right) < 2**self.word
        high, low = divmod(left * right, 2**self.word)
        return low >> shift, high

    def product(self, a: Limbs, b: Limbs) -> list[int]:
        n = self.count
        wide = [0] * (2 * n)
        for i in range(n):
            for j in range(n):
                low, high = self.halves(a[i], b[j])
                wide[i + j] += low
                wide[i + j + 1] += high
        # The factor c comes last: a shifted limb has no room for it.
        columns = [wide[i] + self.c * wide[i + n] for i in range(n)]
        assert max(columns) < 2**self.word
        return columns

    def carry(self, columns: Limbs) -> list[int]:
        """The columns are single words, so every carry is small and all can move at once."""
        assert all(0 <= column < 2**self.word for column in columns)
        carries, limbs = zip(*(divmod(x, 2 ** self.widths[0]) for x in columns), strict=True)
        incoming = [self.c * carries[-1], *carries[:-1]]
        return [int(limb + carry) for limb, carry in zip(limbs, incoming, strict=True)]

    def _check_worst_case(self) -> None:
        n, width, limb = self.count, self.widths[0], self.loose[0]
        if len(set(self.widths)) > 1:
            raise ValueError("pre-shifting needs limbs of one width")
        if limb << ((self.word - width + 1) // 2) >= 2**self.word:
            raise ValueError("a shifted loose limb overflows a word")
        # Low halves do not grow with the operands, so each is bounded by itself.
        low, high = 2**width - 1, limb**2 >> width
        terms = [max(0, n - abs(i - n + 1)) for i in range(2 * n)]
        wide = [low * terms[i] + high * terms[i - 1] for i in range(2 * n)]
        column = max(wide[i] + self.c * wide[i + n] for i in range(n))
        if column >= 2**self.word:
            raise ValueError("a column of a product overflows a word")
        if low + self.c * (column >> width) > self.tight[0]:
            raise ValueError("one round of carries does not make a product tight")
