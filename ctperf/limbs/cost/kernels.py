"""A field's workloads as one C file, and that file compiled."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from importlib.resources import files
from pathlib import Path
from typing import Any

from ... import toolchain
from ...toolchain.binaries import Binary
from ..emit import c
from ..emit.lanes import LaneModule
from ..emit.module import Module
from ..emit.signature import word_type
from ..strategies.field import Field
from ..strategies.snapshot import Snapshot, snapshot
from . import workloads
from .figures import Figure, Kind
from .listing import Listing


def features_needed(field: Snapshot, *, assembly: bool) -> set[str]:
    return {"avx2"} if field.lanes > 1 else {"adx", "bmi2"} if assembly else set()


def can_run(field: Snapshot, features: Iterable[str], *, assembly: bool) -> bool:
    """Whether this kind of code exists for the field, and runs on a CPU with these features."""
    exists = field.word == 64 or not assembly
    return exists and features_needed(field, assembly=assembly) <= set(features)


class Kernel:
    def __init__(
        self, field: Field | Snapshot, names: Iterable[str], *, assembly: bool = False
    ) -> None:
        self.field = field = snapshot(field)
        self.assembly = assembly
        self.lanes = field.lanes
        self.module = (LaneModule if self.lanes > 1 else Module)(field, assembly=assembly)
        self.workloads = {n: workloads.add_to(self.module, n) for n in workloads.checked(names)}

    def source(self) -> str:
        return "\n".join(
            [
                c.prelude(),
                self.module.source(),
                f"typedef {word_type(self.field.word)} word;",
                f"#define ELEMENTS {workloads.ELEMENTS}",
                files(__package__).joinpath("harness.h").read_text(),
                *(f"WORKLOAD({name}) {{ {w.code} }}" for name, w in self.workloads.items()),
                "",
            ]
        )

    def compile(self, compiler: toolchain.Compiler, flags: Sequence[str] = ()) -> "Build":
        """Nearly all of the time is the compiler's, so threads may share the work."""
        folder = toolchain.write_sources({"kernel.c": self.source()})
        native = compiler.arch == toolchain.host.arch()
        options = [*["-mavx2"] * (self.lanes > 1), *flags]
        # The harness views an array of elements as a struct of them.
        language = ["-O2", "-fno-strict-aliasing", "-g0"]
        language += ["-fPIC"] if native else ["-fno-pic", "-ffreestanding"]
        text = toolchain.build(
            folder / "kernel.c", compiler=compiler, kind="assembly", flags=[*language, *options]
        )
        binary = toolchain.build(
            text, compiler=compiler, kind="shared" if native else "object", flags=options
        )
        sizes = {symbol.name: symbol.size for symbol in Binary(binary).symbols}
        return Build(self, compiler, Listing(text.read_text(), compiler.arch), sizes, binary)


@dataclass(frozen=True, eq=False)
class Build:
    kernel: Kernel
    compiler: toolchain.Compiler
    listing: Listing
    sizes: dict[str, int]
    binary: Path
    """For this machine, a shared library."""

    @property
    def code(self) -> str:
        return "assembly" if self.kernel.assembly else self.compiler.family

    def figure(self, kind: Kind, workload: str, quantity: str, value: float, **more: Any) -> Figure:
        field = self.kernel.field.name
        shared = self.kernel.lanes > 1 and quantity not in ("bytes", "latency")
        if shared:
            value /= self.kernel.lanes
        return Figure(
            kind, field, workload, quantity, value, code=self.code, per_element=shared, **more
        )
