"""G1 or G2: the subgroup of prime order of a curve y^2 = x^3 + b, with its endomorphisms."""

from collections.abc import Iterator
from functools import cached_property
from itertools import count
from math import gcd, isqrt

from .._sage import Element, EllipticCurve
from ..lattices import Lattice
from .families import Combination, Family, Shortcuts, evaluate, ring, x
from .tower import coefficients

_PHI = x**2 + x + 1  # the minimal polynomial of phi


def is_larger(y: Element) -> bool:
    """Compare y with -y as integers, the highest coefficient first."""
    return coefficients(y)[::-1] > coefficients(-y)[::-1]


def lift(b: Element, X: Element, larger: bool = False) -> tuple[Element, Element]:
    """Return the point of y^2 = x^3 + b with this x. Raises ValueError if there is none."""
    if not (X**3 + b).is_square():
        raise ValueError("the point is not on the curve")
    Y = (X**3 + b).sqrt()
    return X, Y if is_larger(Y) == larger else -Y


def points(E: Element) -> Iterator[Element]:
    """Yield the points with x = 1, 2, ..., where there is one, each with its smaller y."""
    b = E.a6()
    return (E(lift(b, b.parent()(n))) for n in count(1) if (n**3 + b).is_square())


def has_size(b: Element, size: int, order: int) -> bool:
    """Say whether y^2 = x^3 + b is the one of its six twists with `size` points."""
    multiples = (size // order * P for P in points(EllipticCurve([0, b])))
    return bool((order * next(P for P in multiples if not P.is_zero())).is_zero())


class Group:
    """G1 or G2. Its points are those of the Sage curve `E`, and may lie outside the subgroup."""

    def __init__(self, family: Family, seed: int, shortcuts: Shortcuts, b: Element, size: int):
        self.family, self.seed, self.shortcuts = family, seed, shortcuts
        self.b, self.field, self.E = b, b.parent(), EllipticCurve([0, b])
        self.p, self.order = self.at_seed(family.p), self.at_seed(family.order)
        self.cofactor = size // self.order
        assert self.cofactor % self.order
        self.identity = self.E(0)
        self.generator = next(G for P in points(self.E) if (G := self.cofactor * P))
        self.glv = Lattice.plane(self.order, self.at_seed(family.cube_root))

    def at_seed(self, polynomial: Element) -> int:
        return evaluate(polynomial, self.seed)

    def contains(self, P: Element) -> bool:
        return bool((self.order * P).is_zero())

    @cached_property
    def omega(self) -> Element:
        """The cube root of 1 with which phi has the family's eigenvalue."""
        omega = (self.glv.eigenvalue * self.generator)[0] / self.generator[0]
        assert omega**2 + omega + 1 == 0
        return omega

    def phi(self, P: Element) -> Element:
        return self.E(self.omega * P[0], P[1]) if P else P

    def sigma(self, P: Element) -> Element:
        """The endomorphism of which a `Combination` is a polynomial."""
        return self.phi(P)

    @property
    def sigma_in_phi(self) -> Element:
        return x

    def in_phi(self, trace: int, degree: int, eigenvalue: int) -> Element:
        """Return this endomorphism as a + b*x, where x stands for phi. Each has such a form."""
        root = isqrt((4 * degree - trace**2) // 3)
        conjugates = ([(trace + b) // 2, b] for b in (root, -root))
        (vector,) = (v for v in conjugates if self.glv.scalar(v) == eigenvalue % self.order)
        return ring(vector)

    def endomorphism(self, combination: Combination) -> Element:
        terms = enumerate(map(self.at_seed, combination.terms))
        return ring(sum(term * self.sigma_in_phi**i for i, term in terms)) % _PHI

    @property
    def lattice(self) -> Lattice:
        return self.glv

    def apply(self, combination: Combination, P: Element) -> Element:
        total = self.identity
        for term in reversed(combination.terms):
            total = self.sigma(total) + self.at_seed(term) * P
        return total

    @cached_property
    def subgroup_test(self) -> Combination:
        """An endomorphism whose kernel, among the points of E, is exactly the subgroup.

        The order of a point in the kernel divides the endomorphism's degree, so it is enough that
        the degree be prime to the cofactor.
        """
        for test in self.shortcuts.tests:
            degree = int(_PHI.resultant(self.endomorphism(test)))
            assert not test.terms or not self.apply(test, self.generator)
            if gcd(degree, self.cofactor) == 1:
                return test
        raise ValueError("none of the family's subgroup tests is sound for this seed")

    @cached_property
    def clearing(self) -> Combination:
        """An endomorphism onto the subgroup. By convention, a plain multiplier is positive.

        The points of E are the kernel of Frobenius minus 1. So the order times the endomorphism
        kills them all exactly if that divides it.
        """
        clearing = self.shortcuts.clearing
        if len(clearing.terms) == 1 and self.at_seed(clearing.terms[0]) < 0:
            clearing = Combination([-clearing.terms[0]])
        q = int(self.field.order())
        frobenius = self.in_phi(q + 1 - self.cofactor * self.order, q, eigenvalue=1)
        quotient = self.order * self.endomorphism(clearing) * (frobenius - 1).inverse_mod(_PHI)
        assert (quotient % _PHI).denominator() == 1
        assert self.apply(clearing, self.generator)
        return clearing

    def clear_cofactor(self, P: Element) -> Element:
        return self.apply(self.clearing, P)


class QuadraticGroup(Group):
    """G2 over Fp2. It also has psi: untwist, apply Frobenius, and twist again."""

    psi_factors: tuple[Element, Element]

    def psi(self, P: Element) -> Element:
        cx, cy = self.psi_factors
        return self.E(cx * P[0].frobenius(), cy * P[1].frobenius()) if P else P

    def sigma(self, P: Element) -> Element:
        return self.psi(P)

    @property
    def sigma_in_phi(self) -> Element:
        return self.in_phi(self.at_seed(self.family.trace), self.p, eigenvalue=self.p)

    @cached_property
    def lattice(self) -> Lattice:
        assert self.psi(self.generator) == self.p % self.order * self.generator
        basis = [[self.at_seed(v) for v in row] for row in self.family.psi_basis]
        return Lattice(self.order, self.p % self.order, basis)
