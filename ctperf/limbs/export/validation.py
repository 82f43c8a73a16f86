"""Validates exported C: compiles it with each compiler, runs its vectors, and audits it."""

import ctypes
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from string import Template

from ... import leaks, toolchain
from ..._threads import Pool
from ...errors import Error, MissingTool
from ...leaks import request, scheduler
from ...leaks.case import Audit
from ...leaks.result import combine
from ...leaks.targets import source
from ...toolchain import host
from ...toolchain.configurations import Configuration
from ..cost import cpus
from ..cost.kernels import can_run
from ..emit.target import Target
from ..strategies.snapshot import Snapshot
from .vectors import KnownAnswer

_EMULATED_SECONDS = 20.0
_TRACE_EFFORT = 3_000_000  # instructions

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
    ${fe}_to_bytes(out, &t);
    ${fe}_inv(&t, &a);
    ${fe}_to_bytes(out + $size, &t);
    flags += ${fe}_sqrt(&t, &b);
    ${fe}_to_bytes(out + 2 * $size, &t);
    out[3 * $size] = (uint8_t)flags;
}
""")


@dataclass(frozen=True)
class _Build:
    compiler: toolchain.Compiler
    flags: tuple[str, ...] = ()
    code: str = "C"

    def __str__(self) -> str:
        foreign = "" if self.compiler.arch == host.arch() else f" for {self.compiler.arch}"
        return f"{self.code} by {self.compiler} -O2{foreign}"


class Validation:
    """The builds of one field.c, as a context manager. They compile in the background."""

    def __init__(
        self,
        folder: Path,
        field: Snapshot,
        prefix: str,
        multiples: Sequence[int],
        target: Target,
        audit_arch: str,
    ) -> None:
        self._field, self._prefix, self._arch = field, prefix, audit_arch
        size = field.bytes
        times = "".join(f"\n    {prefix}_times{factor}(&t, &t);" for factor in multiples)
        entry = _ENTRY.substitute(fe=prefix, size=size, multiples=times)
        self._audited = leaks.native(
            toolchain.write_sources({"audit.c": entry}) / "audit.c",
            "ctperf_audit",
            f"out:{3 * size + 1},secret:{2 * size + 1}",
            sources=[folder / "field.c"],
            include=[folder],
            name="field.c",
        )
        builds = list(self._builds(target))
        self._pool = Pool(min(host.cores(), len(builds)))
        self._built = {build: self._pool.submit(self._compile, build) for build in builds}

    def __enter__(self) -> "Validation":
        return self

    def __exit__(self, *_: object) -> None:
        self._pool.shutdown(cancel_futures=True)

    def test(self, cases: Sequence[KnownAnswer]) -> str:
        """Run every vector on every build, and return a summary. Raises Error if one fails."""
        for build, built in self._built.items():
            library = _Library(built.result().library, self._field, self._prefix)
            for case in cases:
                if not library.passes(case):
                    raise Error(f"the {build} fails a vector, so nothing is emitted: {case}")
        solved = sum(isinstance(case.inputs[0], tuple) for case in cases)
        return (
            f"Tested on {len(cases)} vectors, {solved} of them worst-case limbs, with and without "
            f"overlap: {', '.join(map(str, self._built))}."
        )

    def audit(self) -> list[str]:
        """Audit every build, and return a line for each.

        Raises Error for a leak, or if an audit on this machine is inconclusive.
        """
        lines = []
        for build, built in self._built.items():
            result = _audit(built.result())
            if result.verdict != "clean":
                raise _refusal(build, result)
            lines.append(f"Audited by {result.method.replace('+', ' and ')}, and clean: {build}.")
        return [*lines, *self._audit_elsewhere()]

    def _audit_elsewhere(self) -> Iterator[str]:
        if self._arch == host.arch():
            return
        compilers = toolchain.compilers(self._arch)
        if not compilers:
            yield f"Not audited for {self._arch}: there is no compiler for it."
        for build in map(_Build, compilers):
            try:
                result = _audit(self._compile(build), _EMULATED_SECONDS)
            except MissingTool as error:
                yield f"Not audited for {self._arch}: {error}."
                continue
            if result.verdict == "leak":
                raise _refusal(build, result)
            yield f"Audited by {result.method} under emulation, and {result.verdict}: {build}."

    def _builds(self, target: Target) -> Iterator[_Build]:
        compilers = toolchain.compilers() or [toolchain.find_compiler()]
        portable = (f"-D{self._prefix.upper()}_PORTABLE",)
        yield from (_Build(compiler, portable) for compiler in compilers)
        if target.is_assembly:
            if not can_run(self._field, cpus.native().features, target):
                raise Error("this CPU has no ADX to test the assembly on; emit without assembly")
            # Valgrind, if it has to stand in, hides ADX from a program that asks.
            yield _Build(compilers[-1], ("-madx", "-mbmi2"), "assembly")

    def _compile(self, build: _Build) -> leaks.NativeTarget:
        chosen = Configuration(build.compiler.name, "O2", build.compiler.arch)
        return source.build(replace(self._audited, flags=build.flags), chosen)


def _audit(target: leaks.NativeTarget, seconds: float | None = None) -> leaks.Result:
    asked = request.make(seconds=seconds, seed=0)
    audit = Audit(target, asked, is_timed=False, is_vetted=True, effort=_TRACE_EFFORT)
    results = list(scheduler.run([audit]))
    if any(result.interrupted for result in results):
        raise KeyboardInterrupt
    if results[0].cause:
        raise results[0].cause
    return combine(results)


def _refusal(build: _Build, result: leaks.Result) -> Error:
    places = (f"; a {f.kind} in {f.function}" for f in result.findings[:1])
    return Error(
        f"the {result.method} audit of the {build} is not clean, so nothing is emitted: "
        f"{result.summary}{''.join(places)}"
    )


class _Library:
    """The functions of a compiled field.c."""

    def __init__(self, path: str, field: Snapshot, prefix: str) -> None:
        self._library, self._field, self._prefix = ctypes.CDLL(path), field, prefix
        self._word = ctypes.c_uint64 if field.word == 64 else ctypes.c_uint32
        self._element = self._word * len(field.offsets)

    def passes(self, case: KnownAnswer) -> bool:
        """Return whether a vector passes, with a separate output and with each overlap."""
        overlaps = (None, *range(len(case.inputs)))
        return all(self._run(case, over) == (case.expected, case.returns) for over in overlaps)

    def _run(self, case: KnownAnswer, overlap: int | None) -> tuple[int, int | None]:
        inputs, returned = [], 0
        for value in case.inputs:
            if isinstance(value, tuple):
                inputs.append(self._element(*value))
            else:
                inputs.append(self._element())
                encoded = value.to_bytes(self._field.bytes, "little")
                returned = self._call("from_bytes", inputs[-1], encoded)
        out = inputs[0]
        if not case.function.endswith("_bytes"):
            out = self._element() if overlap is None else inputs[overlap]
            bit = [] if case.bit is None else [self._word(case.bit)]
            returned = self._call(case.function, out, *inputs, *bit)
        if case.function.startswith("lazy_"):
            self._call("reduce", out, out)
        written = ctypes.create_string_buffer(self._field.bytes)
        self._call("to_bytes", written, out)
        return int.from_bytes(written.raw, "little"), None if case.returns is None else returned

    def _call(self, function: str, *arguments: object) -> int:
        return int(getattr(self._library, f"{self._prefix}_{function}")(*arguments))
