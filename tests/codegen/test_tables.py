"""The shapes of the tables of points."""

from dataclasses import replace
from itertools import product

import pytest

from ctperf import InvalidInput
from ctperf._params.curves import PRIME_ORDER
from ctperf.codegen.prime_order import Profile
from ctperf.codegen.weierstrass_points import Comb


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
    curve = replace(PRIME_ORDER["P-256"], order=order)
    for comb in (Comb(*shape) for shape in product((1, 2, 3, 4), (1, 2, 3))):
        assert comb.distinct_steps(curve) == first_exceptional_step(comb, order, comb.blocks(curve))


def test_bad_parameters_are_refused():
    for cause, declare in {
        "teeth": lambda: Comb(11, 1),
        "spacing": lambda: Comb(4, 0),
        "window": lambda: Profile(Comb(4, 1), window=7),
        "naf_width": lambda: Profile(Comb(4, 1), naf_width=1),
    }.items():
        with pytest.raises(InvalidInput, match=cause):
            declare()
