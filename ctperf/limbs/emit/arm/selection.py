"""Choosing instructions for each step: the part that both instruction sets share.

Only carry chains write the flags. C holds the latest carry, or the complement of the latest
borrow; that bit is copied to a register only if it is read as a word, or outlives the flag.
"""

from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Sequence
from itertools import count

from ...ir.program import Program
from ...ir.words import Op, Source, Step, Word
from .instruction_set import ArmInstruction


class Selection(ABC):
    def __init__(self, program: Program, steps: Sequence[Step]) -> None:
        self.program, self.steps = program, steps
        self.code: list[ArmInstruction] = []
        self.uses = Counter([*(s for step in steps for s in step.sources), *program.result.words])
        self.flag: tuple[Source, bool] | None = None  # the bit in C, and whether it is inverted
        self._only_in_flag: Word | None = None
        self._same: dict[Source, Source] = {}
        self._temporaries = count(-1, -1)

    def run(self) -> tuple[list[ArmInstruction], list[Word]]:
        """Return the instructions, and a distinct computed value for each word of the output."""
        for step in self.steps:
            self.uses.subtract(step.sources)
            sources = [self._same.get(source, source) for source in step.sources]
            getattr(self, f"_{step.op.value}")(step, *sources)
        computed = {word for instruction in self.code for word in instruction.writes}
        outputs: list[Word] = []
        for word in self.program.result.words:
            source = self._same.get(word, word)
            if not isinstance(source, Word) or source not in computed or source in outputs:
                source = self.compute("mov {}, {}", source)
            outputs.append(source)
        return self.code, outputs

    def emit(self, text: str, writes: Sequence[Word], *reads: Source, tied: bool = False) -> None:
        self.as_words(*reads)
        self.code.append(ArmInstruction(text, tuple(writes), reads, tied))

    def compute(self, text: str, *reads: Source) -> Word:
        result = self.temporary()
        self.emit(text, [result], *reads)
        return result

    def temporary(self) -> Word:
        return Word(next(self._temporaries), self.program.word)

    def binary(self, mnemonic: str, result: Word, a: Source, b: Source) -> None:
        if isinstance(b, int) and self.is_immediate(mnemonic, b):
            self.emit(f"{mnemonic} {{}}, {{}}, #{b}", [result], a)
        else:
            self.emit(f"{mnemonic} {{}}, {{}}, {{}}", [result], a, b)

    def as_words(self, *sources: Source) -> None:
        """Make sure that these sources are in registers, and not only in the flag."""
        if self._only_in_flag in sources:
            self._save_flag()

    def release_flag(self) -> None:
        """Prepare for an instruction that writes the flags."""
        if self._only_in_flag and self.uses[self._only_in_flag] > 0:
            self._save_flag()

    def to_flag(self, bit: Source, *, inverted: bool) -> None:
        if self.flag != (bit, inverted):
            self.as_words(bit)
            self.release_flag()
            self.load_flag(bit, inverted=inverted)
            self.flag, self._only_in_flag = (bit, inverted), None

    @abstractmethod
    def is_immediate(self, mnemonic: str, value: int) -> bool: ...

    @abstractmethod
    def load_flag(self, bit: Source, *, inverted: bool) -> None:
        """Set C from a register."""

    @abstractmethod
    def store_flag(self, bit: Word, *, inverted: bool) -> None:
        """Set a register from C, and keep the flags."""

    def _save_flag(self) -> None:
        bit, self._only_in_flag = self._only_in_flag, None
        if bit and self.flag:
            self.store_flag(bit, inverted=self.flag[1])

    def _move(self, step: Step, source: Source) -> None:
        self._same[step.results[0]] = source
        self.as_words(source)

    def _add(self, step: Step, a: Source, b: Source) -> None:
        self.binary("add", step.results[0], *_constant_last(a, b))

    def _sub(self, step: Step, a: Source, b: Source) -> None:
        self.binary("sub", step.results[0], a, b)

    def _mul(self, step: Step, a: Source, b: Source) -> None:
        a, b = _constant_last(a, b)
        if isinstance(b, int) and b > 1 and b.bit_count() == 1:
            self.emit(f"lsl {{}}, {{}}, #{b.bit_length() - 1}", step.results, a)
        else:
            self.emit("mul {}, {}, {}", step.results, a, b)

    _mullo = _mul

    def _shr(self, step: Step, a: Source) -> None:
        if step.cut >= self.program.word:
            self._move(step, 0)
        else:
            self.emit(f"lsr {{}}, {{}}, #{step.cut}", step.results, a)

    def _low(self, step: Step, a: Source) -> None:
        if step.cut >= self.program.word:
            self._move(step, a)
        else:
            self.emit(f"ubfx {{}}, {{}}, #0, #{step.cut}", step.results, a)

    def _addc(self, step: Step, a: Source, b: Source, carry: Source) -> None:
        if carry == 0 and self.flag in ((a, False), (b, False)) and a != b:
            a, b, carry = (b, 0, a) if self.flag == (a, False) else (a, 0, b)
        self._link("add" if carry == 0 else "adc", step, *_constant_last(a, b), carry)

    def _subb(self, step: Step, a: Source, b: Source, borrow: Source) -> None:
        self._link("sub" if borrow == 0 else "sbc", step, a, b, borrow)

    def _link(self, mnemonic: str, step: Step, a: Source, b: Source, carry: Source) -> None:
        (result, out), inverted = step.results, step.op is Op.SUBB
        self.as_words(a, b)
        if carry != 0:
            self.to_flag(carry, inverted=inverted)
        if not self.uses[out]:
            self.binary(mnemonic, result, a, b)
            return
        self.release_flag()
        self.binary(f"{mnemonic}s", result, a, b)
        self.flag, self._only_in_flag = (out, inverted), out


def _constant_last(a: Source, b: Source) -> tuple[Source, Source]:
    return (b, a) if isinstance(a, int) else (a, b)
