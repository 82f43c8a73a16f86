"""The gate's checks of one build, and the loop that runs them on every build."""

from collections.abc import Iterator, Sequence
from concurrent.futures import wait
from dataclasses import asdict, replace
from pathlib import Path

from ... import catalogue
from ..._threads import Pool
from ...errors import Error, InvalidInput
from ...leaks import request, scheduler, suppressions
from ...leaks.case import Audit
from ...leaks.methods.registry import METHODS
from ...leaks.result import Reporter, Result, Update, failure
from ...toolchain import host
from ...toolchain.configurations import Configuration
from ..audits import of_controls, of_operation
from ..builds import require_checkout
from ..controls import CONTROLS
from ..operation import Operation
from . import builds, divisions

SUPPRESSIONS = Path("csrc", "suppressions.toml")

# The budget is generous, because the verdict must not depend on the machine's load.
_REQUEST = request.make(seconds=3600, seed=0)
_KINDS = {control.name: control.kind for control in CONTROLS}


def run(
    source: Path,
    configs: Sequence[Configuration],
    operations: Sequence[Operation] = catalogue.OPERATIONS,
    *,
    small: bool = False,
    effort: int | None = None,
    progress: Reporter | None = None,
) -> list[Result]:
    """Build the checkout `source` in each configuration and audit it. Exit status 0 is a pass.

    Each build gets a scan for divisions, and each operation on each back end gets the proof, or
    where that is inconclusive the other deterministic methods. The controls must be caught. `small`
    builds the small profile, and `effort` bounds the trace of each operation.
    """
    source = source.absolute()
    if any(config.cc != builds.INSTALLED for config in configs):
        require_checkout(source)
    if not (secret := [operation for operation in operations if operation.handles_secrets]):
        raise InvalidInput("none of these operations handles a secret")
    listed = source / SUPPRESSIONS
    intended = suppressions.load(listed if listed.exists() else None)

    def prepare(config: Configuration) -> list[Result | Audit]:
        try:
            library = builds.build(source, config, [*secret, *CONTROLS], small=small)
            scans = (replace(result, **asdict(config)) for result in _scan(library))
            return [*scans, *_audits(library, config, secret, effort)]
        except Error as error:
            return [replace(failure("the library", "build", error), **asdict(config))]

    with Pool(host.cores()) as pool:
        futures = [pool.submit(prepare, config) for config in configs]
        try:
            while waiting := wait(futures, 1).not_done:
                if progress:
                    done = len(configs) - len(waiting)
                    progress(Update(f"{done} of {len(configs)} builds done", done / len(configs)))
        finally:
            pool.shutdown(cancel_futures=True)
    prepared = [each for future in futures for each in future.result()]
    results = [intended.apply(each) for each in prepared if isinstance(each, Result)]
    audits = [each for each in prepared if isinstance(each, Audit)]
    results += map(_as_control, scheduler.run(audits, intended, progress=progress))
    order = {str(config): index for index, config in enumerate(configs)}
    return sorted(results, key=lambda result: order.get(result.build, len(order)))


def _audits(
    library: Path, config: Configuration, operations: Sequence[Operation], effort: int | None
) -> Iterator[Audit | Result]:
    if not (backends := builds.backends(library)):
        raise Error("it has no back end")
    for method in scheduler.usable_methods(library):
        if METHODS[method].is_deterministic:
            yield from of_controls(library, _REQUEST, method, **asdict(config))
    for backend in backends:
        labels = {**asdict(config), "extra": {"backend": backend.name}}
        if not backend.runs_here:
            error = Error(f"this CPU cannot run the back end {backend.name}")
            yield replace(failure(f"back end {backend.name}", "build", error), **labels)
            continue
        for operation in operations:
            if backend.name in operation.distinct(each.name for each in backends):
                name = f"{operation.name} [{backend.name}]"
                yield of_operation(
                    library, operation, _REQUEST, name, backend.number, effort=effort, labels=labels
                )


def _scan(library: Path) -> Iterator[Result]:
    """Scan a build for divisions. Each dividing control gets its own result, and the rest one."""
    rest = list(divisions.scan(library))
    for control in CONTROLS:
        if control.kind == "division":
            own = [finding for finding in rest if finding.function == control.symbol]
            rest = [finding for finding in rest if finding not in own]
            yield replace(divisions.judge(control.name, own), control=True)
    yield divisions.judge("the library", rest)


def _as_control(result: Result) -> Result:
    """Judge a control's result: it is caught only by a finding of the expected kind."""
    kind = _KINDS.get(result.target) if result.control and result.verdict == "leak" else None
    if kind and kind not in {finding.kind for finding in result.findings}:
        return replace(result, verdict="inconclusive", summary=f"no {kind} was found")
    return result


def condense(results: Sequence[Result]) -> list[Result]:
    """Merge the operations that a method found clean on one back end of one build."""
    groups: dict[object, list[Result]] = {}
    for index, result in enumerate(results):
        backend = result.extra.get("backend")
        plain = backend and result.verdict == "clean" and not result.suppressed
        key = (result.build, backend, result.method, result.notes) if plain else index
        groups.setdefault(key, []).append(result)
    return [group[0] if len(group) == 1 else _merged(group) for group in groups.values()]


def _merged(group: Sequence[Result]) -> Result:
    backend, inputs = group[0].extra["backend"], sum(each.extra["inputs"] for each in group)
    return replace(
        group[0],
        target=f"back end {backend}",
        summary=f"{len(group)} operations, on {inputs:,} inputs in all",
        seconds=sum(each.seconds or 0 for each in group),
        returned=None,
        instructions=None,
        secret_bytes_read=None,
        extra={"backend": backend, "inputs": inputs, "operations": [each.target for each in group]},
    )
