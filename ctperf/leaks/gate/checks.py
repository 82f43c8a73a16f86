"""What the gate asks of one build, and running that for many."""

import os
from collections.abc import Iterator, Sequence
from concurrent.futures import wait
from contextlib import ExitStack, closing
from dataclasses import replace
from pathlib import Path
from threading import Event
from typing import NamedTuple

from ... import catalogue
from ..._threads import Pool
from ...catalogue import Control, Operation
from ...catalogue.builds import require_checkout
from ...errors import Error, InvalidInput
from .. import divisions, suppressions, taint, trace
from ..matrix import Cell
from ..result import Progress, Reporter, Result, failure
from ..target import native
from . import builds
from .builds import Backend

SUPPRESSIONS = Path("csrc", "suppressions.toml")
MATRIX_EFFORT = 3_000_000  # instructions for each operation and back end

_SEED = 0
_SECONDS = 3600.0  # for one audit: the verdict must not depend on the machine's load


def run(
    source: Path,
    cells: Sequence[Cell],
    operations: Sequence[Operation] = catalogue.OPERATIONS,
    *,
    trace_all: bool = False,
    small: bool = False,
    effort: int | None = None,
    progress: Reporter | None = None,
) -> list[Result]:
    """Build the checkout `source` for each cell and audit it. It passes if exit_status is 0.

    Each build gets a scan for divisions, and each operation on each back end gets taint. Trace
    takes what Valgrind cannot run, or with `trace_all` everything. The controls must be caught.
    `small` builds the small profile, and `effort` bounds the trace of each operation.
    """
    source = source.absolute()
    require_checkout(source)
    if not (secret := [operation for operation in operations if operation.handles_secrets]):
        raise InvalidInput("none of these operations handles a secret")
    listed = source / SUPPRESSIONS
    intended = suppressions.load(listed) if listed.exists() else suppressions.Suppressions()
    abandoned = Event()
    gates = [
        _Gate(source, cell, secret, _Options(trace_all, small, effort), abandoned) for cell in cells
    ]
    with Pool(os.cpu_count()) as pool:
        futures = [pool.submit(gate.run) for gate in gates]
        try:
            while waiting := wait(futures, 1).not_done:
                if progress:
                    done, audits = len(cells) - len(waiting), sum(len(g.results) for g in gates)
                    message = f"{audits} audits; {done} of {len(cells)} builds done"
                    progress(Progress(message, done / len(cells)))
        finally:
            abandoned.set()
            pool.shutdown(cancel_futures=True)
    return [intended.apply(result) for future in futures for result in future.result()]


class _Abandoned(Exception):
    pass


class _Options(NamedTuple):
    trace_all: bool
    small: bool
    effort: int | None


class _Gate:
    def __init__(
        self,
        source: Path,
        cell: Cell,
        operations: Sequence[Operation],
        options: _Options,
        abandoned: Event,
    ) -> None:
        self._source, self._cell, self._operations = source, cell, operations
        self._options, self._abandoned = options, abandoned
        self._session: taint.Session | None = None
        self.results: list[Result] = []

    def run(self) -> list[Result]:
        cell = self._cell
        try:
            for result in self._audits():
                self.results.append(result)
                self._check_in()
        except Error as error:
            self.results.append(failure("the library", "build", error))
        return [replace(each, cc=cell.cc, opt=cell.opt, arch=cell.arch) for each in self.results]

    def _audits(self) -> Iterator[Result]:
        entries = [*self._operations, *catalogue.CONTROLS]
        library = builds.build(self._source, self._cell, entries, small=self._options.small)
        backends = builds.backends(library)
        if not backends:
            raise Error("it has no back end")
        yield from _scan(library)
        with ExitStack() as stack:
            if self._cell.is_host:
                self._session = stack.enter_context(closing(taint.Session(str(library))))
            for control in catalogue.CONTROLS:
                for method in sorted(control.caught_by & self._methods):
                    yield _as_control(self._audit(library, control, None, method), control)
            for backend in backends:
                for operation in self._operations:
                    if backend.name in operation.distinct(each.name for each in backends):
                        yield from self._audit_operation(library, operation, backend)

    @property
    def _methods(self) -> set[str]:
        if not self._session:
            return {"trace"}
        return {"taint", "trace"} if trace.available() else {"taint"}

    def _audit_operation(
        self, library: Path, operation: Operation, backend: Backend
    ) -> Iterator[Result]:
        tainted = self._audit(library, operation, backend, "taint") if self._session else None
        if tainted and tainted.extra.get("unsupported") and not tainted.findings:
            tainted = None
        if tainted:
            yield tainted
        if not tainted or (self._options.trace_all and "trace" in self._methods):
            yield self._audit(library, operation, backend, "trace")

    def _audit(
        self, library: Path, operation: Operation, backend: Backend | None, method: str
    ) -> Result:
        name = f"{operation.name} [{backend.name}]" if backend else operation.name
        arguments = operation.args(backend.number if backend else 0)
        target = native(library, operation.symbol, arguments, name=name)
        edges = operation.fixed.values()
        try:
            if backend and not backend.runs_here:
                raise Error(f"this CPU cannot run the back end {backend.name}")
            if method == "taint" and self._session:
                result = self._session.audit(
                    target, seconds=_SECONDS, progress=self._check_in, edge_cases=edges
                )
            else:
                result = trace.run(
                    target,
                    seed=_SEED,
                    seconds=_SECONDS,
                    progress=self._check_in,
                    edge_cases=edges,
                    effort=self._options.effort,
                )
        except Error as error:
            result = failure(name, method, error)
        return replace(result, extra={**result.extra, "backend": backend and backend.name})

    def _check_in(self, _: Progress | None = None) -> None:
        if self._abandoned.is_set():
            raise _Abandoned


def _scan(library: Path) -> Iterator[Result]:
    """One scan, reported apart for each control that divides and for all the rest."""
    rest = list(divisions.scan(library))
    for control in catalogue.CONTROLS:
        if control.kind == "division":
            own = [finding for finding in rest if finding.function == control.symbol]
            rest = [finding for finding in rest if finding not in own]
            yield _as_control(divisions.judge(control.name, own), control)
    yield divisions.judge("the library", rest)


def _as_control(result: Result, control: Control) -> Result:
    """A control counts as caught only by a finding of its own kind."""
    if result.verdict == "leak" and control.kind not in {found.kind for found in result.findings}:
        result = replace(result, verdict="inconclusive", summary=f"no {control.kind} was found")
    return replace(result, control=True)


def condense(results: Sequence[Result]) -> list[Result]:
    """Merge the operations that a method found clean on one back end of one build."""
    groups: dict[object, list[Result]] = {}
    for index, result in enumerate(results):
        backend = result.extra.get("backend")
        plain = backend and result.verdict == "clean" and not (result.suppressed or result.notes)
        groups.setdefault((result.build, backend, result.method) if plain else index, []).append(
            result
        )
    return [group[0] if len(group) == 1 else _merged(group) for group in groups.values()]


def _merged(group: Sequence[Result]) -> Result:
    backend, inputs = group[0].extra["backend"], sum(each.extra["inputs"] for each in group)
    return replace(
        group[0],
        target=f"back end {backend}",
        summary=f"{len(group)} operations, on {inputs:,} inputs in all",
        seconds=sum(each.seconds or 0 for each in group),
        extra={"backend": backend, "inputs": inputs, "operations": [each.target for each in group]},
    )
