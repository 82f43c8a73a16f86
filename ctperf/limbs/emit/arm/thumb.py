"""Thumb-2 with the DSP instructions, as on ARMv7-A and Cortex-M4.

UMAAL forms a * b + c + d in two words, so a row of products needs no flag. SEL chooses by the GE
flags, which leaves the carry alone and makes no instruction conditional.
"""

from collections.abc import Sequence

from ...ir.program import Program
from ...ir.words import Op, Source, Step, Word
from ..narrowing import Halves, Rewriter
from .instruction_set import Body, InstructionSet
from .selection import Selection


class _Accumulating(Rewriter):
    """A product and up to two words added to it become one MULX, with those as further sources."""

    def __init__(self, bits: int, first_index: int) -> None:
        super().__init__(bits, first_index)
        self._terms: dict[Halves, tuple[Source, ...]] = {}

    def append(self, step: Step) -> None:
        if step.op is Op.MULX:
            self._terms[step.results[0], step.results[1]] = step.sources
        super().append(step)

    def compute(self, step: Step, pairs: list[Halves]) -> Halves:
        for product, (word, high) in (pairs, pairs[::-1]) if step.op is Op.ADD else ():
            if high == 0 and len(self._terms.get(product, ())) in (2, 3):
                return self.two(Op.MULX, *self._terms[product], word)
        return super().compute(step, pairs)


class _Selection(Selection):
    def __init__(self, program: Program, steps: Sequence[Step]) -> None:
        super().__init__(program, steps)
        self._masks: dict[Source, tuple[Word, bool]] = {}  # of each bit, and if it is inverted
        self._in_ge: Word | None = None

    def is_immediate(self, mnemonic: str, value: int) -> bool:
        return value < 256

    def load_flag(self, bit: Source, *, inverted: bool) -> None:
        if inverted:
            self.compute("rsbs {}, {}, #0", bit)
        else:
            self.emit("cmp {}, #1", [], bit)

    def store_flag(self, bit: Word, *, inverted: bool) -> None:
        if inverted:
            self.emit("rsb {}, {}, #0", [bit], self._mask(bit)[0])
        else:
            self.emit("adc {}, {}, #0", [bit], 0)

    def _mask(self, bit: Source) -> tuple[Word, bool]:
        if bit not in self._masks:
            if self.flag and self.flag[0] == bit:  # x - x - (1 - C), whatever x is
                self._masks[bit] = self.compute("sbc {0}, {0}, {0}"), not self.flag[1]
            else:
                self._masks[bit] = self.compute("rsb {}, {}, #0", bit), False
        return self._masks[bit]

    def _mulx(self, step: Step, a: Source, b: Source, *addends: Source) -> None:
        if addends:
            self.emit("umaal {}, {}, {}, {}", step.results, *(*addends, 0)[:2], a, b, tied=True)
        else:
            self.emit("umull {}, {}, {}, {}", step.results, a, b)

    def _funnel(self, step: Step, low: Source, high: Source) -> None:
        shifted = self.compute(f"lsr {{}}, {{}}, #{step.cut}", low)
        self.emit(f"add {{}}, {{}}, {{}}, lsl #{32 - step.cut}", step.results, shifted, high)

    def _select(self, step: Step, bit: Source, if_clear: Source, if_set: Source) -> None:
        mask, inverted = self._mask(bit)
        if inverted:
            if_clear, if_set = if_set, if_clear
        if if_clear == 0:
            self.binary("and", step.results[0], mask, if_set)
        elif if_set == 0:
            self.emit("bic {}, {}, {}", step.results, if_clear, mask)
        else:
            if self._in_ge != mask:
                self.compute("uadd8 {0}, {1}, {1}", mask)
                self._in_ge = mask
            self.emit("sel {}, {}, {}", step.results, if_set, if_clear)


def _constant(register: str, value: int) -> list[str]:
    if value >= (1 << 32) - 256:
        return [f"mvn {register}, #{(1 << 32) - 1 - value}"]
    upper = [f"movt {register}, #{value >> 16:#x}"] if value >> 16 else []
    return [f"movw {register}, #{value & 0xFFFF:#x}", *upper]


def _framed(body: Body) -> list[str]:
    """Add the prologue and epilogue. A leaf function needs its stack aligned only to a word."""
    saved = [register for register in body.saved if register != "lr"]
    entry, leave = [], ["bx lr"]
    if body.saved:
        entry = [f"push {{{', '.join([*saved, 'lr'])}}}"]
        leave = [f"pop {{{', '.join([*saved, 'pc'])}}}"]
    for i, register in enumerate(body.from_stack):
        entry.append(f"ldr {register}, [sp, #{4 * (len(saved) + 1 + i)}]")
    if body.frame_bytes:
        entry.append(f"sub sp, sp, #{body.frame_bytes}")
        leave.insert(0, f"add sp, sp, #{body.frame_bytes}")
    return [*entry, *body.lines, *leave]


INSTRUCTION_SET = InstructionSet(
    bits=32,
    volatile=("r0", "r1", "r2", "r3", "r12"),
    preserved=(*(f"r{i}" for i in range(4, 12)), "lr"),
    arguments=4,
    zero=None,
    pair_mnemonics=("ldrd", "strd"),
    pair_reach=1020,
    reach=4088,
    multiplies_early=False,
    directives=(".syntax unified", ".thumb", ".p2align 2", ".thumb_func"),
    rewriter=_Accumulating,
    selection=_Selection,
    constant=_constant,
    framed=_framed,
)
