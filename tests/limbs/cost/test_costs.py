"""Counted and measured costs. Expected counts are worked by hand, or from the literature."""

import json
from dataclasses import replace

import pytest

from ctperf import InvalidInput, limbs, toolchain
from ctperf.limbs import cost
from ctperf.limbs.cost import counted, cpus, measured
from ctperf.limbs.cost.kernels import Kernel
from ctperf.limbs.cost.listing import Listing

P = 2**130 - 5
FIELD = limbs.Unsaturated(P, 3)


@pytest.fixture(scope="module")
def native():
    return limbs.costs(FIELD, on=["native"])


def test_products_are_those_of_the_schoolbook():
    # n^2 products, and n - 1 limbs and one carry that wrap around and are multiplied by 19.
    field = limbs.Unsaturated(2**255 - 19, 5)
    assert counted.count(field.program("mul"))["products"] == 25 + 4 + 1
    assert counted.count(field.program("add_lazy")) == {"products": 0, "carries": 0}
    assert counted.count(limbs.Preshifted(2**255 - 19, 5).program("mul"))["carries"] == 0


def test_every_workload_is_counted_and_measured_with_each_compiler(native):
    for workload in cost.WORKLOADS:
        for compiler in toolchain.compilers():
            own = native.where(workload=workload, code=compiler.family)
            assert {(figure.kind, figure.quantity) for figure in own} == {
                ("counted", "instructions"),
                ("counted", "bytes"),
                ("measured", "latency"),
                ("measured", "throughput"),
            }
    for figure in native.where(kind="measured"):
        assert 0 <= figure.quartiles[0] <= figure.value <= figure.quartiles[1]
    json.dumps([figure.to_json() for figure in native], allow_nan=False)


def test_formulas_count_the_products_of_the_literature():
    # On 5x51, a square has 15 distinct products and scales two limbs by 19, and a small multiple
    # has 5. Each also wraps one carry. A ladder step is 5M + 4S and one small multiple, as in
    # RFC 7748. Our addition chain for p - 2 is 12M + 254S, one product more than the best known.
    mul, sqr, small = 25 + 4 + 1, 15 + 2 + 1, 5 + 1
    step, inverse = 5 * mul + 4 * sqr + small, 12 * mul + 254 * sqr
    kernel = Kernel(limbs.Unsaturated(2**255 - 19, 5), ["inv", "scalar_mul"])
    figures = cost.Figures(counted.in_programs(kernel)).where(quantity="products")
    assert {figure.workload: figure.value for figure in figures} == {
        "mul": mul,
        "sqr": sqr,
        "inv": inverse,
        "ladder_step": step,
        "scalar_mul": 255 * step + inverse + mul,
    }


def test_code_that_computes_something_else_is_not_timed():
    kernel = Kernel(FIELD, ["add"])
    kernel.workloads["add"] = replace(kernel.workloads["add"], code="fe_sub(v, v, v + 1);")
    with pytest.raises(measured.WrongCode, match="disagrees with Python's integers on add"):
        measured.measure([kernel.compile(toolchain.find_compiler())])


def test_a_listing_follows_calls_and_sees_branches():
    text = """
        inner:  # a comment
            .cfi_startproc
            mul a0, a0, a0
            bgez a0, .L1
        .L1:
            ret
        unused:
            ret
        outer:
            call inner
            tail inner
    """
    listing = Listing(text, "riscv64")
    assert listing.flattened("outer") == ["mul a0, a0, a0", "bgez a0, .L1"] * 2
    assert len(list(listing.executed("outer"))) == 8
    assert listing.reachable("outer") == {"outer", "inner"}
    assert (listing.branches("outer"), listing.branches("unused")) == (2, 0)


def test_unknown_names_are_refused():
    assert cpus.find("Zen 3") is cost.CPUS["zen3"]
    with pytest.raises(InvalidInput, match="cortex-a9"):
        limbs.costs(FIELD, on=["z80"])
    with pytest.raises(InvalidInput, match="ladder_step"):
        limbs.costs(FIELD, of=["pairing"])
