"""The pairing and Edwards curves pass the vectors that Sage wrote, on every implementation."""

import pytest

from ctperf import InvalidInput
from ctperf._params import constants
from ctperf.crypto import bls, curves
from support import suites

pytestmark = pytest.mark.usefixtures("implementation")

PAIRING = constants.names("BN", "BLS12", "BW6")
GROUPS = [*(f"{name}_g{n}" for name in PAIRING for n in (1, 2)), *constants.names("Edwards")]


def load(file):
    """Return the file's group, its cases, and its points."""
    identifier, _, which = file.rpartition("_")
    curve = curves.get(constants.load(identifier or file).name)
    group, cases = curve.G2 if which == "g2" else curve.G1, suites.load("ours")[file]
    return group, cases, [point(group, case.xy) for case in cases["points"]]


def point(group, xy):
    if not xy:
        return group.identity
    x, y = map(group.field.from_bytes, (xy[: len(xy) // 2], xy[len(xy) // 2 :]))
    return group.from_xy(x, y, check_subgroup=False)


@pytest.mark.parametrize("file", GROUPS)
def test_points(file):
    group, cases, points = load(file)
    assert points[:2] == [group.identity, group.generator]
    for P, case in zip(points, cases["points"], strict=True):
        assert (P.in_subgroup(), P.to_bytes()) == (case.in_subgroup, case.encoding), case.note
        assert group.from_bytes(case.encoding, check_subgroup=case.in_subgroup) == P
        if not case.in_subgroup:
            assert P.clear_cofactor() == point(group, case.cleared), case.note
            with pytest.raises(InvalidInput, match="subgroup"):
                group.from_bytes(case.encoding)


@pytest.mark.parametrize("file", GROUPS)
def test_arithmetic(file):
    group, cases, points = load(file)
    for case in cases["add"]:
        assert points[case.a] + points[case.b] == point(group, case.sum), (case.a, case.b)
    for case in cases["mul"]:
        P, k = points[case.a], int.from_bytes(case.scalar)
        assert P * k == P.mul_vartime(k) == point(group, case.product), (case.a, k)
    size = -(-group.order.bit_length() // 8)
    for case in cases["msm"]:
        scalars = [
            int.from_bytes(case.scalars[i * size :][:size]) for i in range(len(case.members))
        ]
        total = group.msm_vartime([points[i] for i in case.members], scalars)
        assert total == point(group, case.sum)


@pytest.mark.parametrize("file", GROUPS)
def test_decoding(file):
    group, cases, _ = load(file)
    for case in cases["decode"]:
        if case.valid:
            assert group.from_bytes(case.encoding, check_subgroup=False) == point(group, case.xy)
        else:
            words = ("length", "not on the curve")
            cause = next((each for each in words if each in case.note), "canonical")
            with pytest.raises(InvalidInput, match=cause):
                group.from_bytes(case.encoding, check_subgroup=False)


@pytest.mark.parametrize("file", GROUPS[: 2 * len(PAIRING)])
def test_hashing(file):
    group, cases, _ = load(file)
    for case in cases["map"]:
        assert group.map(group.field.from_bytes(case.u)) == point(group, case.point)
    for case in cases["hash"]:
        function = group.hash if case.uniform else group.encode
        assert function(case.message, dst=case.dst) == point(group, case.point)


@pytest.mark.parametrize("identifier", PAIRING)
def test_pairings(identifier):
    known, cases = constants.load(identifier), suites.load("ours")[f"{identifier}_gt"]
    c = curves.get(known.name)
    assert c.GT.generator.coefficients() == known.gt_generator
    pairs = [(point(c.G1, case.g1), point(c.G2, case.g2)) for case in cases["pairs"]]
    values = [c.multi_pairing([pairs[i] for i in case.members]) for case in cases["product"]]
    assert [e.to_bytes() for e in values] == [case.value for case in cases["product"]]
    for case in cases["pow"]:
        assert values[case.base] ** int.from_bytes(case.scalar) == c.GT.from_bytes(case.value)


def test_bls381_signatures():
    for case in suites.cases("ours", "bls", "sign"):
        signatures, tag = case.scheme.split("_")
        scheme = {"POP": "pop", "NUL": "basic", "AUG": "aug"}[tag]
        keys = "G1" if signatures == "G2" else "G2"
        key = bls.PrivateKey.from_seed(case.seed, scheme=scheme, keys=keys)
        assert (key.to_bytes(), key.public_key().to_bytes()) == (case.private, case.public)
        assert key.sign(case.message) == case.signature
        key.public_key().verify(case.signature, case.message)
        if tag == "POP":
            assert key.prove_possession() == case.proof
            key.public_key().verify_possession(case.proof)
