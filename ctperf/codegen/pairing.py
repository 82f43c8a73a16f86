"""Generates the pairing curves: one for each file of constants that Sage has written."""

from math import gcd, isqrt
from types import SimpleNamespace

from .._params import constants
from .._params.backends import IMPLEMENTATIONS
from ..limbs.emit.c import CModule
from ..limbs.strategies.lazy_montgomery import LazyMontgomery
from . import exponents, pairing_groups, towers
from .backends import module_for, scanning_for
from .prime_fields import complete

FAMILIES = ("BN", "BLS12", "BW6")
CURVES = constants.names(*FAMILIES)


def modules(curve: str, implementation: str) -> dict[str, CModule]:
    c, (word, arch, _) = constants.load(curve), IMPLEMENTATIONS[implementation]
    # Two carry chains serve assembly; compilers do better with double words.
    scanning = scanning_for(implementation) if arch else "wide"
    base = complete(module_for(implementation, LazyMontgomery(c.p, word, scanning), "fp"))
    scalar = complete(module_for(implementation, LazyMontgomery(c.order, word, scanning), "fr"))
    towers.extend(base, c)
    pairing_groups.extend(base, c)
    _add_pairing(base, c)
    return {"pairing_base.h": base, "pairing_scalar.h": scalar}


def _add_pairing(module: CModule, curve: SimpleNamespace) -> None:
    module.write(f'#define CURVE_NAME "{curve.name}"')
    module.define("TWIST_IS_M", int(curve.twist == "M"))
    for family in FAMILIES:
        module.define(f"FAMILY_{family}", int(curve.family == family))
    towers.constants(module, curve, "TWIST_GENERATOR[2]", curve.g2.generator)
    if curve.family == "BN":
        towers.constants(module, curve, "TWIST_FROBENIUS[2]", [curve.g2.gls.x, curve.g2.gls.y])

    module.write(exponents.DECLARATION)
    for name, value in _loops(curve).items():
        module.write(exponents.for_miller_loop(value).source(name))
    for name, value in _powers(curve).items():
        module.write(exponents.for_cyclotomic_power(value).source(name))


def _loops(curve: SimpleNamespace) -> dict[str, int]:
    """Return the counts of the optimal ate pairing's Miller loops, by their names in C."""
    x = curve.seed
    if curve.family == "BW6":
        return {"MILLER_LOOP": x, "SECOND_MILLER_LOOP": x * x - x - 1}
    return {"MILLER_LOOP": 6 * x + 2 if curve.family == "BN" else x}


def _powers(curve: SimpleNamespace) -> dict[str, int]:
    """Return the exponents of the final exponentiation and of the test for GT, by name."""
    x, powers = curve.seed, {"GT_EIGENVALUE": _gt_eigenvalue(curve)}
    if curve.family == "BN":
        return powers | {"SEED": x}
    if curve.family == "BLS12":
        return powers | {"SEED": x, "SEED_MINUS_ONE": x - 1}
    # The curve has 4p = t^2 + 3y^2, where t and y are lifted from Z/r by these multiples of r.
    y = isqrt((4 * curve.p - curve.trace**2) // 3)
    t_lift, y_lift = (round(value / curve.order) for value in (curve.trace, y))
    return powers | {
        "SEED_PLUS_ONE": x + 1,
        "SEED_MINUS_ONE": x - 1,
        "SEED_MINUS_ONE_THIRD": (x - 1) // 3,
        "SEED_MINUS_ONE_SQUARED": (x - 1) ** 2,
        "LIFT_MEAN": (t_lift + y_lift) // 2,
        "LIFT_NORM": (t_lift**2 + 3 * y_lift**2) // 4,
    }


def _gt_eigenvalue(curve: SimpleNamespace) -> int:
    """Return a short e such that a cyclotomic element a is in GT exactly if a^p = a^e."""
    p, r, q = curve.p, curve.order, curve.p**curve.g2.degree
    candidates: list[int] = sorted([p % r, p % r - r, curve.trace - 1, p - r], key=abs)
    return next(e for e in candidates if gcd(p - e, q * q - q + 1) == r)
