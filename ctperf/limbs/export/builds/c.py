"""Validates exported C: compiles it with each compiler, runs its vectors, and audits it."""

import ctypes
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain
from pathlib import Path
from string import Template
from typing import Any

from .... import leaks, toolchain
from ...._threads import Pool
from ....errors import Error, MissingTool
from ....leaks.targets import source
from ....toolchain import host
from ....toolchain.configurations import Configuration
from ....toolchain.images import build_image
from ...emit.target import Target
from ...formulas.standalone import Standalone
from ...ir.program import Kind
from ..c import CExport
from ..formulas import VECTOR_PREFIX
from ..validation import (
    Validation,
    audited,
    features,
    machine_name,
    read_back,
    require_features,
    tested,
)
from ..vectors import KnownAnswer
from .emulated import EmulatedLibrary

# Every function once, on secret inputs.
_ENTRY = Template("""\
#include "field.h"

void ctperf_audit(uint8_t *out, const uint8_t *secret) {
    $fe a, b, t;
    int flags = ${fe}_from_bytes(&a, secret);
    flags += ${fe}_from_bytes(&b, secret + $size);
    ${fe}_select(&a, &a, &b, secret[2 * $size] & 1);
    ${fe}_add(&t, &a, &b);
    ${fe}_sub(&t, &b, &t);
    ${fe}_neg(&t, &t);
    ${fe}_lazy_add(&t, &t, &b);
    ${fe}_reduce(&t, &t);
    ${fe}_lazy_sub(&t, &t, &a);
    ${fe}_mul(&t, &t, &b);
    ${fe}_sqr(&t, &t);$multiples
    ${fe}_dot2(&t, &t, &a, &b, &t);
    ${fe}_pow(&t, &t, secret, 1);
    flags += ${fe}_is_zero(&t) + ${fe}_equal(&a, &b) + ${fe}_legendre(&t);$formulas$fp2
    ${fe}_to_bytes(out, &t);
    $fe x0[2] = {a, t};
    ${fe}_inv_batch(x0, x0, 2); /* which calls ${fe}_inv */
    ${fe}_add(&t, &x0[0], &x0[1]);
    ${fe}_to_bytes(out + $size, &t);
    flags += ${fe}_sqrt(&t, &b);
    ${fe}_to_bytes(out + 2 * $size, &t);
    out[3 * $size] = (uint8_t)flags;
}
""")
_AUDIT_FP2 = Template("""
    ${fe}2 x1 = {a, b}, x2 = {t, a};
    ${fe}2_add(&x2, &x1, &x2);
    ${fe}2_sub(&x2, &x2, &x1);
    ${fe}2_mul(&x2, &x2, &x1);
    ${fe}2_sqr(&x2, &x2);
    ${fe}2_inv(&x2, &x2);
    ${fe}2_conjugate(&x2, &x2);
    flags += ${fe}2_is_zero(&x2) + ${fe}2_equal(&x1, &x2) + ${fe}2_is_square(&x2);
    flags += ${fe}2_sqrt(&x2, &x2);
    ${fe}_add(&t, &x2.c0, &x2.c1);""")


@dataclass(frozen=True)
class _Build:
    compiler: toolchain.Compiler
    flags: tuple[str, ...] = ()
    code: str = "C"
    is_emulated: bool = False

    @property
    def configuration(self) -> Configuration:
        return Configuration(self.compiler.name, "O2", self.compiler.arch)

    @property
    def is_audited(self) -> bool:
        """Whether it can be. If not, a build of the same code for the emulator is."""
        return self.is_emulated or host.is_traced()

    def __str__(self) -> str:
        machine = f" for {machine_name(self.compiler.arch)}" * self.is_emulated
        return f"{self.code} by {self.compiler} -O2{machine}"


