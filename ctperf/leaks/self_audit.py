"""The audit of ctperf's own library, beside controls that must leak."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing
from dataclasses import replace
from functools import cache, partial

from .. import catalogue
from ..catalogue import Control, Operation
from ..errors import InvalidInput
from . import jobs, taint, trace
from .jobs import Job
from .methods.timing.settings import Settings
from .native_jobs import default_locator, standing_in
from .request import METHODS, Request
from .result import Reporter, Result
from .target import NativeTarget, native

# A row stops once it is decided, so only a busy machine comes near these budgets.
_QUICK = Settings(tolerance_ns=1, tolerance_share=0.01, patience=1.5, seconds=60)
_FULL = Settings(tolerance_ns=0.1, tolerance_share=0.001, patience=10, seconds=600)
_QUICK_CLASSES = 2


def describe_tolerance(request: Request, *, full: bool) -> str:
    settings = _settings(request, full)
    share = f" or {settings.tolerance_share:.1%} of the call" if settings.tolerance_share else ""
    return f"{settings.tolerance_ns:g} ns{share}"


def work(text: str | None, request: Request, *, full: bool) -> Iterator[Job]:
    """Jobs for the controls, and for each operation on secrets whose name contains `text`."""
    operations = [found for found in catalogue.select(text) if found.handles_secrets]
    if not operations:
        raise InvalidInput(f"the operations that match {text!r} handle no secrets")
    methods = request.methods or (METHODS if full else ("timing", default_locator()))
    backends = list(catalogue.backends()) if full else [catalogue.default_backend()]
    subjects = [
        *((control, backends[0]) for control in catalogue.CONTROLS),
        *(
            (operation, backend)
            for operation in operations
            for backend in operation.distinct(backends)
        ),
    ]
    rows = [
        (operation, backend, method, fixed)
        for method in methods
        for operation, backend in subjects
        if not isinstance(operation, Control) or method in operation.caught_by
        if method != "timing" or operation.headline or full or text or request.methods
        for fixed in _classes(operation, method, full)
    ]
    shared = request.shared_by(sum(method == "timing" for _, _, method, _ in rows))
    settings = replace(_settings(request, full), alpha=shared.alpha)

    with ExitStack() as stack:

        @cache
        def valgrind() -> taint.Session:
            return stack.enter_context(closing(taint.Session(str(catalogue.library()))))

        def audit(
            operation: Operation, method: str, target: NativeTarget, progress: Reporter
        ) -> Result:
            if method == "timing":
                # No tolerance may excuse a control.
                own = replace(settings, tolerance_ns=None)
                chosen = own if isinstance(operation, Control) else settings
                return jobs.time_native(target, chosen, request.seed, progress)
            run = valgrind().audit if method == "taint" else partial(trace.run, seed=request.seed)
            edges = list(operation.fixed.values())
            result = run(target, edge_cases=edges, seconds=request.seconds, progress=progress)
            if request.methods is None and result.extra.get("unsupported"):
                return standing_in(audit(operation, "trace", target, progress), result)
            return result

        for operation, backend, method, fixed in rows:
            target = _target(operation, backend, fixed)
            labels = {"control": isinstance(operation, Control)}
            yield Job(target.name, method, partial(audit, operation, method, target), labels)


def _settings(request: Request, full: bool) -> Settings:
    settings = _FULL if full else _QUICK
    if request.settings.forgiving:
        settings = replace(settings, tolerance_ns=request.settings.tolerance_ns, tolerance_share=0)
    return replace(settings, seconds=request.seconds or settings.seconds)


def _classes(operation: Operation, method: str, full: bool) -> Sequence[str | None]:
    """Timing takes one fixed class a row. The other methods try them all in one."""
    if method != "timing" or isinstance(operation, Control):
        return [None]
    return list(operation.fixed)[: None if full else _QUICK_CLASSES]


def _target(operation: Operation, backend: str, fixed: str | None) -> NativeTarget:
    details = [] if isinstance(operation, Control) else [backend, *filter(None, [fixed])]
    name = operation.name + (f" ({', '.join(details)})" if details else "")
    args = operation.args(catalogue.backends()[backend], fixed)
    return native(catalogue.library(), operation.symbol, args, name=name)
