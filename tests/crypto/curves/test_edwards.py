"""Jubjub and Bandersnatch: the published vectors, and Sage on the whole of each curve.

Sage computes on a Weierstrass model, which has the points that Bandersnatch has at infinity.
"""

import json
import subprocess
from functools import cache, partial
from itertools import accumulate, product, repeat
from pathlib import Path

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from ctperf import InvalidInput
from ctperf.crypto import backends
from ctperf.reference import embedded
from support import published
from support.cpu import or_skipped
from support.curve_objects import built
from support.implementations import IMPLEMENTATIONS

both = pytest.mark.parametrize("name", embedded.GROUPS)


@pytest.fixture(params=or_skipped(IMPLEMENTATIONS, also=["adx"]), autouse=True, scope="module")
def implementation(request):
    with backends.using(request.param):
        yield


def ours(name, point):
    """From a point of the Weierstrass model."""
    model = embedded.GROUPS[name]
    if point and point[0] and not point[1]:
        shift = model.curve.to_weierstrass(model.generator)
        return ours(name, point + shift) - ours(name, shift)
    P = model.curve.from_weierstrass(point)
    return built(name).from_xy(int(P.x), int(P.y), check_subgroup=False)


@cache
def sage_points(name):
    """The generator, and every point of small order."""
    model = embedded.GROUPS[name]
    curve = model.curve.weierstrass
    small = curve(0).division_points(2)
    while len(small) < model.cofactor:
        small = [half for point in small for half in point.division_points(2)]
    return model.curve.to_weierstrass(model.generator), small


def test_published_jubjub_vectors():
    vectors, jubjub = json.loads(published("pairing/jubjub.json").read_text()), built("Jubjub")
    xy = (int(vectors["full_group_generator"][key], 16) for key in "xy")
    G = jubjub.from_xy(*xy, check_subgroup=False)
    assert not G.in_subgroup()
    for n, encoding in enumerate(vectors["multiples_of_8G"], 1):
        assert (
            (G * (8 * n)).to_bytes().hex() == (G.clear_cofactor() * n).to_bytes().hex() == encoding
        )
    for encoding in vectors["sapling_generators"].values():
        assert jubjub.from_bytes(bytes.fromhex(encoding)).to_bytes().hex() == encoding
    for case in vectors["scalar_mul"]:
        base = jubjub.from_bytes(bytes.fromhex(case["base"]))
        scalar = int.from_bytes(bytes.fromhex(case["scalar"]), "little")
        assert (base * scalar).to_bytes().hex() == case["result"]
        assert base.mul_vartime(scalar).to_bytes().hex() == case["result"]