class CValidation(Validation):
    """The builds of one field.c. They compile in the background."""

    def __init__(self, module: CExport, texts: Mapping[str, str], audit_arch: str) -> None:
        self._module, self._prefix, self._arch = module, module.prefix, audit_arch
        folder, prefix, size = toolchain.write_sources(texts), module.prefix, module.field.bytes
        times = "".join(f"\n    {prefix}_times{factor}(&t, &t);" for factor in module.multiples)
        fp2 = _AUDIT_FP2.substitute(fe=prefix) * bool(module.beta)
        entry = _ENTRY.substitute(
            fe=prefix, size=size, multiples=times, formulas=module.formulas.audit(), fp2=fp2
        )
        self._audited = leaks.native(
            toolchain.write_sources({"audit.c": entry}) / "audit.c",
            "ctperf_audit",
            f"out:{3 * size + 1},secret:{2 * size + 1}",
            sources=[folder / "field.c"],
            include=[folder],
            name="field.c",
        )
        planned = list(self._builds(module.target))
        self._impossible = [each for each in planned if isinstance(each, str)]
        builds = [each for each in planned if isinstance(each, _Build)]
        self._pool = Pool(min(host.cores(), len(builds)))
        self._started = {build: self._pool.submit(self._compile, build) for build in builds}

    def __exit__(self, *_: object) -> None:
        self._pool.shutdown(cancel_futures=True)

    def test(self, cases: Sequence[KnownAnswer], document: str) -> str:
        passed, missing = [], []
        for build, built in self._built.items():
            try:
                load = EmulatedLibrary if build.is_emulated else ctypes.CDLL
                library = Library(load(built.library), self._module)
            except MissingTool as error:
                missing.append(f"the {build} ({error})")
                continue
            for case in cases:
                if not library.passes(case):
                    raise Error(f"the {build} fails a vector, so nothing is emitted: {case}")
            passed.append(f"{build}{' under emulation' * build.is_emulated}")
        gaps = (f" Not tested: {reason}." for reason in (*self._missing, *missing))
        return tested(cases, f"with and without overlap: {', '.join(passed)}") + "".join(gaps)

    def audit(self) -> list[str]:
        lines = []
        for build, built in self._built.items():
            try:
                if build.is_audited:
                    lines.append(audited(built, build, build.configuration))
            except MissingTool as error:
                if build.configuration.is_host:
                    raise
                lines.append(f"Not audited: the {build} ({error}).")
        return [*lines, *(f"Not audited: {reason}." for reason in self._missing)]

    def verify(self) -> list[str]:
        """Read the assembly back from each build, since each compiler has its own assembler."""
        suffix = self._module.target.name
        programs = {f"{name}_{suffix}": each for name, each in self._module.programs.items()}
        return [
            read_back(Path(built.library), programs, str(build))
            for build, built in self._built.items()
            if build.code == "assembly" and build.compiler.makes_elf
        ]

    @cached_property
    def _built(self) -> dict[_Build, leaks.NativeTarget]:
        return {
            build: started.result()
            for build, started in self._started.items()
            if build.configuration.is_host or not isinstance(started.exception(), MissingTool)
        }

    @property
    def _missing(self) -> list[str]:
        """The builds for the emulator that cannot be checked, each with its reason."""
        failed = (build for build in self._started if build not in self._built)
        return [*self._impossible, *(f"the {b} ({self._started[b].exception()})" for b in failed)]

    def _builds(self, target: Target) -> Iterator[_Build | str]:
        """Yield the portable C for this machine, and then the code for the chosen CPU."""
        compilers = toolchain.compilers() or [toolchain.find_compiler()]
        portable = (f"-D{self._prefix.upper()}_PORTABLE",)
        yield from (_Build(compiler, portable) for compiler in compilers)
        require_features(target)
        if target.arch == host.arch():
            # Valgrind, if it has to stand in, hides ADX from a program that asks.
            flags = tuple(f"-m{feature}" for feature in features(target))
            yield _Build(compilers[-1], flags, "assembly")
        if not host.is_traced():
            yield from self._emulated(host.arch(), "C", portable)
            if target.arch == host.arch():
                yield from self._emulated(host.arch(), "assembly")
        if self._arch != host.arch():
            yield from self._emulated(self._arch, "assembly" if target.arch == self._arch else "C")

    def _emulated(self, arch: str, code: str, flags: tuple[str, ...] = ()) -> list[_Build | str]:
        """Return a build for each compiler, or else the reason that there is none."""
        if not (compilers := toolchain.compilers(arch, elf=True)):
            if arch == host.arch():  # Nothing is emitted unaudited, so this raises MissingTool.
                toolchain.find_compiler(arch=arch, elf=True)
            return [f"the {code} for {machine_name(arch)} (there is no compiler for it)"]
        return [_Build(compiler, flags, code, is_emulated=True) for compiler in compilers]

    def _compile(self, build: _Build) -> leaks.NativeTarget:
        target = self._audited
        if not build.is_emulated:
            return source.build(replace(target, flags=build.flags), build.configuration)
        # With no entry named, the image keeps every function for the vectors.
        sources = [target.library, *target.sources]
        image = build_image(
            sources,
            [],
            compiler=build.compiler,
            flags=["-O2", *build.flags],
            include=target.include,
        )
        return replace(target, library=str(image), sources=(), include=())


