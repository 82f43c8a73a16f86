"""The table of curves, against an independent library and against the models' own copy."""

import pytest
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.x509 import ObjectIdentifier

from ctperf import InvalidInput
from ctperf._params import curves
from ctperf.reference import nist


@pytest.mark.parametrize("name", ["P-192", "P-224", "P-256", "P-384", "P-521", "secp256k1"])
def test_declarations_are_the_standard_curves(name):
    curve = curves.PRIME_ORDER[name]
    standard = ec.get_curve_for_oid(ObjectIdentifier(curve.oid))()
    triple = ec.derive_private_key(3, standard).public_key().public_numbers()
    assert (curve.order, curve.odd_multiples(2)[1]) == (standard.group_order, (triple.x, triple.y))
    assert curves.identifier(standard.name) == curves.identifier(name)


@pytest.mark.parametrize("name", curves.PRIME_ORDER)
def test_each_curve_has_its_model(name):
    curve, model = curves.PRIME_ORDER[name], nist.CURVES[name]
    assert (curve.p, curve.order, curve.generator) == (model.p, model.n, model.G.xy())
    assert (curve.a, curve.b) == (model.E.a4(), model.E.a6())


@pytest.mark.parametrize(
    ("cause", "change"), [("not on the curve", {"b": 1}), ("same size", {"order": 7})]
)
def test_a_bad_declaration_is_refused(cause, change):
    with pytest.raises(InvalidInput, match=cause):
        curves.declare(**vars(curves.PRIME_ORDER["P-256"]) | change | {"name": "bad"})
    assert "bad" not in curves.PRIME_ORDER
