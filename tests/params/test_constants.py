"""The committed constants, as the build reads them, beside the published parameters."""

import json

import pytest

from ctperf._params import constants
from ctperf.reference.pairing.named import CURVES
from ctperf.reference.pairing.tower import from_coefficients
from support import published


def number(value):
    if isinstance(value, list):
        return tuple(map(number, value))
    return int(value, 16) if isinstance(value, str) else value


def parameters(name):
    c = constants.load(name)
    return c, json.loads(published("curves.json").read_text())[c.name]


@pytest.mark.parametrize("name", ["bn254_nogami", "bn254", "bls377", "bls381", "bw6_761"])
def test_pairing_curve(name):
    c, known = parameters(name)
    assert (c.family, c.twist) == (known["family"], known["twist"])
    ours = {"x": c.seed, "embedding_degree": c.embedding_degree, "p": c.p, "order": c.order}
    ours |= {"b": c.g1.b, "cofactor": c.g1.cofactor}
    ours |= {"twist_b": c.g2.b, "g2_cofactor": c.g2.cofactor}
    assert ours == {key: number(known[key]) for key in ours}
    assert (c.beta, c.xi) == number([known["tower"]["beta"], known["tower"]["xi"]])
    assert c.g1.generator == number([known["g1"]["x"], known["g1"]["y"]])
    assert c.g2.generator == number([known["g2"]["x"], known["g2"]["y"]])


@pytest.mark.parametrize("name", ["jubjub", "bandersnatch"])
def test_edwards_curve(name):
    c, known = parameters(name)
    for key in ("p", "a", "d", "order", "cofactor"):
        assert getattr(c, key) == number(known[key])
    assert c.generator == number([known["generator"]["x"], known["generator"]["y"]])


@pytest.mark.parametrize("group", ["g1", "g2"])
@pytest.mark.parametrize("size", [377, 381])
def test_isogeny(size, group):
    c = constants.load(f"bls{size}")
    ours = getattr(c, group).hash
    path = published("hash_to_curve/sswu_isogeny_constants.json")
    known = json.loads(path.read_text())[f"BLS12{size}{group.upper()}"]
    for key in ("Z", "A", "B", "x_num", "x_den"):
        assert getattr(ours, key.lower()) == number(known[key]), key
    # One published fraction is not in its lowest terms.
    F = CURVES[c.name].groups[group.upper()].field
    y_num, y_den, known_num, known_den = (
        F["x"]([from_coefficients(F, value) for value in values])
        for values in (ours.y_num, ours.y_den, number(known["y_num"]), number(known["y_den"]))
    )
    assert y_den.is_monic()
    assert y_num * known_den == known_num * y_den


def test_families_select_curves():
    assert {"bn254_nogami", "bn254"} <= set(constants.names("BN"))
    assert constants.names("Edwards", "BW6") == ("bandersnatch", "bw6_761", "jubjub")
