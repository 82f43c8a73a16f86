"""Benchmarks of G1 and G2. The layouts are those of csrc/python/catalogue/pairing_groups.c."""

from collections.abc import Callable, Iterator
from functools import partial
from random import Random

from .._params import constants
from . import native
from .operation import Inputs, Operation, Samples

_MESSAGE_BYTES = 64
_MSM_POINTS = 4096
# The summary, and the steps in one call.
_FORMULAS = {
    "add": ("add two points", 512),
    "mixed_add": ("add an affine point", 512),
    "double": ("double a point", 1024),
    "multiply": ("multiply a point by a scalar", 4),
}
# gnark-crypto hashes to these with another map or another Z, so to other points.
_OWN_SUITES = {"bls377_hash_g1", "bw6_761_hash_g1", "bw6_761_hash_g2"}


def _calls(draw: Callable[[Random], bytes], rng: Random, count: int = 16) -> list[Inputs]:
    return [Inputs(b"", draw(rng)) for _ in range(count)]


class _Group:
    def __init__(self, curve: str, label: str) -> None:
        known = constants.load(curve)
        group, size = getattr(known, label), -(-known.p.bit_length() // 8)
        self.curve, self.label, self.title = curve, label, f"{label.upper()} of {known.name}"
        self.order: int = known.order
        self.z = (1).to_bytes(size) + bytes((group.degree - 1) * size)
        x, y = group.generator
        numbers = (*x, *y) if group.degree == 2 else (x, y)
        self.generator = b"".join(n.to_bytes(size) for n in numbers) + self.z
        self.example = self.scalar(Random(curve))
        self.generator_mul = self.operation(
            "generator_mul",
            "multiply the generator by a scalar",
            self.example,
            lambda rng: Samples(_calls(self.scalar, rng)),
        )

    def scalar(self, rng: Random) -> bytes:
        return rng.randrange(self.order).to_bytes(-(-self.order.bit_length() // 8))

    def point(self, rng: Random) -> bytes:
        return self.generator_mul.run(b"", self.scalar(rng)) + self.z

    def operation(
        self, name: str, summary: str, public: bytes, workload: Callable[[Random], Samples]
    ) -> Operation:
        parts = (name, self.label) if name == "hash" else (self.label, name)
        return Operation(
            "_".join((self.curve, *parts)),
            f"{summary}, in {self.title}",
            covers=(),
            out_bytes=1 if name == "in_subgroup" else 2 * len(self.z),
            public=public,
            workload=lambda _, rng: workload(rng),
            shares_code=True,
            headline=False,
        )

    def operations(self) -> Iterator[Operation]:
        for system in ("jacobian", "projective"):
            for name, (summary, steps) in _FORMULAS.items():
                public = (3).to_bytes(2) + 2 * self.generator + self.example
                chain = partial(self._chains, steps)
                yield self.operation(f"{name}_{system}", f"{summary} ({system})", public, chain)
        yield self.operation(
            "mul",
            "multiply a point by a scalar",
            self.generator + self.example,
            lambda rng: Samples(_calls(lambda rng: self.point(rng) + self.scalar(rng), rng)),
        )
        yield self.generator_mul
        member = self.operation(
            "in_subgroup",
            "test a point's order",
            self.generator,
            lambda rng: Samples(_calls(self.point, rng)),
        )
        yield member
        hashes = partial(self._hashes, member)
        yield self.operation("hash", "hash 64 bytes", bytes(_MESSAGE_BYTES), hashes)
        if self.label == "g1":
            # Most of these points have z = 0, so that trying the entry is quick.
            points = (4 * self.generator).ljust(_MSM_POINTS * len(self.generator), b"\0")
            public = points + _MSM_POINTS * self.example
            yield self.operation("msm4096", "sum 4096 multiples", public, self._sums)

    def _chains(self, steps: int, rng: Random) -> Samples:
        def draw(rng: Random) -> bytes:
            return steps.to_bytes(2) + self.point(rng) + self.point(rng) + self.scalar(rng)

        return Samples(_calls(draw, rng, 2), units=steps)

    def _hashes(self, member: Operation, rng: Random) -> Samples:
        def in_subgroup(_: Inputs, xy: bytes) -> bool:
            return any(xy) and member.run(b"", xy + self.z) == b"\x01"

        own = f"{self.curve}_hash_{self.label}" in _OWN_SUITES
        calls = _calls(lambda rng: rng.randbytes(_MESSAGE_BYTES), rng)
        return Samples(calls, accepts=in_subgroup if own else None)

    def _sums(self, rng: Random) -> Samples:
        def draw(rng: Random) -> bytes:
            makers = [self.point] * _MSM_POINTS + [self.scalar] * _MSM_POINTS
            return b"".join(make(rng) for make in makers)

        return Samples(_calls(draw, rng, 1), other_threads=True)


OPERATIONS = tuple(
    operation
    for curve in native.curves()
    if native.has_entry(f"{curve}_g1_mul")
    for label in ("g1", "g2")
    for operation in _Group(curve, label).operations()
)
