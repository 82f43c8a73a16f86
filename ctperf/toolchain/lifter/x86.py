"""Lifting x86. Integer and x87 instructions come from p-code, and the rest from rules."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import Any

from iced_x86 import (
    Code,
    Decoder,
    EncodingKind,
    FlowControl,
    MemorySizeExt,
    OpKind,
    Register,
    RegisterExt,
    RflagsBits,
)

from . import pcode, x86_arithmetic, x86_lanes, x86_moves  # noqa: F401  (they register their rules)
from .builder import Builder
from .decoded import Decoded
from .ir import Check, Node, NotUnderstood, Op
from .x86_operands import MNEMONICS, Operands, is_vector
from .x86_patterns import with_pattern
from .x86_rules import FLAGS, find, opaque, rule, settle_flags

_REQUESTS = {b"\x48\x87\xdb": "RAX", b"\x87\xdb": "EAX"}  # xchg rbx, rbx
_IDLE = re.compile(r"(reserved)?nop|endbr\d+|[lsm]fence|pause|rdssp[dq]")
_PREFETCH = re.compile(r"prefetch\w*|clflush(opt)?|clwb|cldemote")
_ALIGNED_MOVE = re.compile(r"vmov(ap|dqa|nt)")
_TAKES_ANY_ADDRESS = re.compile(r"mov(up|dqu)|lddqu|pcmp[ei]str")
_MULTIPLIES = re.compile(r"f?i?mul")
# These move state that has no marks, or p-code has them wrong.
_NOT_UNDERSTOOD = re.compile(
    r"v?maskmov(q|dqu)|.*mxcsr|f?x(save|rstor).*|fn?s(ave|tenv)|frstor|fldenv"
    r"|lar|lsl|cmpxchg8b|aa[adms]|da[as]|fcmovnbe|fyl2x(p1)?"
)


def decode(instruction_set: str, code: bytes, address: int) -> Iterator[Decoded]:
    decoder = Decoder(64 if instruction_set == "x86_64" else 32, code, ip=address)
    for each in decoder:
        start = each.ip - address
        if each.code == Code.INVALID:
            yield Decoded(each.ip, code[start : start + 4], f"the bytes {code[start:][:4].hex()}")
            return
        is_fixed = each.is_ip_rel_memory_operand or each.flow_control != FlowControl.NEXT
        is_fixed |= each.is_string_instruction
        own = code[start : start + each.len]
        if is_fixed and instruction_set == "x86_64":
            yield with_pattern(decoder, each, own)
        else:
            yield Decoded(each.ip, own, each, not is_fixed)


@lru_cache(1 << 12)
def alignment(code: bytes) -> int:
    """Return what the address of a 64-bit instruction must be a multiple of, or else it faults."""
    each = Decoder(64, code).decode()
    name, size = MNEMONICS[each.mnemonic], MemorySizeExt.size(each.memory_size)
    is_legacy = each.encoding == EncodingKind.LEGACY and not _TAKES_ANY_ADDRESS.match(name)
    return size if size >= 16 and (is_legacy or _ALIGNED_MOVE.match(name)) else 1


def lift(g: Builder, decoded: Decoded) -> None:
    instruction = decoded.detail
    if isinstance(instruction, str):
        raise NotUnderstood
    name = MNEMONICS[instruction.mnemonic]
    kinds = [instruction.op_kind(n) for n in range(instruction.op_count)]
    registers = [instruction.op_register(n) for n, k in enumerate(kinds) if k == OpKind.REGISTER]
    is_simd = any(is_vector(each) or RegisterExt.is_k(each) for each in registers)
    is_simd |= instruction.encoding == EncodingKind.EVEX  # SLEIGH misreads some of these.
    if any(map(RegisterExt.is_mm, registers)) or _NOT_UNDERSTOOD.fullmatch(name):
        raise NotUnderstood
    undefined = _undefined_flags(instruction, name)
    for flag in (each for each, bit in FLAGS.items() if undefined & bit):
        g.get(flag)  # A CPU may keep its old value, which is therefore an input.
    if decoded.code in _REQUESTS and (len(decoded.code) == 3) == (g.layout.machine.word_bytes == 8):
        g.request(_REQUESTS[decoded.code])
    elif _IDLE.fullmatch(name):
        return
    elif not instruction.is_string_instruction and ((found := find(name)) or is_simd):
        ops, (function, groups) = Operands(g, instruction), found or (opaque, ())
        ops.check_masked_access()
        if not (g.for_values and x86_lanes.lift(ops)):
            function(ops, *groups)
    else:
        _lift_pcode(g, decoded, name)
        if OpKind.MEMORY in kinds and name != "lea" and not g.touches_memory:
            raise NotUnderstood
    settle_flags(g, instruction.rflags_modified, undefined, instruction.rflags_cleared)


def _undefined_flags(instruction: Any, name: str) -> int:
    undefined: int = instruction.rflags_undefined
    if instruction.rflags_modified and re.fullmatch("sh[lr]d|s[ah][lr]|r[oc][lr]", name):
        undefined |= RflagsBits.OF
    if re.fullmatch("fu?comip?", name):  # CPUs clear these, and Unicorn keeps them.
        undefined |= RflagsBits.OF | RflagsBits.SF
    if re.fullmatch("sal|sh[lr]", name) and _may_shift_out_all(instruction):
        undefined |= RflagsBits.CF
    return undefined


def _may_shift_out_all(instruction: Any) -> bool:
    """Counts go up to 31, which passes the width of a byte and of a word."""
    if instruction.op0_kind == OpKind.MEMORY:
        size = MemorySizeExt.size(instruction.memory_size)
    else:
        size = RegisterExt.size(instruction.op0_register)
    count = instruction.immediate8 if instruction.op1_kind == OpKind.IMMEDIATE8 else 31
    return bool(count % 32 >= 8 * size)


def _lift_pcode(g: Builder, decoded: Decoded, name: str) -> None:
    instruction: Any = decoded.detail
    if instruction.is_string_instruction and (
        instruction.has_rep_prefix or instruction.has_repne_prefix
    ):
        g.check(Check.BRANCH, g.get("RCX" if g.layout.machine.word_bytes == 8 else "ECX"))
    if re.fullmatch("fu?comip?", name):  # It clears a bit of a word that nothing lifted can read.
        g.put("FPUStatusWord", g.const(0, 2))
    translation = pcode.Translation(g, _named, multiplies=bool(_MULTIPLIES.match(name)))
    translation.apply(pcode.operations(g, decoded.code, decoded.address))
    target = instruction.op1_register if name in ("xadd", "xchg") else Register.NONE
    if RegisterExt.size(target) == 4:
        ops = Operands(g, instruction)
        ops.write_register(target, ops.read_register(target))  # P-code keeps the upper half.
    if name in ("fprem", "fprem1"):
        g.check(Check.DIVISION, *g.inputs())


def _named(g: Builder, name: str, inputs: list[int], size: int) -> int | None:
    if name not in ("LOCK", "UNLOCK"):
        raise NotUnderstood
    return None


@rule(_PREFETCH.pattern)
def _prefetch(ops: Operands, *_: str) -> None:
    ops.g.check(Check.ADDRESS, ops.address())


@rule("(tz|lz)cnt|bs([fr])")
def _count_zeros(ops: Operands, counted: str | None, scanned: str | None) -> None:
    """P-code does these with a loop."""
    g, (value,), size = ops.g, ops.last(), ops.size(0)
    count = g.unary(Op.CTZ if counted == "tz" or scanned == "f" else Op.CLZ, value, size)
    if counted:
        g.put("CF", g.is_zero(value))
        g.put("ZF", g.is_zero(count))
        ops.write([count])
        return
    position = g.with_constant(Op.XOR, count, (8 * size - 1) * (scanned == "r"))
    whole = RegisterExt.full_register(ops.register(0)) if size == 4 else ops.register(0)
    whole = whole if g.layout.machine.word_bytes == 8 else ops.register(0)
    (old,) = ops.read_register(whole)
    g.put("ZF", g.is_zero(value))
    ops.write_register(whole, [g.select(g.is_zero(value), old, g.resize(position, g.size(old)))])


@rule("ad([co])x")
def _add_with_one_flag(ops: Operands, letter: str) -> None:
    """As p-code has ADC. Its sum of nine bytes would slow the proof of any field's product."""
    g, (a,), (b,), flag = ops.g, ops.read(0), ops.read(1), f"{letter.upper()}F"
    carry, partial = g.resize(g.get(flag), ops.size(0)), g.binary(Op.ADD, a, b)
    g.put(flag, g.binary(Op.OR, g.binary(Op.CARRY, a, b), g.binary(Op.CARRY, partial, carry)))
    ops.write([g.binary(Op.ADD, partial, carry)])


