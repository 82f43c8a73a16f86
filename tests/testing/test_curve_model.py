"""The plain interface of the models agrees with other libraries, on every curve that it names."""

import subprocess
import sys

import pytest
from Crypto.PublicKey.ECC import EccPoint
from hypothesis import given, settings
from hypothesis import strategies as st
from nacl import bindings as sodium
from py_ecc import optimized_bls12_381 as py_ecc

from ctperf import InvalidInput, testing
from ctperf.crypto import curves, ristretto255

GROUPS = [
    (name, group)
    for name in curves.names()
    for group in ("G1", "G2")
    if hasattr(curves.get(name), group)
]


@settings(max_examples=10)
@given(testing.points("P-256"), testing.scalars("P-256").filter(bool))
def test_pycryptodome_agrees(P, k):
    assert testing.CurveModel("P-256").mul(P, k) == (EccPoint(*P, "P-256") * k).xy


@settings(max_examples=20)
@given(testing.points("edwards25519"), testing.points("edwards25519"))
def test_libsodium_agrees(P, Q):
    model = testing.CurveModel("edwards25519")
    a, b = model.to_bytes(P), model.to_bytes(Q)
    assert model.from_bytes(sodium.crypto_core_ed25519_sub(a, b)) == model.add(P, model.neg(Q))
    if model.identity != P:
        assert sodium.crypto_core_ed25519_is_valid_point(a) == model.in_subgroup(P)


def test_py_ecc_agrees():
    model = testing.CurveModel("BLS12-381", group="G2")
    theirs = py_ecc.normalize(py_ecc.multiply(py_ecc.G2, 2**200 + 1))
    assert model.mul(model.generator, 2**200 + 1) == tuple(tuple(c.coeffs) for c in theirs)
    assert (model.order, model.identity) == (py_ecc.curve_order, None)


@pytest.mark.parametrize(("name", "which"), GROUPS)
@settings(max_examples=2)
@given(data=st.data())
def test_it_has_the_names_and_forms_of_the_library(name, which, data):
    model, group = testing.CurveModel(name, group=which), getattr(curves.get(name), which)
    assert (model.order, model.generator) == (group.order, group.generator.xy())
    P = data.draw(testing.points(name, group=which))
    ours = group.from_xy(*P, check_subgroup=False)
    assert model.to_bytes(model.mul(P, -5)) == (ours * -5).to_bytes()
    assert model.from_bytes(ours.to_bytes()) == P
    assert model.in_subgroup(P) == ours.in_subgroup()
    assert model.add(P, model.identity) == P
    if model.identity is None:
        assert model.to_bytes(P, compressed=False) == ours.to_bytes(compressed=False)


@settings(max_examples=10)
@given(testing.points("ristretto255"), testing.scalars("ristretto255"))
def test_ristretto255(P, k):
    model, ours = testing.CurveModel("ristretto255"), ristretto255.Element.from_bytes(P)
    expected = ours * k + ristretto255.generator
    assert model.add(model.mul(P, k), model.generator) == expected.to_bytes()
    assert model.in_subgroup(P)
    assert model.identity == bytes(32)


def test_bad_points():
    model = testing.CurveModel("P-256")
    x, y = model.generator
    with pytest.raises(InvalidInput, match="Q is no point of P-256: the point is not on the curve"):
        model.add((x, y), (x, y + 1))
    with pytest.raises(InvalidInput, match=r"a coordinate is not in \[0, p\)"):
        model.neg((x, -y))
    with pytest.raises(InvalidInput, match="encoding is no point of P-256"):
        model.from_bytes(bytes(33))
    with pytest.raises(InvalidInput, match="only the compressed form"):
        testing.CurveModel("edwards25519").to_bytes((0, 1), compressed=False)


def test_a_result_at_infinity_on_bandersnatch():
    model = testing.CurveModel("Bandersnatch")
    with pytest.raises(InvalidInput, match="lies at infinity"):
        model.mul(model.from_bytes(bytes([2]) + bytes(31)), model.order)


def test_sage_is_asked_for():
    script = (
        "import sys; sys.modules['sage'] = None; import ctperf.testing as t; t.CurveModel('P-256')"
    )
    run = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert "MissingTool: the models need SageMath: pip install 'ctperf[sage]'" in run.stderr
