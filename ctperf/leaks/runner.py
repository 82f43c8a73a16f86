"""`audit`: from a target and options to a verdict."""

from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Executor
from dataclasses import replace
from typing import Any

import numpy as np

from .. import _checks as checks
from .._checks import PathLike
from ..errors import InvalidInput, MissingTool
from . import jobs
from . import request as requests
from .jobs import Job
from .methods.timing import live
from .methods.timing.python_sampler import PythonSampler, crashes_reported
from .methods.timing.settings import DEFAULT_ALPHA
from .request import METHODS, Request
from .result import Reporter, Result, combine
from .target import NativeTarget

_MISSING: Any = object()


def audit(
    target: NativeTarget | Callable[..., object],
    *,
    fixed: object = _MISSING,
    random: object = _MISSING,
    prepare: Callable[..., object] | None = None,
    method: str | Iterable[str] | None = None,
    seconds: float | None = None,
    alpha: float = DEFAULT_ALPHA,
    tolerance_ns: float | None = None,
    seed: int | None = None,
    cc: Iterable[str] | None = None,
    opt: Iterable[str] | None = None,
    arch: Iterable[str] | None = None,
    suppressions: PathLike | None = None,
    executor: Executor | None = None,
    progress: Reporter | None = None,
) -> Result:
    """Find out whether a function leaks its secret. Ctrl-C returns the result so far.

    Args:
        target: a Python callable, or what `leaks.native` returns.
        fixed, random: a callable's two classes of input. Each is a value, or a function of a
            NumPy Generator that returns one. A tuple is spread as arguments.
        prepare: turns each value into the real arguments, untimed and alike for both classes.
        method: "timing", "taint", "trace", "all" or a list. By default a callable gets timing,
            native code timing and taint (trace without Valgrind), and another CPU trace.
        seconds: the budget of each method; 10 for timing by default.
        alpha: the most that timing may risk of a false leak, and of a false clean.
        tolerance_ns: a timing effect proved smaller than this counts as clean.
        seed: fixes the inputs and their order.
        cc, opt, arch: for C source, the compilers, levels and architectures to combine.
        suppressions: a file of intended leaks.
        executor: runs the builds of C source.
        progress: called now and then with a pair: a message, and the share of the budget spent.

    Returns:
        The result. Of several methods or builds it is the worst, and `parts` has each.

    Raises:
        InvalidInput: an option is wrong, or the target cannot be loaded, crashes, hangs or raises.
        MissingTool: the method needs a program that is not installed.
    """
    request = requests.make(method, seconds, alpha, tolerance_ns, seed)
    cc, opt, arch = checks.names("cc", cc), checks.names("opt", opt), checks.names("arch", arch)
    checks.function("prepare", prepare)
    checks.function("progress", progress, of="the news")
    if executor is not None and not isinstance(executor, Executor):
        raise checks.wrong_type("executor", "a concurrent.futures.Executor", executor)
    if isinstance(target, NativeTarget):
        if fixed is not _MISSING or random is not _MISSING or prepare is not None:
            raise InvalidInput("a native target takes its classes from args, not fixed or random")
        work = native_work(target, request, cc, opt, arch, executor)
    elif callable(target):
        if cc or opt or arch:
            raise InvalidInput("cc, opt and arch are for C source, not for a Python callable")
        if fixed is _MISSING or random is _MISSING:
            raise TypeError("a Python callable needs both classes of input: fixed= and random=")
        for side, source in (("fixed", fixed), ("random", random)):
            if callable(source):
                checks.function(side, source, of="a NumPy Generator")
        name = getattr(target, "__qualname__", type(target).__name__)
        work = python_work(target, name, (fixed, random), prepare, request)
    else:
        raise checks.wrong_type("target", "a function or leaks.native(...)", target)

    results = list(perform(work, suppressions, progress))
    if results[0].error and len({result.build for result in results}) == 1:
        kind = MissingTool if results[0].extra.get("missing_tool") else InvalidInput
        raise kind(results[0].error)
    return combine(results)


def perform(
    work: Iterable[Job], suppressions: PathLike | None, progress: Reporter | None
) -> Iterator[Result]:
    if suppressions is None:
        return jobs.run(work, progress)
    from .suppressions import load

    intended = load(checks.path("suppressions", suppressions))
    return map(intended.apply, jobs.run(work, progress))


def native_work(
    target: NativeTarget,
    request: Request,
    cc: Iterable[str] | None,
    opt: Iterable[str] | None,
    arch: Iterable[str] | None,
    executor: Executor | None = None,
) -> Iterable[Job]:
    from . import matrix, native_jobs

    if target.is_source:
        return native_jobs.for_source(target, request, matrix.cells(cc, opt, arch), executor)
    if cc or opt or arch:
        raise InvalidInput(
            f"compilers, levels and architectures are for C source; {target.library} is built"
        )
    return native_jobs.for_library(target, request)


def python_work(
    function: Callable[..., object],
    name: str,
    classes: tuple[object, object],
    prepare: Callable[..., object] | None,
    request: Request,
) -> Iterable[Job]:
    if request.methods not in (None, METHODS, ("timing",)):
        raise InvalidInput("taint and trace need native code; a Python callable can only be timed")

    def work(progress: Reporter) -> Result:
        rng = np.random.default_rng(request.seed)
        sampler = PythonSampler(
            function, name, classes, prepare, rng, request.settings.hang_seconds
        )
        with crashes_reported():
            result = live.run(sampler, request.settings, target=name, progress=progress)
        return replace(result, seed=request.seed)

    return [Job(name, "timing", work, essential=True)]
