"""The registers of each instruction set, under their names in SLEIGH and in Unicorn."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple


class Register(NamedTuple):
    """`source` is Unicorn's register that holds it, or nothing if its value cannot be read."""

    name: str
    size: int
    source: str = ""
    bit: int | None = None  # of the source, for a flag


@dataclass(frozen=True)
class Machine:
    """SLEIGH's other registers are scratch: an instruction must write one before it reads it."""

    language: str
    word_bytes: int
    registers: tuple[Register, ...]
    rounding_mode: str = ""  # the register that holds it, if lifted code can write one

    @cached_property
    def numbers(self) -> dict[str, int]:
        return {register.name: number for number, register in enumerate(self.registers)}

    @cached_property
    def flags(self) -> frozenset[int]:
        return frozenset(n for n, each in enumerate(self.registers) if each.bit is not None)


def _plain(names: Iterable[str], size: int) -> list[Register]:
    return [Register(name, size, name.lower()) for name in names]


def _numbered(prefix: str, numbers: Iterable[int]) -> list[str]:
    return [f"{prefix}{number}" for number in numbers]


def _flags(source: str, **bits: int) -> list[Register]:
    return [Register(name, 1, source, bit) for name, bit in bits.items()]


_X86_WORDS = ("AX", "CX", "DX", "BX", "SP", "BP", "SI", "DI")


def _x86(words: list[Register], vectors: int) -> tuple[Register, ...]:
    return (
        *words,
        *_flags("eflags", CF=0, PF=2, ZF=6, SF=7, DF=10, OF=11),
        *(Register(f"ZMM{number}", 64, f"xmm{number}") for number in range(vectors)),
        *_plain(_numbered("K", range(8)), 8),
        *(Register(name, 10) for name in _numbered("ST", range(8))),
        Register("FPUControlWord", 2),
    )


_X86_64 = [
    *_plain([*(f"R{name}" for name in _X86_WORDS), *_numbered("R", range(8, 16))], 8),
    Register("FS_OFFSET", 8, "fs_base"),
]

_ARM = (
    *_plain([*_numbered("r", range(13)), "sp", "lr"], 4),
    *_flags("cpsr", NG=31, ZR=30, CY=29, OV=28, Q=27, GE1=16, GE2=17, GE3=18, GE4=19),
    *_plain(_numbered("q", range(16)), 16),
    Register("fpscr", 4),
)

_AARCH64 = (
    *_plain([*_numbered("x", range(31)), "sp", "tpidr_el0"], 8),
    *_flags("nzcv", NG=31, ZR=30, CY=29, OV=28),
    *_plain(_numbered("q", range(32)), 16),
)


def _riscv(word_bytes: int) -> tuple[Register, ...]:
    words = ["ra", "sp", "gp", "tp", *_numbered("t", range(7)), *_numbered("s", range(12))]
    floats = _numbered("ft", range(12)) + _numbered("fs", range(12)) + _numbered("fa", range(8))
    return (
        *_plain([*words, *_numbered("a", range(8))], word_bytes),
        *(Register(name, 8) for name in floats),
    )


# By the names of instructions.Disassembler.
MACHINES = {
    "x86_64": Machine("x86:LE:64:default", 8, _x86(_X86_64, 32), "FPUControlWord"),
    "i386": Machine(
        "x86:LE:32:default", 4, _x86(_plain((f"E{n}" for n in _X86_WORDS), 4), 8), "FPUControlWord"
    ),
    "aarch64": Machine("AARCH64:LE:64:v8A", 8, _AARCH64),
    "arm": Machine("ARM:LE:32:v8", 4, _ARM),
    "thumb": Machine("ARM:LE:32:v8T", 4, _ARM),
    "riscv64": Machine("RISCV:LE:64:RV64GC", 8, _riscv(8)),
    "riscv32": Machine("RISCV:LE:32:RV32GC", 4, _riscv(4)),
}
