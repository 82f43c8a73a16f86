"""The point formulas and the comb's analysis, on curves small enough to try everything."""

from dataclasses import replace
from itertools import product

import pytest
from cryptography.hazmat.primitives.asymmetric import ec

from ctperf import InvalidInput
from ctperf.codegen.prime_order import CURVES, Profile
from ctperf.codegen.weierstrass_points import Comb, Curve
from ctperf.limbs.formulas import weierstrass
from support.toy_curves import multiples

TINY = [Curve(43, 0, 7, 31, (2, 12)), Curve(41, -3, 19, 47, (2, 29))]


def affine(point, p, *, jacobian):
    x, y, z = (value % p for value in point)
    assert jacobian or y or z, "(0, 0, 0) is no projective point"
    powers = (2, 3) if jacobian else (1, 1)
    return tuple(v * pow(z, -e, p) % p for v, e in zip((x, y), powers, strict=True)) if z else None


def lifted(point, z, *, jacobian):
    if point is None:
        return (z**2, z**3, 0) if jacobian else (0, z, 0)
    x, y = point
    return (x * z**2, y * z**3, z) if jacobian else (x * z, y * z, z)


@pytest.mark.parametrize("curve", TINY, ids=["a=0", "a=-3"])
def test_doublings_are_right_for_every_point(curve):
    points, p, a = multiples(curve), curve.p, curve.a
    for i, point in enumerate(points):
        jacobian, projective = (lifted(point, 5, jacobian=kind) for kind in (True, False))
        assert {
            affine(weierstrass.double(jacobian, a), p, jacobian=True),
            affine(weierstrass.double_halved(jacobian, a, (p + 1) // 2), p, jacobian=True),
            affine(weierstrass.double_complete(projective, a, curve.b), p, jacobian=False),
        } == {points[2 * i % curve.order]}


@pytest.mark.parametrize("curve", TINY, ids=["a=0", "a=-3"])
def test_additions_are_right_or_give_a_zero_z_for_every_pair(curve):
    points, p = multiples(curve), curve.p
    for (i, first), (j, second) in product(enumerate(points), repeat=2):
        total = points[(i + j) % curve.order]
        pair = lifted(first, 3, jacobian=False), lifted(second, 7, jacobian=False)
        assert affine(weierstrass.add_complete(*pair, curve.a, curve.b), p, jacobian=False) == total
        if second is None:
            continue
        distinct = first is not None and first[0] != second[0]
        mixed = weierstrass.add_distinct(lifted(first, 3, jacobian=True), second)
        assert affine(mixed, p, jacobian=True) == (total if distinct else None)
        if distinct:
            pair = (lifted(point, 3, jacobian=True)[:2] for point in (first, second))
            x, y, px, py, ratio = weierstrass.add_co_z(*pair)
            assert affine((x, y, 3 * ratio), p, jacobian=True) == total
            assert affine((px, py, 3 * ratio), p, jacobian=True) == first


def first_exceptional_step(comb, order, blocks):
    """Try every choice of signs. The sum and the term are scaled alike, which changes nothing."""
    sums = {0}
    steps = list(product(reversed(range(comb.spacing)), reversed(range(blocks))))
    for step, (column, block) in enumerate(steps):
        weights = [
            2 ** ((block * comb.teeth + i) * comb.spacing + column) for i in range(comb.teeth)
        ]
        terms = {sum(signed) % order for signed in product(*((w, -w) for w in weights))}
        if sums & terms:
            return max(step, 1)
        sums = {(total + term) % order for total in sums for term in terms}
    return len(steps)


@pytest.mark.parametrize("order", [131, 193, 251, 257, 1021, 1543])
def test_the_comb_knows_its_first_exceptional_addition(order):
    curve = replace(TINY[0], order=order)
    for comb in (Comb(*shape) for shape in product((1, 2, 3, 4), (1, 2, 3))):
        assert comb.distinct_steps(curve) == first_exceptional_step(comb, order, comb.blocks(curve))


@pytest.mark.parametrize("recipe", CURVES.values(), ids=CURVES)
def test_declarations_are_the_standard_curves(recipe):
    name = "SECP256K1" if recipe.name == "secp256k1" else f"SECP{recipe.name[2:]}R1"
    standard, curve = getattr(ec, name)(), recipe.curve
    triple = ec.derive_private_key(3, standard).public_key().public_numbers()
    assert (curve.order, curve.odd_multiples(2)[1]) == (standard.group_order, (triple.x, triple.y))


def test_bad_declarations_are_refused():
    p256 = CURVES["p256"]
    for cause, declare in {
        "not on the curve": lambda: replace(p256, curve=replace(p256.curve, b=1)),
        "same size": lambda: replace(p256, curve=replace(p256.curve, order=7)),
        "0 or -3": lambda: weierstrass.Formulas("ec", 1, 1),
        "teeth": lambda: Comb(11, 1),
        "spacing": lambda: Comb(4, 0),
        "window": lambda: Profile(Comb(4, 1), window=7),
        "naf_width": lambda: Profile(Comb(4, 1), naf_width=1),
    }.items():
        with pytest.raises(InvalidInput, match=cause):
            declare()
