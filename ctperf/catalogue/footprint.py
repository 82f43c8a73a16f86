"""Counts an operation's instructions, stack, code and tables on an emulated CPU."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from random import Random

from ..toolchain.binaries import Binary
from ..toolchain.emulator import Emulator
from ..toolchain.meter import Meter, Usage
from .builds import QUERIES, Build, emulated_backends
from .operation import Operation


@dataclass(frozen=True)
class Footprint:
    """What one call of an entry uses, on a fixed input. It includes wiping the stack."""

    operation: str
    arch: str
    cc: str
    opt: str
    profile: str
    backend: str
    instructions: int
    stack_bytes: int
    code_bytes: int | None
    """Of a program that has only this entry; None if the build has several back ends."""
    table_bytes: int | None


def measure(build: Build, operations: Sequence[Operation]) -> Iterator[Footprint]:
    """Yield each operation's footprint on each back end of the build that has code of its own."""
    archives = build.archives()
    cc, profile = build.compiler, "small" if build.small else "fast"
    queries = Binary(build.image(QUERIES, archives, debug=False))
    backends = emulated_backends(Emulator(queries, cc.arch))
    for operation in operations:
        image = Binary(build.image([operation.symbol], archives, debug=False))
        sizes = (image.code_bytes, image.data_bytes) if build.alone else (None, None)
        meter = Meter(Emulator(image, cc.arch))
        secret = Random(0).randbytes(operation.secret_bytes)
        for backend in operation.distinct(backends):
            _, used = run(meter, operation, secret, backends[backend])
            yield Footprint(
                operation.name,
                cc.arch,
                str(cc),
                build.opt,
                profile,
                backend,
                used.instructions,
                used.stack_bytes,
                *sizes,
            )


def run(meter: Meter, operation: Operation, secret: bytes, backend: int) -> tuple[bytes, Usage]:
    """Call an entry on a fresh machine, and return its output and what it used."""
    cpu = meter.cpu
    cpu.reset()
    buffers = [bytes(operation.out_bytes), secret, operation.public]
    addresses = [cpu.allocate(content) if content else 0 for content in buffers]
    used = meter.call(operation.symbol, [*addresses, backend])
    return cpu.read(addresses[0], operation.out_bytes), used
