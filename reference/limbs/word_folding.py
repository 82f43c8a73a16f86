"""Word folding, after Solinas, for a prime that is a small polynomial in t = 2^32."""

from .._sage import ZZ, Element, PolynomialRing
from .saturated import schoolbook
from .strategy import Limbs, Strategy

PIECE = 32
Zt = PolynomialRing(ZZ, "t")


class WordFolding(Strategy):
    """For P-256, p = f(2^32) with f = t^8 - t^7 + t^6 + t^3 - 1. Every element is below p.

    A product is a polynomial in t whose coefficients are its 32-bit pieces. Its remainder by f has
    the same value modulo p, and takes only additions and subtractions of those pieces.
    """

    def __init__(self, p: int, *, word: int) -> None:
        count, odd_bits = divmod(int(p).bit_length(), word)
        self.f = Zt(ZZ(p).balanced_digits(2**PIECE))
        if odd_bits or not self.f.is_monic() or max(map(abs, self.f)) > 2:
            raise ValueError("the prime must fill its words, and be a small polynomial in 2^32")
        super().__init__(p, [word] * count, word)
        self.tight = self.loose = [2**word - 1] * count

        # Row i says where piece degree + i goes. These are the tables of FIPS 186.
        degree = self.f.degree()
        self.rows = [(Zt.gen() ** (degree + i) % self.f).padded_list(degree) for i in range(degree)]
        # The folded sum overflows 2^k by a quotient that is at most this, either way.
        self.overflow = 1 + max(sum(map(abs, column)) for column in zip(*self.rows, strict=True))
        if self.overflow * self.c >= self.p:
            raise ValueError("one correction does not bring a folded product near p")

    def is_tight(self, limbs: Limbs) -> bool:
        return super().is_tight(limbs) and self.integer(limbs) < self.p

    def is_loose(self, limbs: Limbs) -> bool:
        return self.is_tight(limbs)

    def bias(self) -> list[int]:
        return self.split(self.p)

    def fold(self, pieces: Limbs) -> list[Element]:
        """Return the low pieces, with each high one added or subtracted as its row says."""
        columns = list(pieces[: len(self.rows)])
        for piece, row in zip(pieces[len(self.rows) :], self.rows, strict=True):
            columns = [x + piece * times for x, times in zip(columns, row, strict=True)]
        return columns

    def product(self, a: Limbs, b: Limbs) -> list[Element]:
        each = self.word // PIECE
        words = schoolbook(a, b, 2**self.word)
        columns = self.fold(
            [(x >> (PIECE * i)) & (2**PIECE - 1) for x in words for i in range(each)]
        )
        return [Zt(columns[i : i + each])(2**PIECE) for i in range(0, len(columns), each)]

    def carry(self, columns: Limbs) -> list[int]:
        limbs = self.ripple(columns)
        assert abs(limbs[-1] >> self.word) <= self.overflow
        limbs = self.ripple(self.wrap(limbs))
        # A negative quotient may leave too little, and any other too much.
        excess = self.integer(limbs) // self.p
        assert excess in (-1, 0, 1)
        return self.ripple([x - excess * m for x, m in zip(limbs, self.bias(), strict=True)])
