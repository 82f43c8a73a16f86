"""The corners of the towers and of the pairing, which random inputs never reach."""

from itertools import count, product

import pytest

from ctperf import InvalidInput
from ctperf.codegen import exponents
from ctperf.reference.pairing import ate
from ctperf.reference.pairing.named import CURVES
from support.curve_objects import PAIRINGS, each
from support.implementations import on_each_implementation


def root_of(x):
    try:
        return x.sqrt().coefficients()
    except InvalidInput:
        return None


@each("c", PAIRINGS)
def test_roots_of_squares_and_of_subfield_elements(c):
    for field in c.tower[1:]:
        units = [tuple(int(i == j) for i in range(field.degree)) for j in (0, 1, field.degree - 1)]
        dense = field([*range(2, 2 + field.degree)])
        for x in (field.zero, dense, *(field(unit) * 3 for unit in units)):
            root = on_each_implementation(root_of, x * x)
            assert field(root) in (x, -x)
            assert next((k for k in root if k), 0) % 2 == 0


@each("c", PAIRINGS)
def test_roots_exist_just_where_euler_says(c):
    for field in c.tower[1:]:
        seen, exponent = set(), field.order // 2
        for n in count(1):
            x = field([*range(n, n + field.degree)])
            is_square = x**exponent == 1
            root = root_of(x)
            assert is_square == (root is not None)
            assert not is_square or field(root) ** 2 == x
            seen.add(is_square)
            if len(seen) == 2:
                break


@each("c", PAIRINGS)
def test_the_half_field_is_all_squares(c):
    half, top = c.tower[-2:]
    x = next(x for n in count(1) if not (x := half([*range(n, n + half.degree)])).is_square())
    assert top(on_each_implementation(root_of, top(x))) ** 2 == top(x)


def without_linear_term(tower):
    """A cyclotomic element whose coefficient of w is 0: Karabina's second formula is for these."""
    xi, w = tower.xi, tower.w
    for t in map(tower.Fq, count(1)):
        cube = 8 * (1 + 3 * xi * t**2) / (xi * (3 + xi * t**2) ** 3)
        if cube ** (tower.Fq.order() // 3) == 1:
            c0 = (tower.Fq["x"].gen() ** 3 - cube).roots(multiplicities=False)[0]
            b1 = tower.embed(c0**2 * (3 + xi * t**2) / 2)
            c = tower.embed(c0) * (1 + tower.embed(t) * w**3)
            return c**2 / b1 - 1 + b1 * w**4 + c * w**2
    return None


@each("c", [c for c in PAIRINGS if c.name == "BLS12-381"])
def test_the_rare_case_of_decompression(c):
    model = CURVES[c.name]
    tower, q = model.tower, model.tower.Fq.order()
    target, order = without_linear_term(tower), q * q - q + 1
    assert target**order == 1
    # The hard part begins with this power, and so must decompress the square at this digit.
    first = exponents.for_cyclotomic_power(model.seed - 1)
    assert first.compressed
    f = target ** pow(int((q**3 - 1) * (q + 1)) << first.compressed, -1, int(order))
    expected = tuple(tower.flatten(ate.final_exponentiation(model, f)))
    ours = c.tower[-1](tower.flatten(f))
    assert on_each_implementation(lambda: c.final_exponentiation(ours).coefficients()) == expected


@each("c", PAIRINGS)
def test_a_subfield_element_has_the_final_power_one(c):
    for x in (c.tower[-1].one, c.tower[-1](c.tower[-2].random())):
        assert on_each_implementation(lambda x=x: c.final_exponentiation(x).is_identity())


@each("c", PAIRINGS)
def test_membership_of_gt(c):
    top = c.tower[-1]
    q, x = c.p ** (top.degree // 6), top([*range(1, 1 + top.degree)])
    unitary = x ** (q**3 - 1)
    cyclotomic = unitary ** (q + 1)
    member = c.GT.generator.element()
    assert c.GT.from_element(cyclotomic ** ((q * q - q + 1) // c.order))
    for outsider in (top.zero, -top.one, -member, x, unitary, cyclotomic, cyclotomic**c.order):
        with pytest.raises(InvalidInput, match=r"GT|subgroup"):
            c.GT.from_element(outsider)


@each("c", PAIRINGS)
def test_products_longer_than_one_batch_with_infinities(c):
    factors = [*product((0, 1, -2, 5), repeat=2), (3, 7)]
    pairs = [(c.G1.generator * a, c.G2.generator * b) for a, b in factors]
    for length in (1, 8, 9, 16, 17):
        expected = c.GT.generator.element() ** sum(a * b for a, b in factors[:length])
        assert (
            on_each_implementation(lambda n=length: c.multi_pairing(pairs[:n]).element())
            == expected
        )
