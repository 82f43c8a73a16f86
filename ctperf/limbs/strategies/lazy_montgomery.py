"""Montgomery arithmetic with lazy reduction: the word programs behind formulas/lazy.py.

A wide value has twice the words of an element, and holds x * R^2. Each program is generated for
the bounds of its operands, so the spare bits of the prime are spent exactly.
"""

from collections.abc import Sequence

from ..ir.builder import Builder, OutOfBounds, Term, range_of, source_of
from ..ir.contract import lazy_contract
from ..ir.program import Bounds, Program, needed_steps
from . import multiword
from .field import Element
from .logjump import LogjumpMontgomery


class LazyMontgomery(LogjumpMontgomery):
    strategy = "montgomery"

    def lazy_program(
        self, operation: str, bounds: tuple[Bounds, ...], factors: tuple[int, ...] = ()
    ) -> Program:
        key = (operation, bounds, factors)
        if key not in self._programs:
            self._programs[key] = self._build_lazy(operation, bounds, factors)
        return self._programs[key]

    def _build_lazy(
        self, operation: str, bounds: tuple[Bounds, ...], factors: tuple[int, ...]
    ) -> Program:
        terms, b = lazy_contract(self, operation, bounds, factors), Builder(self.word)
        given = [Element([b.input(limb) for limb in each.limbs], each) for each in bounds]
        if operation == "dot":
            made = self._dot(b, given[::2], given[1::2])
        elif operation == "square":
            words = self.product(b, given[0].limbs, given[0].limbs)
            made = self._below(b, words, bounds[0].value.high ** 2, 2 * self.count)
        elif operation == "linear":
            made = self._linear(b, given, factors)
        else:
            made = self._below(b, *self.divide(b, given[0].limbs, bounds[0].value.high), self.count)
        places = [*(place for place, _ in terms.inputs), terms.output]
        *parameters, result = (
            place.parameter([*map(source_of, x.limbs)], x.bounds)
            for place, x in zip(places, [*given, made], strict=True)
        )
        steps = tuple(needed_steps(b.steps, result))
        return Program(
            terms.name, self.prime, self.word, tuple(parameters), result, steps, terms.specification
        )

    def _dot(self, b: Builder, xs: Sequence[Element], ys: Sequence[Element]) -> Element:
        """Sum products a row of each at a time, so that the sum needs no extra carry chain."""
        total: list[Term] = []
        if self.scanning == "strips":  # Loads cost more there than a chain does.
            limit = 0
            for x, y in zip(xs, ys, strict=True):
                limit += x.bounds.value.high * y.bounds.value.high
                total = multiword.add_exactly(b, total, self.product(b, x.limbs, y.limbs), limit)
            return self._below(b, total, limit, 2 * self.count)
        running = 0
        for i in range(self.count):
            for x, y in zip(xs, ys, strict=True):
                running += range_of(x.limbs[i]).high * y.bounds.value.high
                size = max(multiword.words_for(b, running), self.count + 1, len(total) - i)
                total[i:] = self.row(b, total[i:], x.limbs[i], y.limbs, size)
            running >>= self.word
        limit = sum(x.bounds.value.high * y.bounds.value.high for x, y in zip(xs, ys, strict=True))
        return self._below(b, total, limit, 2 * self.count)

    def _linear(self, b: Builder, xs: Sequence[Element], factors: Sequence[int]) -> Element:
        """Combine values with small factors, adding a multiple of p to stay non-negative.

        For a wide value, the low words of that multiple are zero, and cost nothing.
        """
        size = len(xs[0].limbs)
        terms = list(zip(factors, xs, strict=True))
        unit = self.prime << (max(size - self.count - 1, 0) * self.word)
        bias = -(sum(k * x.bounds.value.high for k, x in terms if k < 0) // unit) * unit
        limit = bias + sum(k * x.bounds.value.high for k, x in terms if k > 0)
        self._require_room(limit, size)
        total = multiword.constant(b, bias, size)
        for k, x in sorted(terms, key=lambda term: term[0] < 0):
            multiple = self._multiple(b, abs(k), x.limbs)
            total, carry = (multiword.add if k > 0 else multiword.sub)(b, total, multiple)
            b.drop(carry)
        return self._below(b, total, limit, size)

    def _multiple(self, b: Builder, factor: int, words: Sequence[Term]) -> Sequence[Term]:
        if factor > 2:
            return self.row(b, [], factor, words, len(words))
        if factor == 2:
            words, carry = multiword.add(b, words, words)
            b.drop(carry)
        return words

    def _require_room(self, limit: int, size: int) -> None:
        if limit >> (size * self.word):
            raise OutOfBounds(f"an unreduced value may need more than {size} words")

    def _below(self, b: Builder, words: Sequence[Term], limit: int, size: int) -> Element:
        """A value of at most `limit`, in `size` words."""
        self._require_room(limit, size)
        padded = [*multiword.trim(b, words, limit), *[0] * size][:size]
        return Element(padded, Bounds.below(limit + 1, range(0, size * self.word, self.word)))
