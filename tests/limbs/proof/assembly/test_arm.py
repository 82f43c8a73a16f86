"""ARM machine code read back: the emitter's passes, and planted faults do not."""

import random
import re
from itertools import islice

import pytest

from ctperf.limbs.emit.c import CModule
from ctperf.limbs.emit.target import TARGETS
from ctperf.limbs.ir.interpreter import run
from ctperf.limbs.proof import prove_module
from ctperf.limbs.proof.inputs.patterns import patterns
from ctperf.limbs.strategies import Folded, Montgomery, Unsaturated
from support.arm import ARCH, Functions, listing
from support.drafts import Draft

P25519 = 2**255 - 19
P192 = 2**192 - 2**64 - 1
SCANNING = {64: "operand", 32: "strips"}


@pytest.mark.parametrize(
    "field",
    [lambda: Unsaturated(P25519, 5), lambda: Montgomery(2**127 - 1, 32)],
    ids=["double words", "two chains"],
)
def test_other_strategies_than_those_shipped_are_proved(field):
    field = field()
    module = CModule(field, target=TARGETS[ARCH[field.word]])
    proofs = prove_module(module)
    assert [str(proof) for proof in proofs if not proof.proved] == []
    assert sum("machine code" in proof.name for proof in proofs) >= len(module.programs)


BOTH = {
    "dropped carry": (r"^adcs ", "adds ", "differs"),
    "flag not set": (r"^adcs ", "adc ", "differs"),
    "wrong constant": (r"#0x26\b", "#0x13", "differs"),
    "wrong mask": (r"^(ubfx .*)#\d+$", r"\1#30", "differs"),
    "read past the input": (r"\[(.)2, #16\]", r"[\g<1>2, #32]", "no input"),
    "write past the output": (r"\[(.)0, #16\]", r"[\g<1>0, #32]", "writes outside"),
    "output left out": (r"^st.*0, #16\]", "", "never written"),
}
PLANTED = {
    64: {
        "wrong half": (r"^umulh", "mul", "differs"),
        "early store": (r"^(\.cfi_startproc)", r"\1; str x9, [x0]", "may overlap"),
        "register not saved": (r"^ret", "mov x28, #0; ret", "x28 is not restored"),
        "return address": (r"^ret", "mov x30, x0; ret", "x30 is not restored"),
        "stack left low": (r"^ret", "sub sp, sp, #16; ret", "sp is not restored"),
        "stack misaligned": (r"^ret", "sub sp, sp, #8; add sp, sp, #8; ret", "leaves the frame"),
        "below the frame": (r"^ret", "stp x1, x2, [sp, #-16]; ret", "writes outside"),
        "secret address": (r"^ret", "ldr x1, [x0]; ldr x1, [x1]; ret", "no fixed offset"),
    },
    32: {
        "addends dropped": (r"^umaal", "umull", "differs"),
        "early store": (r"^(push.*)", r"\1; str r3, [r0]", "may overlap"),
        "register not restored": (r"^pop \{r4, r5", "pop {r3, r5", "r4 is not restored"),
        "return address": (r"^(push.*)", r"mov lr, r3; \1", "returns elsewhere"),
        "no return": (r"^pop.*", "", "does not return"),
    },
}
UNREADABLE = {
    64: {
        "branch": (r"^ret", "b.cs 1f; 1: ret"),
        "division": (r"^ret", "udiv x1, x2, x3; ret"),
        "half a register": (r"^ret", "add w1, w2, w3; ret"),
        "shifted operand": (r"^(adds .*)", r"\1, lsl #1"),
        "write-back": (r"^(ldp .*#16\])", r"\1!"),
        "indexed address": (r"^ret", "ldr x1, [x0, x2]; ret"),
        "the platform's register": (r"^ret", "mov x18, x1; ret"),
    },
    32: {
        "conditional execution": (r"^pop", "it cs; movcs r1, r2; pop"),
        "flags written in passing": (r"^adcs", "lsls r1, r1, #1; adcs"),
        "selection by no mask": (r"^pop", "ldr r1, [r0]; uadd8 r1, r1, r1; pop"),
        "selection by no flag": (r"^pop", "sel r1, r2, r3; pop"),
        "write to the counter": (r"^pop", "mov pc, r1; pop"),
    },
}


@pytest.mark.parametrize("word", [32, 64])
def test_planted_faults_are_caught(word):
    program = Folded(P25519, word, SCANNING[word]).program("mul")
    text, wrong = "\n".join(listing(program)), BOTH | PLANTED[word]
    planted = wrong | UNREADABLE[word]
    texts = [re.sub(old, new, text, count=1, flags=re.M) for old, new, *_ in planted.values()]
    assert [name for name, each in zip(planted, texts, strict=True) if each == text] == []
    listings = [each.splitlines() for each in (text, *texts)]
    sound, *proofs = Functions([program] * len(listings), listings).proofs()
    assert sound.proved
    for name, proof in zip(planted, proofs, strict=True):
        assert proof.outcome == ("refuted" if name in wrong else "unknown"), (name, proof.reason)
        assert re.search(wrong[name][2] if name in wrong else "^at ", proof.reason), name


@pytest.mark.parametrize("word", [32, 64])
def test_right_code_is_never_refuted(word):
    """Random programs use every instruction, and a refutation would run its model on integers."""
    proofs = Functions([Draft(seed, word, signed=False).program() for seed in range(60)]).proofs()
    assert [
        str(proof) for proof in proofs if proof.outcome == "refuted" or "at +" in str(proof)
    ] == []


def damaged(lines, draw):
    """One instruction goes, changes places with the next, or has its last operands swapped."""
    at = draw.choice([i for i, line in enumerate(lines) if re.match(r"[a-z]+ [xr]\d", line)])
    swapped = re.sub(r"([xr]\d+), ([xr]\d+)(, hs|, lo)?$", r"\2, \1\3", lines[at])
    changes = [[lines[at + 1]], [lines[at + 1], lines[at]], [swapped, lines[at + 1]]]
    return [*lines[:at], *draw.choice(changes), *lines[at + 2 :]]


@pytest.mark.deep
@pytest.mark.parametrize("word", [32, 64])
def test_damaged_code_that_is_still_proved_runs_correctly(word):
    """The emulator is the judge of what the instructions mean."""
    program, draw = Montgomery(P192, word, SCANNING[word]).program("sqr"), random.Random(word)
    functions = Functions([program] * 40, [damaged(listing(program), draw) for _ in range(40)])
    survivors = [i for i, proof in enumerate(functions.proofs()) if proof.proved]
    assert 0 < len(survivors) < 40
    for inputs in islice(patterns(program), 60):
        (expected,) = run(program, *inputs).outputs
        for i in survivors:
            assert tuple(functions.call(i, inputs, overlap=0)) == expected