class Library:
    """The functions of a compiled field.c."""

    def __init__(self, library: ctypes.CDLL | EmulatedLibrary, module: CExport) -> None:
        field = module.field
        self._library, self._field, self._prefix = library, field, module.prefix
        self._word = ctypes.c_uint64 if field.word == 64 else ctypes.c_uint32
        self._element = self._word * len(field.offsets)
        self._formulas = {VECTOR_PREFIX + each.name: each for each in module.formulas.all}

    def passes(self, case: KnownAnswer) -> bool:
        """Return whether a vector passes, with a separate output and with each overlap."""
        if formula := self._formulas.get(case.function):
            overlaps = (None, *range(len(formula.parameters)))
            return all(self._run_formula(formula, case, x) == case.expected for x in overlaps)
        count = len(case.inputs) // self._width(case) - (case.function == "pow")
        overlaps = (None, *range(count))
        return all(self._run(case, over) == (case.expected, case.returns) for over in overlaps)

    def _width(self, case: KnownAnswer) -> int:
        """How many elements make one argument."""
        is_fp2 = case.function.startswith("fp2_")
        return len(case.inputs) if case.function == "inv_batch" else 1 + is_fp2

    def _run(self, case: KnownAnswer, overlap: int | None) -> tuple[tuple[int, ...], int | None]:
        name, width, size = case.function, self._width(case), self._field.bytes
        inputs = [(self._element * width)() for _ in case.inputs[::width]]
        returned = 0
        for place, value in zip(chain(*inputs), case.inputs, strict=True):
            if isinstance(value, tuple):
                place[:] = value
            else:
                returned = self._call("from_bytes", place, value.to_bytes(size, "little"))
        out = inputs[0]
        if not case.expected:
            return (), self._call(name, *inputs)
        if not name.endswith("_bytes"):
            out = (self._element * width)() if overlap is None else inputs[overlap]
            last: list[object] = [] if case.bit is None else [self._word(case.bit)]
            if name == "inv_batch":
                last = [ctypes.c_size_t(width)]
            elif name == "pow" and isinstance(exponent := case.inputs[1], int):
                inputs, last = (
                    inputs[:1],
                    [exponent.to_bytes(size, "little"), ctypes.c_size_t(size)],
                )
            returned = self._call(name, out, *inputs, *last)
        if name.startswith("lazy_"):
            self._call("reduce", out, out)
        return tuple(map(self._value, out)), None if case.returns is None else returned

    def _run_formula(
        self, formula: Standalone, case: KnownAnswer, overlap: int | None
    ) -> tuple[int, ...]:
        values: Iterator[Any] = iter(case.inputs)
        count, arguments = len(case.expected), list[object]()
        out = (self._element * count)()
        for number, port in enumerate(formula.parameters):
            if port.kind is Kind.BIT:
                arguments.append(self._word(next(values)))
                continue
            arguments.append(elements := (self._element * max(count, len(port.loose)))())
            for place in elements[: len(port.loose)]:
                self._call("from_bytes", place, next(values).to_bytes(self._field.bytes, "little"))
            out = elements if number == overlap else out
        self._library[f"{self._prefix}_{formula.name}"](out, *arguments)
        return tuple(map(self._value, out[:count]))

    def _value(self, element: object) -> int:
        written = ctypes.create_string_buffer(self._field.bytes)
        self._call("to_bytes", written, element)
        return int.from_bytes(written.raw, "little")

    def _call(self, function: str, *arguments: object) -> int:
        symbol = self._prefix + f"_{function}".replace("_fp2_", "2_")
        return int(self._library[symbol](*arguments))
