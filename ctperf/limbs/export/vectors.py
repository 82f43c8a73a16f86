"""The test vectors of exported code. Expected values come from Python's integers alone."""

import json
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import product
from random import Random

from ..._params.number_theory import is_square
from .. import witness
from ..formulas import basic
from ..formulas.plan import Plan
from ..strategies.snapshot import Snapshot

FORMAT = 1
_RANDOM = 12

_ABOUT = (
    "Numbers are hexadecimal. An input that is a string is a little-endian integer of {FE}_BYTES "
    "bytes, for {fe}_from_bytes; one that is a list is the limbs of an element. `expected` is what "
    "{fe}_to_bytes makes of the output, and `returns` the function's own result. For sqrt, an "
    "`expected` of 0 with `returns` 0 means that there is no root."
)


@dataclass(frozen=True)
class KnownAnswer:
    function: str
    inputs: tuple[int | tuple[int, ...], ...]
    expected: int
    bit: int | None = None
    returns: int | None = None
    why: str = ""


def cases(field: Snapshot, multiples: Sequence[int]) -> list[KnownAnswer]:
    return [*_on_integers(field, multiples), *_on_limbs(field)]


def document(field: Snapshot, prefix: str, listed: Sequence[KnownAnswer]) -> str:
    """Return the text of vectors.json, with one vector on each line."""

    def line(case: KnownAnswer) -> str:
        inputs = [hex(x) if isinstance(x, int) else list(map(hex, x)) for x in case.inputs]
        entry = vars(case) | {"inputs": inputs, "expected": hex(case.expected)}
        return json.dumps({key: value for key, value in entry.items() if value not in (None, "")})

    head = {
        "format": FORMAT,
        "about": _ABOUT.format(fe=prefix, FE=prefix.upper()),
        "prime": hex(field.prime),
        "word": field.word,
        "offsets": field.offsets,
        "scale": hex(field.scale),
    }
    lines = [f" {json.dumps(key)}: {json.dumps(value)}," for key, value in head.items()]
    body = ",\n".join(f"  {line(case)}" for case in listed)
    return "\n".join(["{", *lines, ' "vectors": [', body, " ]", "}", ""])


def _on_integers(field: Snapshot, multiples: Sequence[int]) -> Iterator[KnownAnswer]:
    p, rng, limit = field.prime, Random(field.prime), 1 << (8 * field.bytes)
    edges = [0, 1, 2, p // 2, p - 1, p, limit - 1]
    random = [rng.randrange(limit) for _ in range(_RANDOM)]
    boundaries = [(1 << offset) - less for offset in field.offsets[1:] for less in (0, 1)]
    for x in [*edges, p + 1, *boundaries, *random]:
        yield KnownAnswer("from_bytes", (x % limit,), x % limit % p, returns=int(x % limit < p))

    unary: dict[str, Callable[[int], int]] = {
        "neg": lambda x: -x,
        "sqr": lambda x: x * x,
        "reduce": lambda x: x,
        "inv": lambda x: pow(x, -1, p) if x % p else 0,
    }
    for x in [*edges, *random]:
        yield from (KnownAnswer(name, (x,), function(x) % p) for name, function in unary.items())
        yield from (KnownAnswer(f"times{factor}", (x,), x * factor % p) for factor in multiples)
        root = x % p
        yield KnownAnswer("sqrt", (x * x % p,), p - root if root % 2 else root, returns=1)
        if not is_square(x, p):
            yield KnownAnswer("sqrt", (x,), 0, returns=0)

    for x, y in [*product(edges, edges), *zip(random, reversed(random), strict=True)]:
        yield KnownAnswer("mul", (x, y), x * y % p)
        for lazy in ("", "lazy_"):
            yield KnownAnswer(f"{lazy}add", (x, y), (x + y) % p)
            yield KnownAnswer(f"{lazy}sub", (x, y), (x - y) % p)
    for bit, (x, y) in product((0, 1), [(0, p - 1), random[:2]]):
        yield KnownAnswer("select", (x, y), (y if bit else x) % p, bit=bit)


def _on_limbs(field: Snapshot) -> Iterator[KnownAnswer]:
    """Yield vectors of raw limbs that set and clear each carry, and approach each bound."""
    programs = {name: field.program(name) for name in ("mul", "sqr", "reduce")}
    programs |= {formula.name: Plan(formula, field).inline() for formula in (basic.add, basic.sub)}
    programs["to_bytes"] = field.program("to_words")
    for name, program in programs.items():
        for vector in witness.search(program):
            (value,) = witness.expected(program, vector.inputs)
            why = "; ".join(vector.reasons[:3]) + "; and more" * (len(vector.reasons) > 3)
            yield KnownAnswer(name, tuple(map(tuple, vector.inputs)), value, why=why)