@rule("movbe")
def _move_reversed(ops: Operands) -> None:
    ops.write([ops.g.join(ops.elements(ops.last(), 1)[::-1])])


@rule("xtest")
def _test_for_transaction(ops: Operands) -> None:
    """There is none, since XBEGIN is not understood. glibc asks in its AVX2 routines."""
    ops.g.put("ZF", ops.g.true)


@rule("pdep|pext")
def _masked_bits(ops: Operands) -> None:
    (value,), (mask,) = ops.read(1), ops.read(2)
    ops.g.check(Check.OPERAND, mask)
    ops.write([ops.g.unknown(ops.size(0), [value, mask])])


@rule("crc32|xgetbv")
def _computed_from_all(ops: Operands) -> None:
    opaque(ops)


@rule("cpuid")
def _identify(ops: Operands) -> None:
    """Callers leave anything in ECX for the leaves that ignore it."""
    g = ops.g
    leaf = g.get("EAX")
    ignores = g.with_constant(Op.LESS, g.with_constant(Op.AND, leaf, 0x7FFFFFFF), 4)
    answer = g.unknown(4, [leaf, g.select(ignores, g.const(0, 4), g.get("ECX"))])
    for register in (Register.EAX, Register.EBX, Register.ECX, Register.EDX):
        ops.write_register(register, [answer])


@rule("rdtsc(p?)")
def _read_clock(ops: Operands, has_core: str) -> None:
    for register in (Register.EAX, Register.EDX, Register.ECX)[: 2 + len(has_core)]:
        ops.write_register(register, [ops.g.append(Node(Op.CHANCE, 4, is_exact=False))])


@rule("rdrand|rdseed")
def _draw(ops: Operands) -> None:
    ops.write([ops.g.append(Node(Op.CHANCE, ops.size(0), imm=1, is_exact=False))])
    ops.g.put("CF", ops.g.unknown_bit([]))


@rule("syscall")
def _system_call(ops: Operands) -> None:
    """Whoever runs the code deals with the call's arguments and with its effect on memory."""
    g = ops.g
    if g.layout.machine.word_bytes != 8 or g.for_values:
        raise NotUnderstood
    g.put("R11", g.unknown(8, [g.get(flag) for flag in ("CF", "PF", "ZF", "SF", "OF")]))
    g.put("RAX", g.unknown(8, []))
    g.put("RCX", g.unknown(8, []))
