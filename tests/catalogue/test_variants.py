from functools import cache

import pytest

from ctperf import InvalidInput, leaks
from ctperf.catalogue import variants
from ctperf.catalogue.variants import Variant
from ctperf.codegen.prime_order import Profile, Recipe
from ctperf.codegen.weierstrass_points import Comb, Curve
from support import ROOT
from support.toy_curves import multiples

# On a toy curve every exceptional addition is met, since every scalar is tried.
TOYS = {
    "order above the prime": (
        Curve(1901, -3, 13, 1951, (0, 1016)),
        Profile(Comb(3, 2), 4, 4),
        None,
    ),
    "order below the prime": (Curve(1129, 0, 11, 1063, (1, 730)), Profile(Comb(4, 1), 3, 4), "w32"),
    "comb much longer than the order": (
        Curve(1129, 0, 11, 1063, (1, 730)),
        Profile(Comb(2, 5), 5, 4),
        "w64",
    ),
}


@cache
def toy(name, *, scan=True):
    curve, profile, copy = TOYS[name]
    return Variant(ROOT, Recipe("toy", curve, profile, profile, {}), copy, scan=scan)


@pytest.mark.parametrize("name", TOYS)
def test_every_job_on_every_scalar(name):
    variant = toy(name)
    p, n, points = variant.curve.p, variant.curve.order, multiples(variant.curve)
    for k in range(1, n):
        assert {variant.run(job, k) for job in variants.MULTIPLICATIONS} == {points[k]}
        inverses = pow(k, p - 2, p), pow(k, -1, n)
        assert {variant.run(job, k) for job in variants.INVERSIONS} == {inverses}
        r = points[k][0] % n
        assert variant.run("sign", k) == (r, (1 + r) * inverses[1] % n)


@pytest.mark.needs("valgrind")
def test_only_the_unscanned_table_leaks():
    name = next(iter(TOYS))
    for variant, kinds in ((toy(name), set()), (toy(name, scan=False), {"address"})):
        target = leaks.native(variant.library, "job_mul_generator", args=variant.args)
        assert {found.kind for found in leaks.audit(target, method="taint").findings} == kinds


def test_compare_times_each_job_and_bad_requests_are_refused():
    variant = toy(next(iter(TOYS)))
    times = variants.compare({job: (variant, job) for job in variants.JOBS}, rounds=1)
    assert list(times) == list(variants.JOBS)
    with pytest.raises(InvalidInput, match="unknown job"):
        variant.run("divide", 1)
    with pytest.raises(InvalidInput, match="below the order"):
        variant.run("mul", variant.curve.order)
