"""The rule of each instruction form marks every bit that the CPU can change."""

import ctypes
import shutil
from random import Random

import pytest

from ctperf import toolchain
from ctperf.leaks.execution import proof_state
from ctperf.toolchain import host, lifter
from ctperf.toolchain.lifter import neon, x86_rules
from support import ROOT
from support.cpu import needs_cpu
from support.instruction_forms import forms_of, x86_forms
from support.rule_trials import Harness, faults
from support.tiers import tiered

pytestmark = pytest.mark.needs("clang-19")

# The fewest forms that must be lifted and must run, so that refusing them all cannot pass.
EMULATED = {
    "i386": 1200,
    "aarch64": 1100,
    "arm": 1000,
    "thumb": 750,
    "riscv64": 400,
    "riscv32": 280,
}


def own_harness():
    features = host.features()
    return Harness("x86_64", 64 if "avx512bw" in features else 32 if "avx" in features else 16)


# The long ones share their rules with x86-64, Thumb and RV64.
@pytest.mark.parametrize(
    "instruction_set", tiered(EMULATED, deep=..., long=["i386", "arm", "riscv32"])
)
def test_against_the_emulator(instruction_set):
    found, tried = faults(Harness(instruction_set), forms_of(instruction_set))
    assert found == []
    assert tried >= EMULATED[instruction_set]


def check_on_this_cpu(forms):
    """CPUs differ on undefined results. The proof then stops, which is safe but must be rare."""
    found, tried = faults(own_harness(), forms)
    assert [fault for fault in found if fault.endswith("unmarked")] == []
    assert tried >= 0.99 * len(forms), found


@pytest.mark.deep
def test_against_this_cpu():
    forms = forms_of("x86_64")
    assert len(forms) >= 1500
    check_on_this_cpu(forms)


@pytest.mark.deep
@needs_cpu("avx512bw")
def test_avx512_against_this_cpu():
    forms = x86_forms("x86_64", Random(0), evex=True, variants=2)  # 2,600 even on Skylake
    check_on_this_cpu(Random(0).sample(forms, 2000))


def some_forms(instruction_set, *mnemonics):
    return [f for f in forms_of(instruction_set, variants=99) if f.text.startswith(mnemonics)]


# A file of csrc/auditor/proof/, some text in it, and what takes its place.
PLANTED_IN_C = {
    "a sum has no carries": ("rules.h", "((least(a) + least(b)) ^ (most(a) + most(b))) |", ""),
    "AND trusts secret zeros": (
        "rules.h",
        "either & most(a) & most(b)",
        "either & a->value & b->value",
    ),
    "a product is too narrow": ("rules.h", "bit_length(most(a)) + bit_length(most(b))", "64"),
    "a shift ignores its count": ("rules.h", "if (!b->varies) {", "if (b) {"),
    "an order is always known": ("rules.h", "return order_varies(a, 0, b, 0);", "return 0;"),
    "a secret carry is public": ("rules.h", "upwards(either) : all", "either : 0"),
    "a store marks one byte": ("shadow.c", "value->secret, value->size)", "value->secret, 1)"),
}


@pytest.mark.deep
@pytest.mark.parametrize("planted", PLANTED_IN_C)
def test_a_fault_in_the_inner_loop_is_caught(planted, tmp_path, monkeypatch):
    name, right, wrong = PLANTED_IN_C[planted]
    shutil.copytree(ROOT / "csrc/auditor", tmp_path, dirs_exist_ok=True)
    file = tmp_path / "proof" / name
    assert file.read_text().count(right) == 1
    file.write_text(file.read_text().replace(right, wrong))
    sources = [each for each in file.parent.glob("*.c") if "x86_machine.h" not in each.read_text()]
    library = ctypes.CDLL(str(toolchain.build(sources, flags=["-O1"])))
    monkeypatch.setattr(proof_state, "proof_library", lambda: library)

    forms = some_forms("riscv64", "add", "and", "mul", "sll", "srl", "slt", "sub", "sd")
    assert any(faults(Harness("riscv64"), forms, seed=n, validates=False)[0] for n in range(8))


@pytest.fixture
def fresh_lifts():
    lifter._slot.cache_clear()
    lifter._anywhere.cache_clear()
    yield
    lifter._slot.cache_clear()
    lifter._anywhere.cache_clear()
    x86_rules.find.cache_clear()


def test_a_lost_accumulator_is_caught(fresh_lifts, monkeypatch):
    monkeypatch.setattr(neon, "_READS_TARGET", neon.re.compile("nothing"))
    (fault, *_), _ = faults(Harness("aarch64"), some_forms("aarch64", "umlal", "smlal", "mla"))
    assert fault.endswith("unmarked")


def test_lanes_that_are_too_narrow_are_caught(fresh_lifts, monkeypatch):
    monkeypatch.setitem(x86_rules.LANES, "q", 1)
    (fault, *_), _ = faults(own_harness(), some_forms("x86_64", "paddq", "psllq", "pmuludq"))
    assert fault.endswith("unmarked")


def test_a_wrong_value_stops_the_proof(fresh_lifts, monkeypatch):
    monkeypatch.setitem(neon._LOGIC, "orn", neon._LOGIC["orr"])
    found, _ = faults(Harness("arm"), [f for f in forms_of("arm") if f.text.startswith("vorn")])
    assert found
    assert all("MISLIFTED" in fault for fault in found)
