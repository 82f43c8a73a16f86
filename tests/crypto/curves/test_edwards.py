"""Jubjub and Bandersnatch: the published vectors, and Sage on the whole of each curve.

Sage computes on a Weierstrass model, which has the points that Bandersnatch has at infinity.
"""

import json
from functools import cache
from itertools import accumulate, product, repeat

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from ctperf import InvalidInput
from ctperf.crypto import backends
from ctperf.reference import embedded
from support import published
from support.curve_objects import built
from support.tiers import TIERS

both = pytest.mark.parametrize("name", embedded.GROUPS)


@pytest.fixture(params=TIERS, autouse=True, scope="module")
def tier(request):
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
        for convert in (P.xy, P.to_bytes, P.to_sage):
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
        with pytest.raises(InvalidInput, match=cause):
            built(name).from_bytes(encoding, check_subgroup=False)
    else:
        P = built(name).from_bytes(encoding, check_subgroup=False)
        assert (*P.xy(), P.in_subgroup()) == (expected.x, expected.y, model.contains(expected))


@both
@pytest.mark.deep
def test_a_sum_of_more_than_one_batch(name):
    group, count = built(name), 2**16 + 3
    scalars = [pow(3, n, 2**20) * (group.order >> 20) for n in range(count)]
    expected = group.generator * sum(n * k for n, k in enumerate(scalars, 1))
    assert group.msm_vartime(accumulate(repeat(group.generator, count)), scalars) == expected