@both
@settings(max_examples=12)
@given(data=st.data())
def test_multiples(name, data):
    model, group = embedded.GROUPS[name], built(name)
    edges = [0, model.order // 2, 2**127, model.lattice.eigenvalue if name != "Jubjub" else 2**251]
    near = st.tuples(st.sampled_from(edges), st.integers(-2, 2)).map(sum)
    scalars = near | st.binary(min_size=32, max_size=32).map(int.from_bytes)
    j, k = data.draw(scalars), data.draw(scalars)
    P, expected = group.generator * j, model.generator * (j * k % model.order)
    for found in (P * k, P.mul_vartime(k), group.msm_vartime([P] * 4, [k, 1, -1, 0])):
        assert found.xy() == (expected.x, expected.y)
        assert found.to_bytes() == model.encode(expected)


@both
def test_the_law_holds_on_every_pair_of_cosets(name):
    G, small = sage_points(name)
    points = {P: ours(name, P) for n in range(-2, 3) for T in small for P in [n * G + T]}
    operands = [n * G + T for n in (-1, 0, 1) for T in small]
    for P, Q in product(operands, repeat=2):
        assert points[P] + points[Q] == points[P + Q]
        assert points[P] - points[Q] == points[P - Q]
        assert (points[P] == points[Q]) == (P == Q)


@both
def test_each_coset(name):
    model, (G, small) = embedded.GROUPS[name], sage_points(name)
    for n, T in product((0, 1, 2, 3, 12345), small):
        P = ours(name, n * G + T)
        assert P.in_subgroup() == T.is_zero()
        assert P * model.order == ours(name, model.order % model.cofactor * T)
        assert P * 13 == P.mul_vartime(13) == ours(name, 13 * (n * G + T))
        assert P.clear_cofactor() == ours(name, model.cofactor * n * G)


def test_bandersnatch_has_points_with_no_coordinates():
    infinite = [ours("Bandersnatch", T) for T in sage_points("Bandersnatch")[1] if T and T[0]]
    assert len(infinite) == 2
    for P in infinite:
        assert repr(P) == "<Bandersnatch point at infinity>"
        for convert in (P.xy, P.to_bytes, partial(P.to_bytes, format="gnark"), P.to_sage):
            with pytest.raises(InvalidInput, match="at infinity"):
                convert()


@both
@settings(max_examples=25)
@given(
    y=st.integers(-3, 9).map(lambda n: n % embedded.p)
    | st.integers(embedded.p, embedded.p + 2)
    | st.binary(min_size=32, max_size=32).map(lambda b: int.from_bytes(b) >> 1),
    odd=st.booleans(),
)
@example(y=1, odd=True)  # x is zero, which has no sign
@example(y=embedded.p - 1, odd=True)
def test_decoding(name, y, odd):
    model, encoding = embedded.GROUPS[name], (y | odd << 255).to_bytes(32, "little")
    try:
        expected = model.decode(encoding)
    except ValueError as error:
        cause = "not canonical" if "canonical" in str(error) else "not on the curve"
        for format in (None, "zcash", "gnark", "arkworks"):
            with pytest.raises(InvalidInput, match=cause):
                built(name).from_bytes(encoding, check_subgroup=False, format=format)
    else:
        P = built(name).from_bytes(encoding, check_subgroup=False)
        assert (*P.xy(), P.in_subgroup()) == (expected.x, expected.y, model.contains(expected))
        x = sorted(map(int, (expected.x, -expected.x)))[odd]
        for format in ("gnark", "arkworks"):
            P = built(name).from_bytes(encoding, check_subgroup=False, format=format)
            assert (*P.xy(), P.to_bytes(format=format)) == (x, expected.y, encoding)


@pytest.mark.deep
@pytest.mark.needs("go")
def test_gnark_reads_and_writes_the_same_points():
    rows = [(name, k, built(name).generator * k) for name in embedded.GROUPS for k in range(1, 41)]
    asked = "".join(f"{name} {k} {P.to_bytes(format='gnark').hex()}\n" for name, k, P in rows)
    folder = Path(__file__).with_name("gnark")
    answers = subprocess.check_output(["go", "run", "."], cwd=folder, input=asked, text=True)
    for (name, _, P), answer in zip(rows, answers.splitlines(), strict=True):
        encoding, *xy = map(bytes.fromhex, answer.split())
        assert built(name).from_bytes(encoding, format="gnark") == P
        assert tuple(map(int.from_bytes, xy)) == P.xy()


@both
def test_formats(name):
    group = built(name)
    P = group.generator * 5
    whole = b"".join(n.to_bytes(32, "little") for n in P.xy())
    assert P.to_bytes(format="zcash") == P.to_bytes()
    assert P.to_bytes(compressed=False, format="arkworks") == whole
    assert group.from_bytes(whole, format="arkworks") == P
    order_two = (embedded.p - 1).to_bytes(32, "little")
    for call, cause in {
        lambda: group.from_bytes(whole, format="gnark"): "only compressed",
        lambda: P.to_bytes(compressed=False, format="gnark"): "only compressed",
        lambda: group.from_bytes(whole[:31], format="gnark"): "length",
        lambda: group.from_bytes(order_two, format="gnark"): "subgroup",
        lambda: P.to_bytes(format="ark"): "choose from zcash, gnark, arkworks",
        lambda: built("P-256").generator.to_bytes(format="gnark"): "P-256 has only one",
    }.items():
        with pytest.raises(InvalidInput, match=cause):
            call()


@both
@pytest.mark.deep
def test_a_sum_of_more_than_one_batch(name):
    group, count = built(name), 2**16 + 3
    scalars = [pow(3, n, 2**20) * (group.order >> 20) for n in range(count)]
    expected = group.generator * sum(n * k for n, k in enumerate(scalars, 1))
    assert group.msm_vartime(accumulate(repeat(group.generator, count)), scalars) == expected
