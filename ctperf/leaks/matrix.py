"""Auditing C source across compilers, optimisation levels and architectures."""

import os
import pickle
import re
import sys
from collections.abc import Iterable, Sequence
from concurrent.futures import Executor, ThreadPoolExecutor, as_completed
from contextlib import ExitStack
from dataclasses import dataclass, replace
from itertools import product
from pathlib import Path
from random import SystemRandom
from threading import Event

from .. import _checks as checks
from .. import toolchain
from .._threads import Pool
from ..errors import Error, InvalidInput
from ..toolchain.binaries import Binary
from ..toolchain.images import build_image
from . import prototypes, taint, trace
from .plan import Invoke
from .result import Progress, Reporter, Result, failure
from .target import NativeTarget

LEVELS = ("O0", "O1", "O2", "O3", "Os", "Oz", "Og", "Ofast")

_LINK_FLAGS = ("-l", "-L", "-Wl,")
_LINK_FILES = (".a", ".o", ".so")
_ADVICE = {
    r"error: .*(No such file or directory|file not found)": "give its folder with -I (include=)",
    r"undefined (reference|symbol)": "give the file that defines it with --source (sources=), "
    "or its library with --flags",
}


@dataclass(frozen=True)
class Cell:
    """One way to build."""

    cc: str
    opt: str
    arch: str

    @property
    def is_host(self) -> bool:
        return self.arch == toolchain.host()

    def __str__(self) -> str:
        return f"{self.cc} {self.opt} {self.arch}"


def cells(
    cc: Iterable[str] | None = None,
    opt: Iterable[str] | None = None,
    arch: Iterable[str] | None = None,
) -> list[Cell]:
    """Return every combination. The defaults are the first compiler found, O2 and this machine.

    Raises:
        InvalidInput: a level or an architecture is unknown.
    """
    levels = [_level(name) for name in checks.names("opt", opt) or ["O2"]]
    machines = [toolchain.architecture(a).name for a in checks.names("arch", arch) or ["native"]]
    compilers = checks.names("cc", cc)
    found = (
        Cell(compiler, level, machine)
        for machine in machines
        for compiler, level in product(compilers or [_default_compiler(machine)], levels)
    )
    return list(dict.fromkeys(found))


def build(target: NativeTarget, cell: Cell, *, emulated: bool | None = None) -> NativeTarget:
    """Return the target built as a shared library, or for another CPU as an image.

    Raises:
        Error: the compiler is missing or refuses, and why.
    """
    compiler = toolchain.find_compiler(cell.cc, cell.arch)
    if levels := [f for f in target.flags if f.startswith("-O") and f != f"-{cell.opt}"]:
        raise InvalidInput(f"give the level {levels[0]} as --opt, or opt=, not among the flags")
    # A list such as src/*.c names the main file again.
    sources = list({Path(s).resolve(): s for s in (target.library, *target.sources)}.values())
    given = _joined(target.flags)
    link = [flag for flag in given if flag.startswith(_LINK_FLAGS) or _is_link_file(flag)]
    flags = ["-gdwarf-4", *(flag for flag in given if flag not in link), f"-{cell.opt}"]
    if (not cell.is_host) if emulated is None else emulated:
        plan = target.plan()
        entries = [step.symbol for step in (plan.call, *plan.setup) if isinstance(step, Invoke)]
        archives = [flag for flag in link if _is_link_file(flag)]
        built = build_image(
            sources, entries, compiler=compiler, flags=flags, include=target.include, link=archives
        )
    else:
        link.append("-lm")  # Or one use of <math.h> anywhere in the file would stop it loading.
        if sys.platform == "linux":  # Or a call of the source's own memcmp would reach libc's.
            link.append("-Wl,-Bsymbolic")
        built = toolchain.build(
            sources, compiler=compiler, flags=flags, include=target.include, link=link
        )
    return replace(target, library=str(built), sources=(), include=(), flags=())


def prepare(target: NativeTarget, cell: Cell, *, emulated: bool | None = None) -> NativeTarget:
    """As `build`, for a user's target: a slip in its description is an error with advice."""
    is_elf = sys.platform == "linux"
    # The linker names the line of an undefined symbol, which the loader cannot.
    strict = replace(target, flags=(*target.flags, "-Wl,-z,defs")) if is_elf else target
    try:
        built = build(strict, cell, emulated=emulated)
    except toolchain.BuildError as error:
        advice = (text for pattern, text in _ADVICE.items() if re.search(pattern, str(error)))
        raise toolchain.BuildError("; ".join([str(error), *advice]), error.log) from None
    if is_elf:
        prototypes.check(target, Binary(built.library))
    return built


