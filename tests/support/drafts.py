"""Random word programs, each with the values that Python's integers give it."""

import random
from contextlib import suppress

from ctperf.limbs.ir.builder import Builder, OutOfBounds, range_of, source_of
from ctperf.limbs.ir.interval import Interval
from ctperf.limbs.ir.program import Bounds, Kind, Operand, Parameter, Program

WORDS, CASES = 6, 12


class Draft:
    """A random program. Beside each term is the list of values that it must take."""

    def __init__(self, seed, word, *, signed):
        self.random = random.Random(seed)
        self.b, self.word, self.signed = Builder(word), word, signed
        self.inputs = [self._input(self.random.choice([word, word, word - 9])) for _ in range(12)]
        self.condition = self._input(1)
        self.terms, self.bits = list(self.inputs), [self.condition, (0, [0] * CASES)]
        for _ in range(self.random.choice([3, 30, 120])):
            try:
                self.random.choice([self._exact, self._chain, self._chain, self._other])()
            except OutOfBounds:
                continue
        self.outputs = [self._output() for _ in range(WORDS - 1)] + [self.random.choice(self.bits)]

    def _input(self, bits):
        top = (1 << bits) - 1
        values = [
            self.random.choice([0, 1, top, self.random.randint(0, top)]) for _ in range(CASES)
        ]
        return self.b.input(Interval(0, top), 1 if bits == 1 else None), values

    def _any(self):
        if self.random.random() < 0.15:
            value = self.random.choice([0, 1, 2, 19, 2**31, 2**32 - 1, 2**self.word - 1])
            if self.signed and self.random.random() < 0.4:
                value = self.random.choice([-value, ~value, value << self.word])
            return value, [value] * CASES
        return self.random.choice(self.random.choice([self.terms, self.terms[-6:], self.bits]))

    def _word(self):
        while True:
            term, values = self._any()
            if range_of(term) in Interval.unsigned(self.word):
                return term, values

    def _output(self):
        """A word, or else the low word of a wide or negative value."""
        term, values = self._any()
        return term % 2**self.word, [value % 2**self.word for value in values]

    def _keep(self, pool, term, values):
        pool.append((term, list(values)))

    def _exact(self):
        (x, xs), (y, ys) = self._any(), self._any()
        word = self.word
        cut = self.random.choice([1, 13, 32, word - 1, word, word + 7, 2 * word - 1, 2 * word, 300])
        operation = self.random.choice(
            [
                lambda x, y: x + y,
                lambda x, y: x - y,
                lambda x, y: x + 2**self.word - y,
                lambda x, y: x * y,
                lambda x, y: x >> cut,
                lambda x, y: x % (1 << cut),
                lambda x, y: x * (1 << cut % word),
            ]
        )
        if self.signed or operation(range_of(x), range_of(y)).low >= 0:
            self._keep(self.terms, operation(x, y), map(operation, xs, ys))

    def _chain(self):
        (x, xs), (y, ys) = self._word(), self._word()
        carry, carries = self.random.choice([self.bits[1], *self.bits[-2:], *self.bits[-9::4]])
        step, sign = self.random.choice([(self.b.addc, 1), (self.b.addc, 1), (self.b.subb, -1)])
        result, out = step(x, y, carry)
        totals = [a + sign * (b + c) for a, b, c in zip(xs, ys, carries, strict=True)]
        self._keep(self.terms, result, (total % 2**self.word for total in totals))
        self._keep(self.bits, out, (abs(total >> self.word) for total in totals))

    def _other(self):
        (x, xs), (y, ys) = self._word(), self._word()
        products, unit = [a * b for a, b in zip(xs, ys, strict=True)], 2**self.word
        match self.random.randrange(4):
            case 0:
                low, high = self.b.mulx(x, y)
                self._keep(self.terms, low, (product % unit for product in products))
                self._keep(self.terms, high, (product // unit for product in products))
            case 1:
                self._keep(self.terms, self.b.mullo(x, y), (product % unit for product in products))
            case 2:
                cut = self.random.choice([0, 1, 11, self.word - 1, self.word])
                shifted = ((a + b * unit >> cut) % unit for a, b in zip(xs, ys, strict=True))
                self._keep(self.terms, self.b.funnel(x, y, cut), shifted)
            case 3:
                self._select((y, ys))

    def _select(self, if_set=None):
        (bit, flags), (x, xs) = self.random.choice(self.bits[-3:]), self._any()
        y, ys = if_set or self._any()
        chosen = (b if flag else a for flag, a, b in zip(flags, xs, ys, strict=True))
        self._keep(self.terms, self.b.select(bit, x, y), chosen)

    def program(self):
        def parameter(name, kind, pairs):
            offsets = tuple(range(0, len(pairs) * self.word, self.word))
            bounds = Bounds.of_limbs((range_of(term) for term, _ in pairs), offsets)
            words = tuple(source_of(term) for term, _ in pairs)
            return Parameter(name, kind, (Operand(name, words, offsets, bounds),))

        parameters = (
            parameter("a", Kind.WORDS, self.inputs[:WORDS]),
            parameter("b", Kind.WORDS, self.inputs[WORDS:]),
            parameter("bit", Kind.BIT, [self.condition]),
        )
        result = parameter("out", Kind.WORDS, self.outputs)
        # Modulo 1 the specification says nothing: these tests compare the words themselves.
        return Program("random", 1, self.word, parameters, result, tuple(self.b.steps), _nothing)

    def cases(self):
        for i in range(CASES):
            words = [values[i] for _, values in self.inputs]
            expected = [values[i] for _, values in self.outputs]
            yield words[:WORDS], words[WORDS:], self.condition[1][i], expected


class SignedDraft(Draft):
    """One that goes on with many negative values of each width, all of which reach an output."""

    def __init__(self, seed, word):
        super().__init__(seed, word, signed=True)
        self.terms = []
        for (x, xs), (y, ys) in zip(self.inputs[:WORDS], self.inputs[WORDS:], strict=True):
            cut = self.random.choice([0, 2, word // 2 + 1, word - 7])
            differences = ((a >> cut) - (b >> cut) for a, b in zip(xs, ys, strict=True))
            self._keep(self.terms, (x >> cut) - (y >> cut), differences)
        for _ in range(40):
            with suppress(OutOfBounds):
                self.random.choice([self._exact] * 4 + [self._select])()
        for i, (term, values) in enumerate(self.terms):
            for cut in (0, word):
                total, totals = self.outputs[i % WORDS]
                sums = [(a + (b >> cut)) % 2**word for a, b in zip(totals, values, strict=True)]
                self.outputs[i % WORDS] = self.b.addc(total, (term >> cut) % 2**word)[0], sums


def _nothing(*_):
    return [0]
