"""Families of pairing-friendly curves y^2 = x^3 + b, as polynomials in the seed x."""

from collections.abc import Sequence
from dataclasses import dataclass

from .._sage import QQ, ZZ, Element, PolynomialRing

ring = PolynomialRing(QQ, "x")
x = ring.gen()


def evaluate(polynomial: Element, seed: int) -> int:
    """Evaluate a polynomial at a seed. Raises ValueError unless the value is an integer."""
    value = ring(polynomial)(ZZ(seed))  # Sage overflows on a Python int of 64 bits
    if not value.is_integer():
        raise ValueError(f"{polynomial} is not an integer for the seed {seed:#x}")
    return int(value)


@dataclass(frozen=True)
class Combination:
    """The endomorphism sum terms[i](x) * sigma^i, where sigma is psi if the group has it, or phi.

    Its terms have small integer coefficients as polynomials in `base`, so that Horner's rule
    evaluates it with few multiplications by one sparse number.
    """

    terms: Sequence[Element]
    base: Element = x

    def coefficients(self) -> list[list[int]]:
        seed = (x - self.base[0]) / self.base[1]
        return [[int(c.numerator()) for c in _integral(ring(t)(seed))] for t in self.terms]


def _integral(polynomial: Element) -> list[Element]:
    assert polynomial.denominator() == 1
    return list(polynomial) or [QQ(0)]


@dataclass(frozen=True)
class Shortcuts:
    """Endomorphisms that replace multiplication by a group's order and by its cofactor."""

    tests: Sequence[Combination]  # each kills the subgroup; the first to kill nothing else is used
    clearing: Combination


@dataclass(frozen=True)
class Family:
    name: str
    embedding_degree: int
    p: Element
    order: Element
    trace: Element
    cube_root: Element  # of 1, modulo the order: the eigenvalue of phi
    loops: Sequence[Element]  # c_i with sum c_i p^i = 0 modulo the order: the Miller loops
    power: Element  # of the pairing, which the quickest final exponentiation returns
    g1: Shortcuts
    g2: Shortcuts
    psi_basis: Sequence[Sequence[Element]] = ()


# Barreto and Naehrig, ePrint 2005/133. Tests: 2022/348. Clearing and power: Fuentes-Castaneda,
# Knapp and Rodriguez-Henriquez, "Faster hashing to G2".
BN = Family(
    name="BN",
    embedding_degree=12,
    p=36 * x**4 + 36 * x**3 + 24 * x**2 + 6 * x + 1,
    order=36 * x**4 + 36 * x**3 + 18 * x**2 + 6 * x + 1,
    trace=6 * x**2 + 1,
    cube_root=36 * x**3 + 18 * x**2 + 6 * x + 1,
    loops=(6 * x + 2, 1, -1, 1),
    power=2 * x * (6 * x**2 + 3 * x + 1),
    g1=Shortcuts(tests=[Combination(())], clearing=Combination((1,))),
    g2=Shortcuts(
        tests=[Combination((x + 1, x, x, -2 * x)), Combination((6 * x**2, -1))],
        clearing=Combination((x, 3 * x, x, 1)),
    ),
    psi_basis=(
        (2 * x + 1, 0, 2 * x, 1),
        (2 * x, x + 1, -x, x),
        (x + 1, x, x, -2 * x),
        (2 * x + 1, -x, -x - 1, -x),
    ),
)

# Barreto, Lynn and Scott, 2002/088. Tests: 2021/1130. Clearing: 2019/403 and 2017/419.
_r = x**4 - x**2 + 1
BLS12 = Family(
    name="BLS12",
    embedding_degree=12,
    p=(x - 1) ** 2 * _r / 3 + x,
    order=_r,
    trace=x + 1,
    cube_root=-(x**2),
    loops=(x, -1),
    power=3,
    g1=Shortcuts(tests=[Combination((x**2, 1))], clearing=Combination((x - 1,))),
    g2=Shortcuts(
        tests=[Combination((x, -1)), Combination((_r,))],
        clearing=Combination((x**2 - x - 1, x - 1, 2)),
    ),
    psi_basis=((x, -1, 0, 0), (0, x, -1, 0), (0, 0, x, -1), (1, 0, -1, x)),
)

# El Housni and Guillevic, 2020/351: the order is the prime of BLS12, and 4p = t^2 + 3y^2.
_t = x**5 - 3 * x**4 + 3 * x**3 - x + 3
_trace, _y = _t + 13 * BLS12.p, _t / 3 + 9 * BLS12.p
# a + b*phi has norm 3r, so it also kills any point of order 3 that phi fixes. The second test is
# its quotient by 1 - phi. Each clearing is 3 times the factor of norm h in Frobenius minus 1.
_a, _b = x + 1, x**3 - x**2 + 1
_tests = [Combination((_a, _b)), Combination(((2 * _a - _b) / 3, (_a + _b) / 3), base=(x - 1) / 3)]
BW6 = Family(
    name="BW6",
    embedding_degree=6,
    p=(_trace**2 + 3 * _y**2) / 4,
    order=BLS12.p,
    trace=_trace,
    cube_root=_t - 2,
    loops=(x + 1, x**3 - x**2 - x),
    power=x + 1,
    g1=Shortcuts(
        _tests,
        Combination((11 * x**3 - 9 * x**2 - 6 * x + 12, 2 * x**3 - x**2 + 7 * x + 14)),
    ),
    g2=Shortcuts(
        _tests,
        Combination((11 * x**3 - 9 * x**2 - 13 * x + 5, 9 * x**3 - 8 * x**2 + 14)),
    ),
)
