"""The pairing curves pass the published vectors, on every implementation."""

import pytest

from ctperf.crypto import curves
from support import pairing

pytestmark = pytest.mark.usefixtures("implementation")


@pytest.mark.parametrize(("name", "source"), pairing.PAIRED)
def test_pairing_values(name, source):
    c, (P, Q, coefficients) = curves.get(name), pairing.pairing_value(name, source)
    e = c.pairing(c.G1.from_xy(*P), c.G2.from_xy(*Q))
    if source == "cfrg":
        e **= pow(3, -1, c.order)
    assert e.coefficients() == coefficients


@pytest.mark.parametrize(("name", "which"), pairing.GROUPS)
def test_scalar_multiplication(name, which):
    group, cases = getattr(curves.get(name), which), pairing.multiples(name, which)
    points, results = ([group.from_xy(*getattr(c, key)) for c in cases] for key in "PQ")
    for P, case in zip(points, cases, strict=True):
        assert (P * case.scalar).xy() == P.mul_vartime(case.scalar).xy() == case.Q
    total = group.msm_vartime(points, [case.scalar for case in cases])
    assert total == sum(results, group.identity)


@pytest.mark.parametrize(("name", "which", "kind"), pairing.HASHED)
def test_hash_to_curve(name, which, kind):
    group = getattr(curves.get(name), which)
    for case in pairing.hashed_points(name, which, kind):
        assert [group.map(u).xy() for u in case.u] == case.Q
        function = group.hash if kind == "RO" else group.encode
        assert function(case.message, dst=case.dst).xy() == case.P


@pytest.mark.parametrize("compressed", [True, False])
@pytest.mark.parametrize("which", ["G1", "G2"])
@pytest.mark.parametrize("name", ["BLS12-381"])
def test_zcash_encoding(name, which, compressed):
    group = getattr(curves.get(name), which)
    P = group.identity
    for encoding in pairing.zcash_multiples(which, compressed):
        assert P.to_bytes(compressed=compressed) == encoding
        assert group.from_bytes(encoding) == P
        P += group.generator
