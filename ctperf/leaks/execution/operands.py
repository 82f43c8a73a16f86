"""The registers that an emulated instruction reveals, beyond its jumps and its memory accesses."""

import re

from ...toolchain.instructions import Instruction, Role

X86 = ("i386", "x86_64")

_WHOLE = 16  # Unicorn reads no more than a register holds.


def revealed(instruction: Instruction, instruction_set: str) -> tuple[list[str], int]:
    """Return their names, among words that name no register, and how many bytes of each count."""
    operands = instruction.operands.split(", ")
    if instruction.role is Role.PREFETCH:
        return re.findall(r"\b[a-z]\w+", instruction.operands.rpartition("[")[2]), 8
    if instruction.role is Role.MASKED_BITS:
        return operands[2:], 8
    if instruction.role is not Role.DIVISION:
        return [], 0
    if instruction_set in X86:
        return _x86_division(instruction.mnemonic, operands)
    if instruction_set.startswith("riscv"):
        return operands[1:], 4 if instruction.mnemonic.endswith(("w", ".s")) else 8
    return [re.sub(r"v(\d+)\..*", r"q\1", operand) for operand in operands[1:]], _WHOLE


def _x86_division(mnemonic: str, operands: list[str]) -> tuple[list[str], int]:
    if mnemonic in ("div", "idiv"):
        dividends = {
            r"byte|..?[lh]$|r\d+b$": ["ax"],
            r"word|[^r].$|r\d+w$": ["ax", "dx"],
            r"dword|e|r\d+d$": ["eax", "edx"],
            r"": ["rax", "rdx"],
        }
        width = next(pattern for pattern in dividends if re.match(pattern, operands[0]))
        return [*dividends[width], *operands], 8
    if mnemonic.startswith("f"):
        return ["st0", *(re.sub("[()]", "", operand) for operand in operands)], 10
    return operands["sqrt" in mnemonic :], {"ss": 4, "sd": 8}.get(mnemonic[-2:], _WHOLE)
