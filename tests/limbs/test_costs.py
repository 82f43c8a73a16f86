import json
from dataclasses import replace

import pytest

from ctperf import InvalidInput, limbs, toolchain
from ctperf._table import Table
from ctperf.limbs import cost
from ctperf.limbs.cost import counted, cpus, mca, measured
from ctperf.limbs.cost.kernels import Kernel
from ctperf.limbs.cost.listing import Listing
from ctperf.limbs.strategies.avx2 import Avx2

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


def test_a_scalar_multiplication_counts_its_ladder_and_its_inversion(native):
    def products(workload):
        return native.least(workload=workload, quantity="products").value

    parts = 130 * products("ladder_step") + products("inv") + products("mul")
    assert products("scalar_mul") == parts
    assert products("inv") > 129 * products("sqr")


def test_code_that_computes_something_else_is_not_timed():
    kernel = Kernel(FIELD, ["add"])
    kernel.workloads["add"] = replace(kernel.workloads["add"], code="fe_sub(v, v, v + 1);")
    with pytest.raises(measured.WrongCode, match="disagrees with Python's integers on add"):
        measured.measure([kernel.compile(toolchain.find_compiler())])


@pytest.mark.needs("clang-19", "llvm-mca-19")
@pytest.mark.parametrize("cpu", cost.CPUS.values(), ids=cost.CPUS)
def test_each_cpu_has_a_working_model(cpu):
    figures = limbs.costs(limbs.Montgomery(2**64 - 59, 32), on=[cpu.name], of=["mul"])
    assert not figures.where(kind="measured")
    for model in cpu.models:
        cycles = figures.least(kind="modelled", model=model.name, code="clang")
        executed = figures.least(quantity="instructions", code="clang")
        assert executed.value / 8 < cycles.value < executed.value * 8
        assert (cycles.unit, cycles.cpu) == ("cycles", cpu.name)


@pytest.mark.needs("clang-19", "llvm-mca-19")
def test_lanes_are_costed_per_element():
    field = Avx2(P, 5)
    figure = limbs.costs(field, on=["skylake"], of=["mul"]).least(kind="modelled", code="clang")
    lines = cost.instructions(field, on="skylake")["clang"]
    assert figure.per_element
    assert figure.value == cost.CPUS["skylake"].models[0].cycles(lines) / 4


def test_a_missing_model_is_a_note(monkeypatch):
    monkeypatch.setattr(mca, "installed", list)
    figures = limbs.costs(FIELD, on=["skylake"], of=["add"])
    assert figures.where(kind="counted")
    assert not figures.where(kind="modelled")
    assert "apt install llvm" in repr(figures)


@pytest.mark.needs("llvm-mca-19")
@pytest.mark.parametrize(
    ("listed", "single"),
    [
        ("pop {r4, r5}", ["ldr r4, [sp]", "ldr r5, [sp]"]),
        ("vpop {d8, d9}", ["vldr d8, [sp]", "vldr d9, [sp]"]),
        ("vldmia lr, {d18, d19}", ["vldr d18, [lr]", "vldr d19, [lr]"]),
    ],
)
def test_a_register_list_costs_its_single_loads_on_the_cortex_a9(listed, single):
    (model,) = cpus.find("cortex-a9").models
    assert model.cycles([listed] * 2) == pytest.approx(model.cycles(single * 2), rel=0.01)


@pytest.mark.needs("llvm-mca-19")
def test_an_instruction_that_the_model_skips_is_an_error():
    with pytest.raises(mca.ModelFailed, match="cannot model skylake"):
        mca.Mca("x86_64", "skylake").cycles(["addq %rax, %rbx", "nonsense %rax"])


@pytest.mark.parametrize(
    ("lines", "cycles"),
    [
        (["add a0, a0, a1"] * 4, 4),  # a chain
        (["add a0, a4, a5", "add a1, a4, a5", "add a2, a4, a5", "add a3, a4, a5"], 2),  # pairs
        (["mul a0, a0, a1"] * 2, 6),  # the multiplier's latency
        (["mul a0, a4, a5", "mulhu a1, a4, a5"], 2),  # one multiplier
        (["ld a0, 0(a0)"], 3),
        (["sd a0, 0(sp)", "sd a0, 8(sp)"], 2),  # one port, and a store writes no register
    ],
)
def test_the_in_order_model_follows_its_rules(lines, cycles):
    assert cost.InOrder().cycles(lines) == cycles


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


def test_a_table_keeps_text_as_text(monkeypatch):
    table = Table(["Name", "ns\nmeasured"], [["<b>|\x1b[2J", 1234.5], ["word " * 20, None]])
    assert "<b>|" not in table._repr_html_()
    assert r"<b>\|" in table.markdown()
    monkeypatch.setenv("COLUMNS", "40")
    assert "\x1b" not in repr(table)
    assert max(map(len, repr(table).splitlines())) <= 40
    assert repr(table).count("word") == 20


@pytest.mark.deep
@pytest.mark.needs("clang-19", "llvm-mca-19")
def test_every_model_but_one_is_checked_against_something():
    checks = cost.check_models()
    assert {check.cpu for check in checks.checks} == {"native", *cost.CPUS} - {"cortex-a53"}
    assert "Cortex-A53" in repr(checks)
    published = [c.observed for c in checks.checks if c.cpu == "sifive-u74"][:3]
    assert published == pytest.approx([1, 449_980 / 412_764, 304_902 / 412_764])
