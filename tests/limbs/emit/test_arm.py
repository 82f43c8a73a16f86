"""The AArch64 and Thumb-2 emitters, under emulation, against Python's integers."""

import random
from dataclasses import replace

import pytest

from ctperf import InvalidInput
from ctperf.limbs import primes
from ctperf.limbs.emit import arm
from ctperf.limbs.ir.interpreter import residue, within_bounds
from ctperf.limbs.ir.program import Kind, Parameter
from ctperf.limbs.proof import prove
from ctperf.limbs.strategies import Folded, Montgomery
from support.arm import Functions, listing
from support.drafts import Draft

P25519 = 2**255 - 19
each_word = pytest.mark.parametrize("word", [32, 64])


@each_word
def test_random_programs(word):
    drafts = [Draft(seed, word, signed=False) for seed in range(200)]
    functions = Functions([draft.program() for draft in drafts])
    for seed, draft in enumerate(drafts):
        for number, (a, b, bit, expected) in enumerate(draft.cases()):
            overlap = (None, 0, 1)[number % 3]
            assert functions.call(seed, [a, b, [bit]], overlap) == expected, f"seed {seed}"


def in_halves(parameter):
    (whole,) = parameter.operands
    halves = (replace(whole, words=words) for words in (whole.words[:3], whole.words[3:]))
    return [Parameter(parameter.name, Kind.WORDS, (half,)) for half in halves]


@each_word
def test_five_parameters(word):
    """On ARMv7 the last two come on the stack."""
    drafts, programs = [Draft(seed, word, signed=False) for seed in range(30)], []
    for draft in drafts:
        a, b, bit = draft.program().parameters
        programs.append(replace(draft.program(), parameters=(*in_halves(a), *in_halves(b), bit)))
    functions = Functions(programs)
    for seed, draft in enumerate(drafts):
        for a, b, bit, expected in draft.cases():
            assert functions.call(seed, [a[:3], a[3:], b[:3], b[3:], [bit]]) == expected
    assert "refuted" not in {proof.outcome for proof in functions.proofs()}
    with pytest.raises(InvalidInput, match="more than 5 parameters"):
        listing(replace(programs[0], parameters=programs[0].parameters * 2))


@pytest.mark.parametrize(
    "field",
    [
        lambda: Folded(P25519, 32, "strips"),
        lambda: Montgomery(2**89 - 1, 32, "strips"),
        lambda: Montgomery(3**100 + 148, 32, "strips"),
        lambda: Montgomery(primes.NAMES["P-256"], 32, "strips"),
        lambda: Montgomery(primes.NAMES["P-521"], 64, "product"),
    ],
    ids=["8 words", "3 words", "5 words", "sparse", "spills on AArch64"],
)
def test_products(field):
    field, draw = field(), random.Random(1)
    programs = [field.program("mul"), field.program("sqr")]
    assert all(prove(program).proved for program in programs if field.word == 32)
    functions = Functions(programs)
    values = [0, 1, field.prime - 1, *(draw.randrange(field.prime) for _ in range(6))]
    for x in values:
        for index, factors in [(1, [x]), *((0, [x, y]) for y in values)]:
            (output,) = programs[index].outputs
            limbs = functions.call(index, [field.encode(each) for each in factors], overlap=0)
            assert within_bounds(output, limbs)
            assert residue(output, limbs, field.prime) == factors[0] * factors[-1] % field.prime


def mnemonics(field):
    return [line.split()[0] for line in listing(field.program("mul"))]


def test_interleaved_chains_are_parted():
    """Otherwise carries would pass through registers."""
    assert {"cset", "cmp"}.isdisjoint(mnemonics(Folded(P25519)))


def test_strips_use_one_instruction_for_each_product_and_save_loads():
    strips, rows = (mnemonics(Folded(P25519, 32, order)) for order in ("strips", "wide"))
    assert strips.count("umaal") + strips.count("umull") == 8 * 8 + 8
    assert strips.count("ldr") < rows.count("ldr") / 2


@pytest.mark.parametrize(("arch", "bits"), [("aarch64", 64), ("armv7", 32)])
def test_another_width_is_refused(arch, bits):
    with pytest.raises(InvalidInput, match=f"unsigned {bits}-bit words"):
        arm.function(Draft(0, 96 - bits, signed=False).program(), "f", arch)
