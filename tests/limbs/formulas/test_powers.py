import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ctperf.limbs import primes
from ctperf.limbs.formulas.powers import addition_chain, chain


def exponent_reached(exponent):
    return chain(1, exponent, lambda a, b: a + b, lambda times, a: a << times)


def test_every_small_exponent():
    assert [exponent_reached(e) for e in range(1, 300)] == list(range(1, 300))


@settings(max_examples=30)
@given(st.lists(st.tuples(st.integers(1, 70), st.integers(0, 9)), min_size=1, max_size=6))
def test_runs_of_ones(runs):
    exponent = int("".join("1" * ones + "0" * zeros for ones, zeros in runs), 2)
    assert exponent_reached(exponent) == exponent


@pytest.mark.parametrize(
    ("name", "squarings", "products"),
    [("Ed25519", 254, 12), ("P-256", 255, 12), ("P-521", 520, 13), ("BLS12-381", 378, 82)],
)
def test_inversion_chains_do_not_grow(name, squarings, products):
    links = addition_chain(primes.parse(name) - 2).values()
    assert sum(link.squarings for link in links) <= squarings
    assert sum(link.addend > 0 for link in links) <= products
