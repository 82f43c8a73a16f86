"""The field of a pairing's values, Fp^k = Fq[w]/(w^6 - xi), where Fq is Fp2 or Fp.

The library builds it in steps: u^2 = beta, v^3 = xi and w^2 = v for k = 12; u^3 = beta = xi and
w^2 = u for k = 6. Sage is quick only in a single extension of Fp, so that is what the model has,
with conversions to the tower's coefficients.
"""

from collections.abc import Sequence
from functools import cached_property
from itertools import count
from typing import TypeAlias

from .._sage import GF, Element, PolynomialRing, unproved

Coefficients: TypeAlias = int | Sequence[int]  # an element of Fp or of Fp2

# The powers of w in the order of the coefficients: 1, v, v^2, then w times each.
POWERS = (0, 2, 4, 1, 3, 5)


@unproved()
def coefficients(a: Element) -> list[int]:
    """Return the coordinates of a field element over Fp, constant term first."""
    if a.parent().is_prime_field():
        return [int(a)]
    return [int(c) for c in a.polynomial().padded_list(a.parent().degree())]


def from_coefficients(F: Element, value: Coefficients) -> Element:
    if isinstance(value, int):
        return F(value)
    return F(*value) if F.is_prime_field() else F(list(value))


class Tower:
    """The tower's field. beta is the first of -1, -2, ... that makes it one; xi of u, 1 + u, ..."""

    @unproved()
    def __init__(self, p: int, embedding_degree: int, xi: tuple[int, int] | None = None) -> None:
        self.p, self.k = p, embedding_degree
        self.Fp = self.Fq = GF(p)
        if self.k == 6:
            self.beta = next(n for n in count(-1, -1) if _has_no_root(self.Fp(n)))
            self.xi = self.Fp(self.beta)
        else:
            self.beta = next(n for n in count(-1, -1) if not self.Fp(n).is_square())
            self.Fq = GF((p, 2), "u", modulus=[-self.beta, 0, 1])
            first = next(a for n in count() if _has_no_root(a := n + self.Fq.gen()))
            self.xi = first if xi is None else from_coefficients(self.Fq, xi)
            if coefficients(self.xi)[1] != 1 or not _has_no_root(self.xi):
                raise ValueError(f"xi = {xi} is not some (n, 1) that is neither square nor cube")

    @cached_property
    @unproved()
    def Fk(self) -> Element:
        w = PolynomialRing(self.Fp, "w").gen()
        return GF((self.p, self.k), "w", modulus=self.xi.minpoly()(w**6))

    @cached_property
    def w(self) -> Element:
        return self.Fk.gen()

    def embed(self, a: Element) -> Element:
        """Take an element of Fp or Fq into Fp^k."""
        u = self.w**6 - coefficients(self.xi)[0]
        return sum(c * u**i for i, c in enumerate(coefficients(a)))

    def element(self, flat: Sequence[int]) -> Element:
        """Invert `flatten`."""
        if self.k == 6:
            return sum(c * self.w**j for c, j in zip(flat, POWERS, strict=True))
        pairs = (self.Fq(list(flat[i : i + 2])) for i in range(0, len(flat), 2))
        return sum(self.embed(c) * self.w**j for c, j in zip(pairs, POWERS, strict=True))

    def flatten(self, f: Element) -> list[int]:
        """Return the k coefficients of f in the tower, the innermost step changing fastest."""
        c = coefficients(f)
        if self.k == 6:
            return [c[j] for j in POWERS]
        return [n for j in POWERS for n in coefficients(c[j] + c[j + 6] * self.xi)]

    def frobenius(self, i: int, j: int) -> Element:
        """Return the element of Fq that the power p^i multiplies w^j by."""
        return self.xi ** (j * (self.p**i - 1) // 6 % (self.Fq.order() - 1))


def _has_no_root(a: Element) -> bool:
    """Say whether a is neither a square nor a cube, which makes w^6 - a irreducible."""
    units = a.parent().order() - 1
    return bool(a ** (units // 2) != 1 and a ** (units // 3) != 1)
