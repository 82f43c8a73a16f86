"""A pairing-friendly curve, derived from its family and seed."""

import re
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, count
from math import isqrt

from .._sage import ZZ, Element, EllipticCurve, unproved
from ..hash_to_curve import Suite
from .families import Family, evaluate
from .groups import Group, QuadraticGroup, has_size, lift
from .hashing import Isogenous, suite
from .tower import Coefficients, Tower, from_coefficients


@dataclass(frozen=True)
class Conventions:
    """A group's published choices, where they differ from what the model would derive."""

    generator_x: Coefficients | None = None  # else the cofactor times the first point
    larger_y: bool = False
    isogenous: Isogenous | None = None  # else hashing uses the Shallue-van de Woestijne map


@dataclass(frozen=True)
class Curve:
    """A pairing curve. Raises ValueError if the seed does not give one."""

    name: str
    identifier: str  # in C, and in the names of files
    family: Family
    seed: int
    g1_conventions: Conventions = Conventions()
    g2_conventions: Conventions = Conventions()
    xi: tuple[int, int] | None = None

    def __post_init__(self) -> None:
        for name, value in (("p", self.p), ("the order", self.order)):
            if not ZZ(value).is_pseudoprime():
                raise ValueError(f"{name} is not a prime for the seed {self.seed:#x}")
        if -self.p.bit_length() % 8 < 2:
            raise ValueError(f"p has {self.p.bit_length()} bits: an encoding needs two spare ones")
        if self.family.embedding_degree == 12 and self.p >= 2**640:
            raise ValueError(f"p has {self.p.bit_length()} bits: the library has room for 640")
        if not re.fullmatch("[a-z][a-z0-9_]*", self.identifier):
            raise ValueError(f"the identifier {self.identifier!r} is not a lower-case C name")

    @cached_property
    def p(self) -> int:
        return evaluate(self.family.p, self.seed)

    @cached_property
    def order(self) -> int:
        return evaluate(self.family.order, self.seed)

    @cached_property
    def trace(self) -> int:
        return evaluate(self.family.trace, self.seed)

    @cached_property
    def tower(self) -> Tower:
        return Tower(self.p, self.family.embedding_degree, self.xi)

    @cached_property
    @unproved()
    def G1(self) -> Group:
        """The group over Fp. Its b is the first of 1, -1, 2, 3, ... that gives the right trace."""
        size = self.p + 1 - self.trace
        small = map(self.tower.Fp, chain((1, -1), count(2)))
        b = next(b for b in small if has_size(b, size, self.order))
        return _adopt(Group(self.family, self.seed, self.family.g1, b, size), self.g1_conventions)

    @cached_property
    def twist_size(self) -> int:
        """The number of points on G2's twist.

        With 4q = t^2 + 3f^2 over Fq, the two sextic twists have the traces (t +- 3f)/2.
        """
        q, t = self.p, self.trace
        if self.tower.k == 12:
            q, t = q**2, t**2 - 2 * q
        f = isqrt((4 * q - t**2) // 3)
        (size,) = (n for s in (f, -f) if (n := q + 1 - (t + 3 * s) // 2) % self.order == 0)
        return size

    @cached_property
    @unproved()
    def twist(self) -> str:
        """M if G2 lies on the twist that multiplies b by xi, D if on the one that divides it."""
        return "M" if has_size(self.G1.b * self.tower.xi, self.twist_size, self.order) else "D"

    @cached_property
    @unproved()
    def G2(self) -> Group:
        sign = 1 if self.twist == "D" else -1
        b = self.G1.b / self.tower.xi**sign
        kind = Group if self.tower.k == 6 else QuadraticGroup
        group = kind(self.family, self.seed, self.family.g2, b, self.twist_size)
        if isinstance(group, QuadraticGroup):
            cx, cy = (self.tower.frobenius(1, j) ** sign for j in (2, 3))
            group.psi_factors = cx, cy
        return _adopt(group, self.g2_conventions)

    @property
    def groups(self) -> dict[str, Group]:
        return {"G1": self.G1, "G2": self.G2}

    @cached_property
    @unproved()
    def suites(self) -> dict[str, Suite]:
        """How to hash to each of the `groups`."""
        return {
            "G1": suite(self.G1, self.g1_conventions.isogenous),
            "G2": suite(self.G2, self.g2_conventions.isogenous),
        }

    @cached_property
    @unproved()
    def E(self) -> Element:
        """The curve over Fp^k, where both groups meet."""
        return EllipticCurve([0, self.tower.embed(self.G1.b)])

    def embed(self, P: Element) -> Element:
        """Take a point of G1 to `E`."""
        return self.E([self.tower.embed(c) for c in P])

    def untwist(self, Q: Element) -> Element:
        """Take a point of G2 to `E`."""
        w = self.tower.w if self.twist == "D" else 1 / self.tower.w
        X, Y, Z = (self.tower.embed(c) for c in Q)
        return self.E(X * w**2, Y * w**3, Z)


def _adopt(group: Group, conventions: Conventions) -> Group:
    if conventions.generator_x is not None:
        X = from_coefficients(group.field, conventions.generator_x)
        group.generator = group.E(lift(group.b, X, conventions.larger_y))
    assert group.contains(group.generator)
    return group
