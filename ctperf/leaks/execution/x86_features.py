"""An emulated x86 that claims every feature, so that code picks its path for the newest CPUs."""

from ...toolchain.emulator import Emulator
from ...toolchain.instructions import Instruction

QUESTIONS = ("cpuid", "xgetbv")

# Those, and what Unicorn either lacks or computes wrongly in silence: AVX, AVX-512, SHA and GFNI.
DELEGATED = r"cpuid|xgetbv|v|k|sha\d|gf2p|pclmul|rdrand|rdseed|\.byte"

_ALL = 0xFFFFFFFF
_INTEL = tuple(int.from_bytes(part, "little") for part in (b"Genu", b"ntel", b"ineI"))
_LEAVES = {  # eax, ebx, ecx and edx
    0: (7, *_INTEL),
    1: (0x806F8, 0, _ALL, _ALL),
    7: (0, _ALL, _ALL, _ALL),
    0x80000000: (0x80000001, 0, 0, 0),
    0x80000001: (0, 0, _ALL, _ALL),
}
_SAVED_REGISTERS = 0xE7  # x87, SSE, AVX and AVX-512


def answer(cpu: Emulator, question: Instruction) -> None:
    """Do in its place what a CPUID or XGETBV would do, and move past it."""
    if question.mnemonic == "cpuid":
        leaf = _LEAVES.get(cpu.read_register("eax"), (0, 0, 0, 0))
        values = dict(zip(("ax", "bx", "cx", "dx"), leaf, strict=True))
    else:
        values = {"ax": _SAVED_REGISTERS, "dx": 0}
    for name, value in {**values, "ip": question.address + question.size}.items():
        cpu.write_register(("r" if cpu.image.word_bytes == 8 else "e") + name, value)
