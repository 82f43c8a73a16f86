"""Word programs on 64-bit words as AVX-512 IFMA intrinsics, run on four lanes at once.

A product of two words is never formed. Only its halves at bit 52 can be taken, each by the
instruction that also adds it to a sum.
"""

from collections.abc import Iterator

from ....errors import InvalidInput
from ...ir.interval import Interval
from ...ir.program import Program
from ...ir.words import Op, Source, Step, Word
from ...strategies.ifma import FACTOR_BITS
from .avx2 import Avx2Module, Lowering

_FACTORS = Interval.unsigned(FACTOR_BITS)
_ZERO = "_mm256_setzero_si256()"


class _IfmaLowering(Lowering):
    def __init__(self, program: Program) -> None:
        super().__init__(program)
        self._ranges: dict[Source, Interval] = {
            word: allowed
            for operand in program.inputs
            for word, allowed in zip(operand.words, operand.bounds.limbs, strict=True)
        }
        self._products: dict[Source, str] = {}  # their factors
        self._halves: dict[Source, tuple[str, str]] = {}  # "lo" or "hi", and the factors

    def name(self, source: Source) -> str:
        if source in self._products:
            raise InvalidInput(f"a lane has only the halves of a product, and {source} is whole")
        return self._added(_ZERO, source) if source in self._halves else super().name(source)

    def statements(self, step: Step) -> Iterator[str]:
        self._ranges.update(
            zip(step.results, step.evaluate([*map(self._range, step.sources)]), strict=True)
        )
        result, first = step.results[0], step.sources[0]
        if step.op is Op.MUL and result.bits > self.word:
            self._products[result] = self._factors(step)
        elif step.op is Op.MUL and self._range(result) in _FACTORS and not _is_shift(step):
            self._halves[result] = "lo", self._factors(step)
        elif step.op in (Op.LOW, Op.SHR) and step.cut == FACTOR_BITS and first in self._products:
            self._halves[result] = "lo" if step.op is Op.LOW else "hi", self._products[first]
        elif result.bits > self.word:
            raise InvalidInput(f"a lane cannot hold the result of {step}")
        else:
            yield from super().statements(step)

    def expressions(self, step: Step) -> list[str]:
        match step.op, step.sources:
            case Op.ADD, [total, half] if half in self._halves:
                return [self._added(self.name(total), half)]
            case Op.ADD, _:
                return [self.combine("add_epi64", *step.sources)]
            case Op.MUL, [Word() as word, int(factor)]:
                bits = (bit for bit in range(factor.bit_length()) if (factor >> bit) & 1)
                shifted = (f"_mm256_slli_epi64({self.name(word)}, {bit})" for bit in bits)
                return [self.combine("add_epi64", *shifted)]
            case Op.MUL, _:
                raise InvalidInput(f"a lane has no form for {step}")
            case Op.SUBB, [a, b, _]:
                # The top bit of the majority of not a, b and the difference.
                difference = self.combine("sub_epi64", *step.sources)
                tops = f"{self.name(a)}, {self.name(b)}, {step.results[0]}"
                borrow = f"_mm256_srli_epi64(_mm256_ternarylogic_epi64({tops}, 0x8e), 63)"
                return [difference, borrow]
        return super().expressions(step)

    def _range(self, source: Source) -> Interval:
        return Interval.of(source) if isinstance(source, int) else self._ranges[source]

    def _factors(self, step: Step) -> str:
        if not all(self._range(source) in _FACTORS for source in step.sources):
            raise InvalidInput(f"a factor of {step} may have more than {FACTOR_BITS} bits")
        return ", ".join(map(self.name, step.sources))

    def _added(self, total: str, half: Source) -> str:
        which, factors = self._halves[half]
        return f"_mm256_madd52{which}_epu64({total}, {factors})"


def _is_shift(step: Step) -> bool:
    return isinstance(factor := step.sources[1], int) and factor.bit_count() == 1


class IfmaModule(Avx2Module):
    """A module printed as IFMA intrinsics, which need AVX-512 VL and IFMA enabled."""

    lowering = _IfmaLowering
    out_of_line = ("from_words", "to_words")  # A point fits the 32 registers, so products inline.

    def _lowering(self, program: Program) -> object:
        """The choice of instructions depends on the bounds too."""
        return super()._lowering(program), list(self.lowering(program).body())
