"""The benchmarks of the pairing curves' fields and pairings: csrc/python/catalogue/pairings.c."""

from collections.abc import Callable, Iterator
from functools import partial
from itertools import islice
from random import Random
from types import SimpleNamespace

from .._params import constants
from . import native
from .operation import Inputs, Operation, Samples

Strings = Callable[[Random], Iterator[bytes]]

_PRODUCTS_PER_CALL = 1000  # in Fp; fewer in an extension


def _operation(
    name: str, summary: str, out_bytes: int, inputs: Strings, calls: int, units: int = 1
) -> Operation:
    def workload(_: Operation, rng: Random) -> Samples:
        return Samples([Inputs(b"", each) for each in islice(inputs(rng), calls)], units=units)

    public = next(inputs(Random(0)))
    return Operation(
        name, summary, (), out_bytes, 0, public, workload=workload, shares_code=True, headline=False
    )


def _size(prime: int) -> int:
    return (prime.bit_length() + 7) // 8


def _coefficients(prime: int, count: int, rng: Random, prefix: bytes = b"") -> Iterator[bytes]:
    while True:
        yield prefix + b"".join(rng.randrange(prime).to_bytes(_size(prime)) for _ in range(count))


def _field(stem: str, title: str, prime: int, degree: int) -> Iterator[Operation]:
    size, length = degree * _size(prime), _PRODUCTS_PER_CALL // degree
    for name, noun, operands in (("mul", "product", 2), ("sqr", "square", 1)):
        inputs = partial(_coefficients, prime, operands * degree, prefix=length.to_bytes(2))
        summary = f"one {noun} in {title}, in a chain where each waits for the last"
        yield _operation(f"{stem}_{name}", summary, size, inputs, 64 // degree, length)
    inputs = partial(_coefficients, prime, degree)
    yield _operation(f"{stem}_inv", f"invert in {title}, on bytes", size, inputs, 512 // degree)
    calls = max(64 // degree**2, 1)
    yield _operation(f"{stem}_sqrt", f"a square root in {title}, on bytes", size, inputs, calls)


def _encode(curve: SimpleNamespace, x: int, y: int) -> bytes:
    """This point of G1, and the generator of G2."""
    q = sum(curve.g2.generator, ()) if curve.g2.degree == 2 else curve.g2.generator
    return b"".join(c.to_bytes(_size(curve.p)) for c in (x, y, *q))


def _pairs(curve: SimpleNamespace, _: Random) -> Iterator[bytes]:
    p, (x, y) = curve.p, curve.g1.generator
    while True:
        yield _encode(curve, x, y)
        slope = 3 * x * x * pow(2 * y, -1, p) % p
        x, y = (slope**2 - 2 * x) % p, (slope * (3 * x - slope**2) - y) % p


def _operations(name: str) -> Iterator[Operation]:
    curve = constants.load(name)
    top, twist = curve.embedding_degree, curve.g2.degree
    yield from _field(f"{name}_fr", f"Fr of {curve.name}", curve.order, 1)
    for degree in sorted({1, twist, 3 * twist, top}):
        field = f"p{degree}" if degree > 1 else "p"
        yield from _field(f"{name}_f{field}", f"F{field} of {curve.name}", curve.p, degree)
    pair, element = partial(_pairs, curve), partial(_coefficients, curve.p, top)
    for part, summary, inputs in (
        ("miller_loop", "the Miller loop", pair),
        ("final_exponentiation", "the final exponentiation", element),
        ("pairing", "the pairing, from affine coordinates,", pair),
    ):
        size = top * _size(curve.p)
        yield _operation(f"{name}_{part}", f"{summary} of {curve.name}", size, inputs, 16)


OPERATIONS = tuple(
    operation
    for name in native.curves()
    if native.has_entry(f"{name}_pairing")
    for operation in _operations(name)
)