def run(
    target: NativeTarget,
    cells: Sequence[Cell],
    methods: Sequence[str] | None = None,
    *,
    executor: Executor | None = None,
    seed: int | None = None,
    seconds: float | None = None,
    progress: Reporter | None = None,
) -> list[Result]:
    """Audit each cell, in parallel, and return a result for each cell and method, in order.

    `methods` are "taint" and "trace". By default this machine gets taint, or trace without
    Valgrind. Another CPU gets trace, which alone can run there. `seconds` is for each result.
    A cell that cannot be built or run is inconclusive, with the reason in `error`.
    """
    if unknown := set(methods or ()) - {"taint", "trace"}:
        raise InvalidInput(f"a matrix is audited by taint or trace, not by {min(unknown)!r}")
    seed = SystemRandom().getrandbits(32) if seed is None else seed
    tasks = [(cell, method) for cell in cells for method in _methods(cell, methods)]
    report = progress or (lambda _: None)
    if len(tasks) == 1 and executor is None:
        return [_audit(target, *tasks[0], seed, seconds, report)]

    abandoned = Event()

    def stop_if_abandoned(_: Progress) -> None:
        if abandoned.is_set():
            raise Error("interrupted")

    with ExitStack() as stack:
        pool = executor or stack.enter_context(Pool(os.cpu_count()))
        shares_memory = isinstance(pool, ThreadPoolExecutor)
        if not shares_memory:
            _check_picklable(target)
        watch = stop_if_abandoned if shares_memory else None
        futures = [pool.submit(_audit, target, *task, seed, seconds, watch) for task in tasks]
        try:
            for done, _ in enumerate(as_completed(futures), 1):
                report(Progress(f"{done} of {len(tasks)} cells", done / len(tasks)))
        finally:
            abandoned.set()
            for future in futures:
                future.cancel()
        return [future.result() for future in futures]


def _audit(
    target: NativeTarget,
    cell: Cell,
    method: str,
    seed: int,
    seconds: float | None,
    progress: Reporter | None,
) -> Result:
    try:
        if method == "trace":
            built = prepare(target, cell, emulated=not (cell.is_host and trace.available()))
            result = trace.run(built, seed=seed, seconds=seconds, progress=progress)
        elif cell.is_host:
            result = taint.run(prepare(target, cell), seconds=seconds, progress=progress)
        else:
            raise InvalidInput(f"Valgrind cannot run code for {cell.arch}; audit it by trace")
        version = str(toolchain.find_compiler(cell.cc, cell.arch))
        result = replace(result, extra={**result.extra, "compiler": version})
    except Error as error:
        result = failure(target.name, method, error)
    return replace(result, cc=cell.cc, opt=cell.opt, arch=cell.arch)


def _methods(cell: Cell, wanted: Sequence[str] | None) -> Sequence[str]:
    if wanted is None:
        return ["taint" if cell.is_host and taint.available() else "trace"]
    return ["trace"] if "trace" in wanted and not cell.is_host else wanted


def _check_picklable(target: NativeTarget) -> None:
    try:
        pickle.dumps(target)
    except (pickle.PicklingError, AttributeError, TypeError):
        raise InvalidInput(
            "this executor runs cells in other processes, so a secret's shape must be a function "
            "at the top level of a module"
        ) from None


def _is_link_file(flag: str) -> bool:
    return not flag.startswith("-") and flag.endswith(_LINK_FILES)


def _joined(flags: Iterable[str]) -> list[str]:
    """Write "-l gmp" as "-lgmp", so that each flag can be told by its start."""
    words = iter(flags)
    return [word + next(words, "") if word in ("-l", "-L") else word for word in words]


def _level(name: str) -> str:
    level = "O" + name.lower().removeprefix("-").removeprefix("o")
    if level not in LEVELS:
        raise checks.unknown("optimisation level", name, LEVELS)
    return level


def _default_compiler(arch: str) -> str:
    try:
        return toolchain.compilers(arch)[0].name
    except IndexError:
        return "gcc" if arch == toolchain.host() else "zig"  # Its cell will say how to install it.
