"""Lifting RV32GC and RV64GC."""

import re
from collections.abc import Iterator

from ..instructions import Instruction, Role
from . import pcode
from .builder import Builder
from .decoded import Decoded, disassemble, with_code
from .ir import Check, NotUnderstood, Op

_REQUEST = bytes.fromhex("3365a500")  # or a0, a0, a0
_COMPUTES_FLOAT = re.compile(r"f(?!ence|[ls][wd]$)")
_MULTIPLIES = re.compile(r"f?n?m(ul|add|sub)")


def decode(instruction_set: str, code: bytes, address: int) -> Iterator[Decoded]:
    for each in disassemble(instruction_set, code, address):
        is_relocatable = each.role is Role.PLAIN and each.mnemonic != "auipc"
        yield with_code(each, code, address, is_relocatable)


def lift(g: Builder, decoded: Decoded) -> None:
    instruction = decoded.detail
    if decoded.code == _REQUEST:
        g.request("a4")
    elif instruction.role is Role.PREFETCH:
        if (base := instruction.operands.split(", ")[1]) != "zero":
            g.check(Check.ADDRESS, g.get(base))
    elif re.match(r"\.byte|csr|f[rs](csr|rm|flags)|rd|c\.f[ls]w", instruction.mnemonic):
        raise NotUnderstood
    elif instruction.mnemonic.startswith(("lr.", "sc.")):
        _transfer_reserved(g, instruction)
    elif _COMPUTES_FLOAT.match(instruction.mnemonic):
        _compute_float(g, instruction)
    else:
        multiplies = bool(_MULTIPLIES.match(instruction.mnemonic))
        translation = pcode.Translation(g, _named, multiplies=multiplies)
        translation.apply(pcode.operations(g, decoded.code, decoded.address))


def _transfer_reserved(g: Builder, instruction: Instruction) -> None:
    """With one thread, a conditional store succeeds."""
    target, *source, base = re.findall(r"\w+", instruction.operands)
    size, word = 4 if instruction.mnemonic[3] == "w" else 8, g.layout.machine.word_bytes
    address, *stored = (g.const(0, word) if n == "zero" else g.get(n) for n in (base, *source))
    if stored:
        g.store(address, g.resize(stored[0], size))
    result = g.const(0, word) if stored else g.resize(g.load(address, size), word, Op.SEXT)
    if target != "zero":
        g.put(target, result)


def _compute_float(g: Builder, instruction: Instruction) -> None:
    """P-code forgets that a narrow result fills its register."""
    target, *names = (each for each in instruction.operands.split(", ") if each in g.layout.named)
    inputs = [g.get(name) for name in names if name != "zero"]
    if instruction.role is Role.DIVISION:
        g.check(Check.DIVISION, *inputs)
    elif _MULTIPLIES.match(instruction.mnemonic):
        g.check(Check.MULTIPLICATION, *inputs)
    if target != "zero":
        g.put(target, g.unknown(g.layout.named[target][1], inputs))


def _named(g: Builder, name: str, inputs: list[int], size: int) -> int | None:
    if name != "fence":
        raise NotUnderstood
    return None
