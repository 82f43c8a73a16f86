"""Curves with a cofactor, in Python integers: their points of every order, without Sage."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cache, cached_property
from itertools import count, product
from math import gcd, isqrt, prod
from typing import Any

from .._params import constants
from . import _curves
from ._curves import even_root, is_square

_SMALL = 2**14  # the bound on a "small" prime factor of a cofactor


class Shape:
    """A point is (x, y), or None at infinity. Over Fp2, each coordinate is a pair."""

    p: int
    order: int
    cofactor: int
    generator: Any
    identity: Any
    degree = 1
    bases: tuple[Any, ...] = ()  # of the lattices that split a scalar, each with its eigenvalue

    def lift(self, start: list[int], odd: bool) -> Any:
        """Return a point whose free coordinate is the first from `start` on that has one."""
        raise NotImplementedError

    def add(self, a: Any, b: Any) -> Any:
        raise NotImplementedError

    def times(self, k: int, point: Any) -> Any:
        total = self.identity
        for bit in f"{k:b}":
            total = self.add(total, total)
            total = self.add(total, point) if bit == "1" else total
        return total

    def clear(self, point: Any) -> Any:
        return self.times(self.cofactor, point)

    @cached_property
    def generators(self) -> list[Any]:
        return [self.generator, self.times(self.order - 1, self.generator)]

    @cached_property
    def torsion(self) -> list[Any]:
        """For each small prime factor of the cofactor, points whose order is a power of it."""
        primes = filter(self._is_factor, range(2, _SMALL))
        powers = {q: gcd(self.cofactor, q ** self.cofactor.bit_length()) for q in primes}
        found, smooth = [], prod(powers.values())
        for start in (3, 30) if powers else ():
            anywhere = self.lift([start] * self.degree, False)
            small = self.times(self.order * self.cofactor // smooth, anywhere)
            for prime, power in powers.items():
                point = self.times(smooth // power, small)
                found += [self.times(k, point) for k in range(1, min(power, 8))]
                while (point := self.times(prime, point)) != self.identity:
                    found.append(point)
        return [point for point in dict.fromkeys(found) if point]

    def _is_factor(self, n: int) -> bool:
        return self.cofactor % n == 0 and all(n % d for d in range(2, isqrt(n) + 1))

    @cached_property
    def corners(self) -> list[int]:
        """The scalars that split worst, half of each basis vector from 0, and the eigenvalues."""
        found = []
        for lattice in self.bases:
            powers = [lattice.eigenvalue**j for j in range(len(lattice.basis))]
            found += powers
            for signs in product((1, -1), repeat=len(powers)):
                rows = [[s * b for b in row] for s, row in zip(signs, lattice.basis, strict=True)]
                found.append(sum(sum(c) // 2 * e for *c, e in zip(*rows, powers, strict=True)))
        return [k % self.order for k in found]


class Edwards(Shape):
    identity = (0, 1)

    def __init__(self, p: int, a: int, d: int, order: int, cofactor: int, y: int) -> None:
        self.p, self.a, self.d, self.order, self.cofactor = p, a, d, order, cofactor
        self.generator = self.lift([y], False)
        if not is_square(a, p):  # the other points of order 2 are at infinity
            self.torsion = [(0, p - 1)]

    def lift(self, start: list[int], odd: bool) -> Any:
        p = self.p
        for y in (n % p for n in count(start[0])):
            above, below = 1 - y * y, (self.a - self.d * y * y) % p
            if below and is_square(above * below, p):
                x = even_root(above * pow(below, -1, p), p)
                break
        return -x % p if odd else x, y

    def add(self, a: Any, b: Any) -> Any:
        (x1, y1), (x2, y2), p = a, b, self.p
        t = self.d * x1 * x2 * y1 * y2
        x = (x1 * y2 + y1 * x2) * pow(1 + t, -1, p)
        return x % p, (y1 * y2 - self.a * x1 * x2) * pow(1 - t, -1, p) % p


@dataclass(slots=True)
class _Residue:
    """c0 + c1*u with u^2 = beta. The elements of Fp have c1 = 0."""

    c0: int
    c1: int
    beta: int
    p: int

    def of(self, c0: int, c1: int = 0) -> _Residue:
        return _Residue(c0 % self.p, c1 % self.p, self.beta, self.p)

    def __add__(self, b: _Residue) -> _Residue:
        return self.of(self.c0 + b.c0, self.c1 + b.c1)

    def __sub__(self, b: _Residue) -> _Residue:
        return self.of(self.c0 - b.c0, self.c1 - b.c1)

    def __mul__(self, b: _Residue) -> _Residue:
        return self.of(self.c0 * b.c0 + self.beta * self.c1 * b.c1, self.c0 * b.c1 + self.c1 * b.c0)

    def __truediv__(self, b: _Residue) -> _Residue:
        inverse = pow(b.norm(), -1, self.p)
        return self * self.of(b.c0 * inverse, -b.c1 * inverse)

    def norm(self) -> int:
        return self.c0**2 - self.beta * self.c1**2

    def root(self) -> _Residue:
        """Take the root of a square of Fp2."""
        p = self.p
        if self.c1 == 0:
            if is_square(self.c0, p):
                return self.of(even_root(self.c0, p))
            return self.of(0, even_root(self.c0 * pow(self.beta, -1, p), p))
        size = even_root(self.norm(), p)
        halves = ((self.c0 + sign * size) * pow(2, -1, p) for sign in (1, -1))
        c0 = even_root(next(half for half in halves if is_square(half, p)), p)
        return self.of(c0, self.c1 * pow(2 * c0, -1, p))


class Pairing(Shape):
    """G1 or G2, on y^2 = x^3 + b."""

    identity = None

    def __init__(self, curve: Any, group: Any) -> None:
        self.p, self.order, self.cofactor = curve.p, curve.order, group.cofactor
        self.degree, self.generator = group.degree, group.generator
        self.bases = tuple(filter(None, (group.glv, group.gls)))
        self.zero = _Residue(0, 0, curve.beta, curve.p)
        self.b = self._read(group.b)

    def _read(self, c: Any) -> _Residue:
        return self.zero.of(*c) if self.degree == 2 else self.zero.of(c)

    def _write(self, *xy: _Residue) -> Any:
        return tuple((c.c0, c.c1) if self.degree == 2 else c.c0 for c in xy)

    def lift(self, start: list[int], odd: bool) -> Any:
        for x in (self.zero.of(n, *start[1:]) for n in count(start[0])):
            square = x * x * x + self.b
            if is_square(square.norm() if self.degree == 2 else square.c0, self.p):
                break
        return self._write(x, self.zero - square.root() if odd else square.root())

    def add(self, a: Any, b: Any) -> Any:
        if not a or not b:
            return a or b
        x1, y1, x2, y2 = map(self._read, (*a, *b))
        if x1 == x2 and y1 + y2 == self.zero:
            return None
        slope = x1 * x1 * x1.of(3) / (y1 + y1) if x1 == x2 else (y2 - y1) / (x2 - x1)
        x = slope * slope - x1 - x2
        return self._write(x, slope * (x1 - x) - y1)


@cache
def shapes() -> dict[str, dict[str, Shape]]:
    """The groups of each curve, by name."""
    p = _curves.P25519
    edwards25519 = Edwards(p, -1, _curves.D25519, _curves.ORDER25519, 8, 4 * pow(5, -1, p))
    found: dict[str, dict[str, Shape]] = {"edwards25519": {"G1": edwards25519}}
    for c in map(constants.load, constants.names()):
        if c.family == "Edwards":
            shape = Edwards(c.p, c.a, c.d, c.order, c.cofactor, c.generator[1])
            shape.generator, shape.bases = c.generator, (c.glv,) if c.glv else ()
            found[c.name] = {"G1": shape}
        else:
            found[c.name] = {"G1": Pairing(c, c.g1), "G2": Pairing(c, c.g2)}
    return found
