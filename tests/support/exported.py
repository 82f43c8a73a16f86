"""An exported field, compiled and compared with Python's integers."""

import ctypes
import random

from ctperf import toolchain
from ctperf.limbs import export

STRICT = ("-std=c11", "-Wall", "-Wextra", "-Wpedantic", "-Wno-overlength-strings", "-Werror")
# A trap needs no run-time library.
UBSAN = ("-fsanitize=undefined", "-fsanitize-undefined-trap-on-error")


class Compiled:
    def __init__(self, field, *, compiler=None, flags=("-O1",), **options):
        self.field = field
        folder = toolchain.write_sources(export.sources(field, **options))
        path = toolchain.build(folder / "field.c", compiler=compiler, flags=(*STRICT, *flags))
        self.library = ctypes.CDLL(str(path))

    def call(self, name, *arguments, out=None):
        """The output, and what the function returned."""
        out = out or ctypes.create_string_buffer(len(self.field.offsets) * self.field.word // 8)
        return out, getattr(self.library, f"fe_{name}")(out, *arguments)

    def __call__(self, name, *arguments):
        return self.call(name, *arguments)[0]

    def load(self, value):
        return self.call("from_bytes", value.to_bytes(self.field.bytes, "little"))

    def value(self, element):
        out = ctypes.create_string_buffer(self.field.bytes)
        return int.from_bytes(self.call("to_bytes", element, out=out)[0].raw, "little")


def interesting(field, rng):
    """Integers that fit the bytes: edges, runs of ones, values whose limbs are edges, and noise."""
    p, size = field.prime, 8 * field.bytes
    values = [0, 1, 2, p - 2, p - 1, p, p + 1, 2 * p - 1, p // 2, p // 2 + 1, 2**size - 1]
    runs = [2 ** rng.randrange(size + 1) - 2 ** rng.randrange(size) for _ in range(12)]
    values += runs + [held * pow(field.scale, -1, p) % p for held in (1, p - 1, p - 2, *runs)]
    return [value % 2**size for value in values] + [rng.randrange(p) for _ in range(10)]


def check_against_integers(field, *, rounds=400, **options):
    fe, p, rng = Compiled(field, multiples=[121666], **options), field.prime, random.Random(1)
    pool = []
    for value in interesting(field, rng):
        element, canonical = fe.load(value)
        assert (fe.value(element), canonical) == (value % p, value < p)
        pool.append((element, value % p))

    for element, value in pool[:12] + pool[-6:]:
        assert fe.value(fe("inv", element)) == (pow(value, -1, p) if value else 0)
        assert fe.value(fe.call("sqrt", fe("sqr", element))[0]) in (value, p - value)
        root, found = fe.call("sqrt", element)
        assert found == (pow(value, p // 2, p) != p - 1)
        assert fe.value(root) % 2 == 0
        assert fe.value(root) ** 2 % p == value * found

    for _ in range(rounds):
        (a, x), (b, y), bit = rng.choice(pool), rng.choice(pool), rng.randrange(2)
        total, difference = fe("lazy_add", a, b), fe("lazy_sub", a, b)
        cases = [
            ("add", (a, b), x + y),
            ("sub", (a, b), x - y),
            ("neg", (a,), -x),
            ("mul", (a, b), x * y),
            ("sqr", (a,), x * x),
            ("times121666", (a,), 121666 * x),
            ("select", (a, b, ctypes.c_uint64(bit)), y if bit else x),
            ("mul", (total, difference), x * x - y * y),
            ("sqr", (difference,), (x - y) ** 2),
            ("reduce", (total,), x + y),
        ]
        results = []
        for name, (first, *others), expected in cases:
            copy = ctypes.create_string_buffer(first.raw, len(first))
            result = fe(name, first, *others)
            assert fe.value(result) == expected % p, (field, name, x, y)
            assert fe.call(name, copy, *others, out=copy)[0].raw == result.raw, (field, name)
            results.append((result, expected % p))
        pool.append(rng.choice(results))
