"""Lifting RV32GC and RV64GC, which p-code describes in full."""

import re
from collections.abc import Iterator

from ..instructions import Role
from . import pcode
from .builder import Builder
from .decoded import Decoded, disassemble, with_code
from .ir import Check, NotUnderstood

_REQUEST = bytes.fromhex("3365a500")  # or a0, a0, a0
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
    elif re.match(r"\.byte|csr|f[rs](csr|rm|flags)|rd|lr\.|sc\.", instruction.mnemonic):
        raise NotUnderstood
    else:
        multiplies = bool(_MULTIPLIES.match(instruction.mnemonic))
        translation = pcode.Translation(g, _named, multiplies=multiplies)
        translation.apply(pcode.operations(g, decoded.code, decoded.address))


def _named(g: Builder, name: str, inputs: list[int], size: int) -> int | None:
    if name != "fence":
        raise NotUnderstood
    return None
