"""Instructions that share their nodes mean what each would mean if it were lifted in its place."""

from random import Random

import iced_x86 as iced
import pytest

from ctperf.toolchain import lifter
from ctperf.toolchain.lifter import x86
from ctperf.toolchain.lifter.ir import NONE, Op
from support.instruction_forms import forms_of
from support.snippets import built, found, marked, proved

TRANSFERS = {
    "call": "e8 00100000",
    "call back": "e8 00f0ffff",
    "call through memory": "ff15 00100000",
    "call through a register": "ffd0",
    "jump": "eb 10",
    "jump to the next": "eb 00",
    "jump to itself": "eb fe",
    "jump through memory": "ff25 00f0ffff",
    "branch": "75 80",
    "far branch": "0f82 00000100",
    "loop": "e2 f0",
    "return": "c3",
    "return and pop": "c2 1000",
}


def effects(lifted, places=()):
    """Its loads and effects as trees, with what is made from addresses worked out."""
    trees = []
    for op, size, a, b, c, imm, is_exact in lifted.nodes:
        operands = tuple(trees[n] for n in (a, b, c) if n != NONE)
        if op is Op.ADD and all(isinstance(each, int) for each in operands):
            trees.append(sum(operands) % 256**size)
        elif op is Op.ADD:
            trees.append((op, size, frozenset(operands)))
        elif op is Op.EXTRACT and isinstance(operands[0], int):
            trees.append((operands[0] >> 8 * imm) % 256**size)
        elif op is Op.ZEXT and isinstance(operands[0], int):
            trees.append(operands[0])
        elif op in (Op.CONST, Op.PLACED):
            trees.append(imm if op is Op.CONST else places[imm])
        elif op is Op.CHECK and isinstance(operands[0], int):
            trees.append(None)
        else:
            trees.append((op, size, imm, is_exact, operands))
    return {t for t in trees if isinstance(t, tuple) and (t[0] is Op.LOAD or t[0] >= Op.PUT)}


def is_shared(code, address):
    """Also checks its meaning."""
    (step,) = lifter.lift_run("x86_64", code, address)
    in_place = lifter._lifted("x86_64", next(x86.decode("x86_64", code, address)), False).whole
    assert effects(step.lifted, (address + len(code), step.target)) == effects(in_place), code.hex()
    return step.lifted is lifter.lift_run("x86_64", code, address + 0x1001)[0].lifted


@pytest.mark.parametrize("name", TRANSFERS)
def test_transfers(name):
    assert is_shared(bytes.fromhex(TRANSFERS[name]), 0x7F12_3456_FFFE)


def test_a_repeated_move_is_lifted_in_its_place():
    assert not is_shared(bytes.fromhex("f3a4"), 0x7F12_3456_FFFE)


@pytest.mark.deep
def test_every_form_with_a_relative_operand():
    rng, tried = Random(0), 0
    for form in forms_of("x86_64"):
        instruction = iced.Decoder(64, form.code).decode()
        if form.base and not instruction.is_vsib:
            address = rng.randrange(1 << 32, 1 << 47)
            instruction.memory_base, instruction.memory_index = iced.Register.RIP, 0
            instruction.memory_index_scale, instruction.memory_displ_size = 1, 8
            instruction.memory_displacement = address + rng.randrange(-(1 << 30), 1 << 30)
            (encoder := iced.Encoder(64)).encode(instruction, address)
            # The x87 keeps the address of its latest instruction.
            assert is_shared(encoder.take_buffer(), address) or form.text.startswith("f")
            tried += 1
    assert tried >= 700


def test_globals_are_told_apart():
    code = """static volatile uint32_t first, second;
    void f(const uint8_t *s, const uint8_t *table) {
        first = 7;
        second = s[0];
        sink = table[first];
        sink = table[second]; // address
    }"""
    assert found(proved(built(code, "secret:1,public:256"))) == marked(code)
