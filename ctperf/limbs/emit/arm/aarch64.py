"""AArch64: MUL and UMULH make the halves of a product apart, and ADCS sums them."""

from dataclasses import replace

from ...ir.words import Op, Source, Step, Word
from ..narrowing import Rewriter
from .instruction_set import Body, InstructionSet
from .selection import Selection

_LARGEST_ADJUSTMENT = 4080  # of the stack pointer, in one instruction


class _HalvesApart(Rewriter):
    """Each half of a product gets a step of its own, to be scheduled where it is needed."""

    def append(self, step: Step) -> None:
        if step.op is Op.MULX:
            low, high = step.results
            super().append(replace(step, op=Op.MULLO, results=(low,)))
            step = replace(step, results=(self.fresh(), high))
        super().append(step)


class _Selection(Selection):
    def is_immediate(self, mnemonic: str, value: int) -> bool:
        return mnemonic.startswith(("add", "sub")) and 0 < value < 1 << 12

    def binary(self, mnemonic: str, result: Word, a: Source, b: Source) -> None:
        if a == 0:  # Beside an immediate, the zero register would be read as the stack pointer.
            self.emit(f"{mnemonic} {{}}, {{}}, {{}}", [result], a, b)
        else:
            super().binary(mnemonic, result, a, b)

    def load_flag(self, bit: Source, *, inverted: bool) -> None:
        self.emit("cmp {}, {}", [], *((0, bit) if inverted else (bit, 1)))

    def store_flag(self, bit: Word, *, inverted: bool) -> None:
        self.emit(f"cset {{}}, {'lo' if inverted else 'hs'}", [bit])

    def _mulx(self, step: Step, a: Source, b: Source) -> None:
        a, b = (b, a) if isinstance(a, int) else (a, b)
        if isinstance(b, int) and b > 1 and b.bit_count() == 1:
            self.emit(f"lsr {{}}, {{}}, #{65 - b.bit_length()}", step.results[1:], a)
        else:
            self.emit("umulh {}, {}, {}", step.results[1:], a, b)

    def _funnel(self, step: Step, low: Source, high: Source) -> None:
        self.emit(f"extr {{}}, {{}}, {{}}, #{step.cut}", step.results, high, low)

    def _select(self, step: Step, bit: Source, if_clear: Source, if_set: Source) -> None:
        self.as_words(if_clear, if_set)
        inverted = self.flag != (bit, False)
        self.to_flag(bit, inverted=inverted)
        condition = "lo" if inverted else "hs"
        self.emit(f"csel {{}}, {{}}, {{}}, {condition}", step.results, if_set, if_clear)


def _constant(register: str, value: int) -> list[str]:
    """Load a constant 16 bits at a time, starting from zeros or ones, whichever is shorter."""
    quarters = [(value >> shift) & 0xFFFF for shift in range(0, 64, 16)]
    background = 0xFFFF if quarters.count(0xFFFF) > quarters.count(0) else 0
    first, *others = [i for i, quarter in enumerate(quarters) if quarter != background] or [0]
    start = "movn" if background else "movz"
    return [
        f"{start} {register}, #{quarters[first] ^ background:#x}, lsl #{16 * first}",
        *(f"movk {register}, #{quarters[i]:#x}, lsl #{16 * i}" for i in others),
    ]


def _framed(body: Body) -> list[str]:
    saved = [*body.saved, *["xzr"] * (len(body.saved) % 2)]
    entry, leave = [".cfi_startproc"], ["ret", ".cfi_endproc"]

    def lower(down: str, up: str, distance: int, *registers: str) -> None:
        kept = [(8 * i, register) for i, register in enumerate(registers) if register != "xzr"]
        entry.extend([down, f".cfi_adjust_cfa_offset {distance}"])
        entry.extend(f".cfi_rel_offset {register},{offset}" for offset, register in kept)
        restored = (f".cfi_restore {register}" for _, register in kept)
        leave[:0] = [up, f".cfi_adjust_cfa_offset -{distance}", *restored]

    for a, b in zip(saved[::2], saved[1::2], strict=True):
        lower(f"stp {a}, {b}, [sp, #-16]!", f"ldp {a}, {b}, [sp], #16", 16, a, b)
    frame = body.frame_bytes + -body.frame_bytes % 16
    for done in range(0, frame, _LARGEST_ADJUSTMENT):
        part = min(frame - done, _LARGEST_ADJUSTMENT)
        lower(f"sub sp, sp, #{part}", f"add sp, sp, #{part}", part)
    return [*entry, *body.lines, *leave]


INSTRUCTION_SET = InstructionSet(
    bits=64,
    volatile=tuple(f"x{i}" for i in range(18)),  # x18 is the platform's
    preserved=tuple(f"x{i}" for i in range(19, 29)),
    arguments=8,
    zero="xzr",
    pair_mnemonics=("ldp", "stp"),
    pair_reach=504,
    reach=32760,
    multiplies_early=True,
    directives=(".p2align 4",),
    rewriter=_HalvesApart,
    selection=_Selection,
    constant=_constant,
    framed=_framed,
)
