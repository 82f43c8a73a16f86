"""`ctperf audit`."""

import shlex
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from ..errors import InvalidInput

if TYPE_CHECKING:
    from ..leaks.case import Audit, Request
    from ..leaks.result import Result


def _option(name: str, metavar: str, text: str) -> Any:
    return typer.Option(f"--{name}", metavar=metavar, help=text, show_default=False)


def command(
    target: Annotated[
        str | None,
        typer.Argument(
            help="./libfoo.so:check, foo.c:check or package.module:check; or else part of the "
            "name of the library's own operations, such as ed25519. By default, all of those.",
        ),
    ] = None,
    args: Annotated[
        str | None,
        _option("args", "LIST", "In order: secret:N[=HEX], public:N[=HEX], out:N, int:V, null."),
    ] = None,
    method: Annotated[
        str | None, _option("method", "NAME", "timing, proof, taint, trace or all.")
    ] = None,
    seconds: Annotated[
        float | None, _option("seconds", "S", "The budget of each method; 10 to 60 for timing.")
    ] = None,
    alpha: Annotated[float, _option("alpha", "P", "The error rate of timing; 1e-6.")] = 1e-6,
    tolerance_ns: Annotated[
        float | None, _option("tolerance-ns", "NS", "A timing effect proved smaller is clean.")
    ] = None,
    seed: Annotated[int | None, _option("seed", "N", "Fixes the inputs and their order.")] = None,
    multiplications: Annotated[
        bool, typer.Option("--multiplications", help="Report secret factors, as on a Cortex-M3.")
    ] = False,
    cc: Annotated[list[str] | None, _option("cc", "LIST", "Compilers: gcc,clang.")] = None,
    opt: Annotated[list[str] | None, _option("opt", "LIST", "Levels: O2,Os.")] = None,
    arch: Annotated[
        list[str] | None, _option("target", "LIST", "Architectures: riscv64,armv7.")
    ] = None,
    sources: Annotated[
        list[str] | None, _option("source", "FILE", "Another C file; may be repeated.")
    ] = None,
    include: Annotated[
        list[str] | None,
        typer.Option("--include", "-I", metavar="DIR", help="A header folder; may be repeated."),
    ] = None,
    flags: Annotated[str, _option("flags", "TEXT", 'Compiler flags: "-DFAST -lgmp".')] = "",
    randomness: Annotated[
        str, _option("randomness", "KIND", "What the system's random bytes are: secret or public.")
    ] = "secret",
    suppressions: Annotated[
        Path | None, _option("suppressions", "FILE", "Intended leaks, each with its reason.")
    ] = None,
    full: Annotated[
        bool, typer.Option("--full", help="For the library: every back end, class and method.")
    ] = False,
    json: Annotated[Path | None, _option("json", "FILE", "Write the results.")] = None,
    html: Annotated[Path | None, _option("html", "FILE", "Write a report with plots.")] = None,
    sarif: Annotated[Path | None, _option("sarif", "FILE", "Write for code scanning.")] = None,
    raw: Annotated[
        Path | None, _option("raw", "FILE", "Save the measurements, as CSV or .npy.")
    ] = None,
) -> None:
    """Audit a function for leaks, or ctperf's own library.

    Exit status: 1 leak, 2 bad input, a missing tool or an error, 3 inconclusive, 0 clean.
    """
    from ..leaks import request as requests
    from ..leaks import scheduler
    from ..leaks import suppressions as suppression_files
    from ._results import Outputs

    request = requests.make(method, seconds, alpha, tolerance_ns, seed, multiplications)
    read = [(target or "").rpartition(":")[0], *(sources or ()), suppressions]
    inputs = dict.fromkeys(map(Path, filter(None, read)), "a file that the audit reads")
    outputs = Outputs(json=json, html=html, sarif=sarif, raw=raw, inputs=inputs)
    if raw and "timing" not in (request.methods or ["timing"]):
        raise InvalidInput("--raw saves timing measurements, but timing is not a method here")
    builds = [",".join(names or ()) or None for names in (cc, opt, arch)]
    files = {"sources": sources or (), "include": include or (), "flags": _split(flags)}

    is_library = target is None or ":" not in target
    if is_library:
        from ..catalogue import self_audit

        if args is not None or any(builds) or any(files.values()) or _is_file_name(target or ""):
            raise InvalidInput("name the function after a colon, as in ./libfoo.so:check")
        audits = self_audit.audits(target, request, full=full)
        tolerance = self_audit.describe_tolerance(request, full=full)
        outputs.say(f"Auditing ctperf's library. The timing tolerance is {tolerance}.")
    elif full:
        raise InvalidInput("--full is for ctperf's own library; for your code, try --method all")
    else:
        audits = _user_audits(str(target), args, request, builds, files, randomness)

    intended, results = suppression_files.load(suppressions), list["Result"]()
    with outputs.progress() as progress:
        for result in scheduler.run(audits, intended, progress=progress):
            results.append(result if raw else result.lightened())
            outputs.show(result, brief=is_library or any(builds))
    results = scheduler.in_report_order(results)
    noted = intended.note_unmatched(results)
    for note in noted[-1].notes[len(results[-1].notes) :]:
        outputs.say(f"Note: {note}")
    results = noted
    if raw:
        for path, result in _raw_files(raw, results).items():
            outputs.write(path, result.save)
    outputs.finish(results)


def _user_audits(
    target: str,
    args: str | None,
    request: "Request",
    builds: list[str | None],
    files: dict[str, Any],
    randomness: str,
) -> "list[Audit]":
    from ..leaks import native, runner
    from ..leaks.case import Audit
    from ..leaks.targets import arguments
    from ..leaks.targets.python import PythonTarget
    from . import _python_target

    place, _, name = target.rpartition(":")
    if not place or not name:
        raise InvalidInput(f"{target!r} needs a file or module, a colon, and then a function")
    if args is None:
        raise InvalidInput(f"give the arguments of {name}, as in --args secret:32,public:32,int:32")
    try:
        parsed = arguments.parse(args)
    except InvalidInput as error:
        raise InvalidInput(f"--args: {error}") from None
    if not _python_target.names_python(place):
        described = native(place, name, parsed, randomness=randomness, **files)
        return runner.native_audits(described, request, *builds)
    if any(builds) or any(files.values()):
        raise InvalidInput(f"compiler options are for C source, and {place} is Python")
    function = _python_target.load(place, name)
    return [Audit(PythonTarget(target, function, _python_target.classes(parsed)), request)]


def _is_file_name(text: str) -> bool:
    return "." in text or "/" in text


def _split(flags: str) -> list[str]:
    try:
        return shlex.split(flags)
    except ValueError as error:
        raise InvalidInput(f"--flags: {str(error).lower()}") from None


def _raw_files(path: Path, results: "list[Result]") -> "dict[Path, Result]":
    """Assign a file to each timing result, numbering the names if there are several."""
    timed = [result for result in results if result.timing]
    if len(timed) == 1:
        return {path: timed[0]}
    return {path.with_stem(f"{path.stem}-{n}"): result for n, result in enumerate(timed, 1)}
