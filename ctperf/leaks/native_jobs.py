"""Which methods a native target gets, prebuilt or from source."""

import sys
from collections.abc import Iterator, Sequence
from concurrent.futures import Executor
from dataclasses import asdict, replace
from functools import partial
from pathlib import Path

from ..errors import InvalidInput
from . import jobs, matrix, prototypes, taint, trace
from .jobs import Job
from .request import METHODS, Request
from .result import Reporter, Result
from .target import NativeTarget


def default_locator() -> str:
    """The deterministic method that native code gets when none is named."""
    return "taint" if taint.available() else "trace"


def for_library(target: NativeTarget, request: Request) -> Iterator[Job]:
    prototypes.check_library(target)
    methods = request.methods or ("timing", default_locator())
    if _is_foreign(target.library):
        if "trace" not in (request.methods or METHODS):
            raise InvalidInput(f"{target.library} is for another CPU, where only trace can run")
        methods = ("trace",)
    for method in methods:
        work = partial(_audit_library, target, method, request)
        yield Job(target.name, method, work, essential=method == methods[0])


def for_source(
    target: NativeTarget, request: Request, cells: Sequence[matrix.Cell], executor: Executor | None
) -> Iterator[Job]:
    """Timing goes cell by cell, to have the machine to itself; the rest runs in parallel."""
    methods = request.methods
    locators = None if methods is None else [method for method in methods if method != "timing"]
    sound = list(cells)

    def time_cell(cell: matrix.Cell, progress: Reporter) -> Result:
        if not cell.is_host:
            raise InvalidInput(f"code for {cell.arch} cannot be timed here; audit it by trace")
        # A cell that fails to build, crashes or hangs now would only do so again.
        position = sound.index(cell)
        del sound[position]
        settings = request.shared_by(len(timed))
        result = jobs.time_native(matrix.prepare(target, cell), settings, request.seed, progress)
        sound.insert(position, cell)
        return result

    def locate(progress: Reporter) -> list[Result]:
        run = partial(matrix.run, target, seed=request.seed, seconds=request.seconds)
        results = run(sound, locators, executor=executor, progress=progress)
        for index, result in enumerate(results):
            if methods is None and result.extra.get("unsupported"):
                cell = matrix.Cell(str(result.cc), str(result.opt), str(result.arch))
                results[index] = standing_in(run([cell], ["trace"], progress=progress)[0], result)
        return results

    timed = [cell for cell in cells if cell.is_host or locators == []]
    if methods is None or "timing" in methods:
        for cell in timed:
            yield Job(target.name, "timing", partial(time_cell, cell), labels=asdict(cell))
    if locators != [] and sound:
        yield Job(target.name, "+".join(locators or [default_locator()]), locate)


def _audit_library(
    target: NativeTarget, method: str, request: Request, progress: Reporter
) -> Result:
    if method == "timing":
        return jobs.time_native(target, request.settings, request.seed, progress)
    if method == "trace":
        return trace.run(target, seed=request.seed, seconds=request.seconds, progress=progress)
    result = taint.run(target, seconds=request.seconds, progress=progress)
    if request.methods is None and result.extra.get("unsupported"):
        return standing_in(_audit_library(target, "trace", request, progress), result)
    return result


def standing_in(traced: Result, failed: Result) -> Result:
    """The trace that replaces a default taint which Valgrind could not run."""
    return replace(traced, notes=(*traced.notes, f"Trace stood in for taint: {failed.summary}"))


def _is_foreign(library: str) -> bool:
    machine = _elf_machine(library) if Path(library).is_absolute() else None
    return machine is not None and machine != _elf_machine(sys.executable)


def _elf_machine(path: str) -> bytes | None:
    try:
        with Path(path).open("rb") as file:
            header = file.read(20)
    except OSError:
        return None
    return header[18:] if header.startswith(b"\x7fELF") and len(header) == 20 else None
