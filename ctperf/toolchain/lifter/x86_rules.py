"""A table of rules for x86 instructions, each under a pattern of mnemonics."""

import re
from collections.abc import Callable
from functools import cache, reduce

from iced_x86 import InstructionInfoFactory, OpAccess, RegisterExt, RflagsBits

from .builder import Builder
from .ir import Check, NotUnderstood, Op
from .x86_operands import Operands, is_vector

# It takes the groups of its pattern after the operands.
Rule = Callable[..., None]

FLAGS = {name: getattr(RflagsBits, name) for name in ("CF", "PF", "ZF", "SF", "DF", "OF")}
LANES = {"b": 1, "w": 2, "d": 4, "q": 8, "ps": 4, "pd": 8, "ss": 4, "sd": 8}

_READS = (OpAccess.READ, OpAccess.COND_READ, OpAccess.READ_WRITE, OpAccess.READ_COND_WRITE)
_WRITES = (OpAccess.WRITE, OpAccess.COND_WRITE, OpAccess.READ_WRITE, OpAccess.READ_COND_WRITE)
_RULES: list[tuple[re.Pattern[str], Rule]] = []


def rule(pattern: str) -> Callable[[Rule], Rule]:
    """Register a rule. Its pattern leaves out the v that starts the name of an AVX form."""

    def register(function: Rule) -> Rule:
        _RULES.append((re.compile(f"v?(?:{pattern})"), function))
        return function

    return register


@cache
def find(name: str) -> tuple[Rule, tuple[str, ...]] | None:
    matches = ((function, pattern.fullmatch(name)) for pattern, function in _RULES)
    return next(((function, match.groups()) for function, match in matches if match), None)


def opaque(ops: Operands) -> None:
    """The rule that is always safe: each bit that is written depends on each bit that is read."""
    g, info = ops.g, InstructionInfoFactory().info(ops.instruction)
    if len(info.used_memory()) != (ops.memory is not None) or ops.instruction.is_vsib:
        raise NotUnderstood
    used = info.used_registers()
    kept = (*_READS, OpAccess.COND_WRITE)
    read = (each.register for each in used if each.access in kept)
    inputs = [
        n
        for each in read
        if not RegisterExt.is_segment_register(each)
        for n in ops.read_register(each)
    ]
    inputs += (g.get(name) for name, bit in FLAGS.items() if ops.instruction.rflags_read & bit)
    access = OpAccess.NONE if ops.memory is None else info.op_access(ops.memory)
    if ops.memory is not None and access in kept:
        inputs += ops.read(ops.memory)
    if re.search("div|sqrt", ops.name):
        g.check(Check.DIVISION, *inputs)
    elif re.search("mul|madd|msub|dp", ops.name):
        g.check(Check.MULTIPLICATION, *inputs)
    result, ops.is_masked = g.unknown(16, inputs), False
    if access in _WRITES:
        ops.write([g.extract(result, 0, min(ops.span, 16))] * -(-ops.span // 16))
    for register in (each.register for each in used if each.access in _WRITES):
        count = ops.size(0) // 16 if is_vector(register) and ops.count else 1
        ops.write_register(register, [result] * max(count, 1))
    settle_flags(ops.g, ops.instruction.rflags_modified, 0, 0)


def settle_flags(g: Builder, modified: int, undefined: int, cleared: int) -> None:
    """Make each flag that changes, but has no rule or no defined value, depend on all inputs."""
    names = [name for name, bit in FLAGS.items() if modified & bit]
    for name in (each for each in names if undefined & FLAGS[each] or not g.is_written(each)):
        if cleared & ~undefined & FLAGS[name]:
            g.put(name, g.const(0, 1))
        else:
            g.put(name, g.unknown_bit(g.inputs()))


def any_set(g: Builder, parts: list[int]) -> int:
    return g.negate(g.is_zero(reduce(lambda a, b: g.binary(Op.OR, a, b), parts)))
