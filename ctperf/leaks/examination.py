"""The part of an audit that needs no clock: the build, the survey and the deterministic methods."""

from dataclasses import asdict, dataclass, field, replace
from typing import Any

from ..errors import InvalidInput
from ..toolchain import host
from ..toolchain.images import SMALL_LIBRARY
from ..toolchain.names import plain
from .case import Audit, Case, Observations
from .execution.session import Sessions
from .execution.tracer import OutOfTime, Tracer
from .methods.attempts import assign, attempt_all, ended
from .methods.registry import METHODS, TIMING, Method
from .preparation import Wanted, prepare
from .result import WORK, Reporter, Result, distinct, failure, located
from .suppressions import Suppressions
from .survey import early_exit
from .targets.kinds import Builder
from .targets.native import NativeTarget
from .targets.python import PythonTarget

_ALTERNATIVE_EFFORT = 20_000_000  # instructions
_MORE_SECRETS = 2
_SAMPLE_SECONDS = 60.0
_MOST_NAMED = 8  # symbols
_EDGE_PATHS = 3  # With more lengths than edge cases explain, random secrets differ too.

_RANDOMNESS = "It draws random bytes, which count as secret unless you say --randomness public."
_NOT_TIMED = "it would only measure the declassified or suppressed branch"


@dataclass
class Examination:
    """What is known of an audit before it is timed. It can be sent between processes."""

    audit: Audit
    target: NativeTarget | PythonTarget  # as built
    facts: Observations = field(default_factory=Observations)
    results: list[Result] = field(default_factory=list)
    postponed: list[str] = field(default_factory=list)  # methods that need the machine alone
    extra: dict[str, Any] = field(default_factory=dict)

    @property
    def is_clean(self) -> bool:
        """Whether a deterministic method ran on all of the target, and all that did are clean."""
        is_native = isinstance(self.target, NativeTarget)  # Only timing sees the interpreter.
        return is_native and {result.verdict for result in self.results} == {"clean"}

    @property
    def is_for_other_system(self) -> bool:
        """Whether those methods ran on a build for Linux, so that only timing sees the host's."""
        return bool(self.facts.image) and not host.SYSTEM.uses_elf

    def finished(self, result: Result) -> Result:
        """Return a method's result with the survey's evidence, and the labels of the audit."""
        audit, facts = self.audit, self.facts
        if isinstance(self.target, NativeTarget) and " crashed" in (result.error or ""):
            result = _blaming_unresolved(result, self.target)
        has_reason = result.error or result.interrupted or result.shortfall
        if facts.doubt and result.verdict != "leak" and not has_reason:
            result = replace(result, verdict="inconclusive", summary=facts.doubt)
        is_secret = isinstance(self.target, NativeTarget) and self.target.randomness == "secret"
        if result.findings and facts.has_drawn and is_secret:
            result = _noted(result, _RANDOMNESS)
        fields = {key: getattr(facts, key) for key in WORK}
        fields |= asdict(audit.config) if audit.config else {}
        extra = {**self.extra, **result.extra, **audit.labels.get("extra", {})}
        fields |= {**audit.labels, "extra": extra, "notes": (*result.notes, *facts.notes)}
        return replace(result, **fields)


def examine(
    audit: Audit,
    suppressions: Suppressions,
    sessions: Sessions,
    builder: Builder,
    progress: Reporter,
) -> Examination:
    """Run all of an audit but its timing. An error or Ctrl-C adds a result, and costs none."""
    examination = Examination(audit, audit.target)
    is_timed = audit.is_timed or isinstance(audit.target, PythonTarget)
    wanted = [METHODS[name] for name in audit.request.methods or ()] or [
        method for method in METHODS.values() if method.is_deterministic or is_timed
    ]
    case = Case(audit, audit.target, audit.request.settings, suppressions, sessions, progress)
    try:
        sorts = {method.is_deterministic for method in wanted}
        cases = prepare(case, builder, Wanted(False in sorts, True in sorts), examination.extra)
        examination.target, examination.facts = cases[0].target, cases[-1].facts
        _run_methods(examination, wanted, cases)
    except (Exception, KeyboardInterrupt) as error:
        examination.postponed.clear()
        examination.results.append(ended(audit.target.name, _first(wanted, audit), error))
    examination.results = [examination.finished(result) for result in examination.results]
    return examination


def _first(wanted: list[Method], audit: Audit) -> str:
    """Name the method that reports a failure of the whole audit. Another CPU is never timed."""
    is_host = not audit.config or audit.config.is_host
    return next((each for each in wanted if is_host or each.is_deterministic), wanted[0]).name


def _run_methods(examination: Examination, wanted: list[Method], cases: list[Case]) -> None:
    (assigned, absent), traced = assign(wanted, cases), cases[-1]
    deterministic = {method: case for method, case in assigned.items() if method.is_deterministic}
    is_default = examination.audit.request.methods is None
    fallbacks = {method: case for method, case in deterministic.items() if method.is_fallback}
    results = examination.results
    if is_default and assigned and absent and not (deterministic or traced.other_failure):
        # No tool would help on this machine, so timing decides alone.
        examination.facts.notes += (f"No verdict by {absent[0].method}: {absent[0].error}.",)
        absent = []
    if is_default:
        results += attempt_all({m: case for m, case in deterministic.items() if not m.is_fallback})
        if results and not any(result.shortfall or result.error for result in results):
            fallbacks = {}
            absent = [each for each in absent if not METHODS[each.method].is_fallback]
        if not any(result.interrupted for result in results):
            results += attempt_all(fallbacks)
    else:
        results += attempt_all(deterministic)
    # The proof varies the public bytes itself.
    if traced.alternative and not any(each.findings or each.interrupted for each in results):
        _try_alternative(results, fallbacks, traced.alternative)
    if any(result.interrupted for result in results):
        return
    if results and all(isinstance(result.cause, InvalidInput) for result in results):
        # The target fails under every method. That is one error, and timing it would be in vain,
        # unless it only lacked the libraries that an image leaves out.
        if traced is cases[0] or not traced.native.unresolved:
            results[:] = [replace(results[-1], method=_first(wanted, examination.audit))]
            return
        results[:], absent = [_blaming_unresolved(results[0], traced.native)], []
    # No other method can speak for timing, if that alone would have run the host's build.
    needed = [r for r in absent if examination.is_for_other_system and r.method == TIMING.name]
    others = [each for each in (*absent, *results) if each not in needed]
    results[:] = [*needed, *(_excused(others) if is_default else others)]
    if not (examination.facts.doubt or _is_hosted(traced)) and all(
        result.verdict == "clean" for result in results
    ):
        examination.facts.doubt = early_exit(traced)
    examination.postponed = [method.name for method in assigned if not method.is_deterministic]
    if is_default and examination.postponed and examination.is_clean and _classes_part(traced):
        examination.postponed = []
        if examination.is_for_other_system:
            results.append(located(results[0].target, TIMING.name, (), _NOT_TIMED))
        else:
            results[0] = _noted(results[0], f"No verdict by timing: {_NOT_TIMED}.")


def _try_alternative(
    results: list[Result], assigned: dict[Method, Case], target: NativeTarget
) -> None:
    """Audit the other public bytes too, since zeros cancel any secret that they multiply.

    A crash on them is no fault of the code. Any other result that is not clean takes precedence.
    """
    cases = {
        case.native.library: replace(
            case,
            audit=replace(case.audit, is_vetted=True, effort=_ALTERNATIVE_EFFORT),
            target=replace(target, library=case.native.library),
            paths={},
            confirmed=None,
        )
        for case in assigned.values()
    }
    others = attempt_all({method: cases[case.native.library] for method, case in assigned.items()})
    is_random = all(buffer.is_given for buffer in target.plan().buffers)
    note = f"This is with {'random bytes' if is_random else 'zeros'} in the public arguments."
    for index, other in enumerate(others, len(results) - len(others)):
        own = results[index]
        is_doubtful = own.verdict == "clean" != other.verdict and not other.error
        worse = _noted(other, note) if other.findings or other.interrupted or is_doubtful else own
        results[index] = replace(worse, suppressed=distinct((*own.suppressed, *other.suppressed)))


def _excused(results: list[Result]) -> list[Result]:
    """Drop a method that cannot run this code, if another ran to its end.

    Its findings are never dropped: with any that count it stays, and the rest move over.
    """
    first = next((each for each in results if not (each.shortfall or each.error)), None)
    if first is None:
        return results
    excused = [result for result in results if result.is_unsupported and not result.findings]
    notes = (f"No verdict by {each.method}: {each.shortfall or each.error}." for each in excused)
    hidden = distinct(finding for each in (first, *excused) for finding in each.suppressed)
    merged = replace(_noted(first, *notes), suppressed=hidden)
    return [merged if each is first else each for each in results if each not in excused]


def _classes_part(case: Case) -> bool:
    """Whether trace saw timing's two classes of input take paths of different lengths."""
    usual = next(iter(case.paths.values()), 0)  # that of a random secret
    fixed = case.paths.get(case.native.fixed_secret, usual)
    lengths = len(set(case.paths.values()))
    if fixed != usual or lengths > _EDGE_PATHS:
        return True
    if lengths < 2:
        return False
    # That random secret may have taken the fixed one's rare path, by chance.
    tracer = Tracer(case.session, case.plan(), case.clock(_SAMPLE_SECONDS, "sampling paths"))
    rng = case.rng("classes")
    others = (tracer.record(case.run(case.random_secret(rng)), 0) for _ in range(_MORE_SECRETS))
    try:
        return all(each.instructions != usual for each in others)
    except OutOfTime:
        return False


def _is_hosted(case: Case) -> bool:
    return isinstance(case.target, PythonTarget) or case.target.host is not None


def _blaming_unresolved(result: Result, target: NativeTarget) -> Result:
    if not target.unresolved:
        return result
    names = ", ".join(map(plain, target.unresolved[:_MOST_NAMED]))
    advice = (
        f"{result.error}, or it may have used what nothing defines: {names}"
        f"{' and more' * (len(target.unresolved) > _MOST_NAMED)}. Give a file that does with "
        "--source (sources=), or a library with --flags"
    )
    if not target.library.endswith(".so"):
        advice += f"; {SMALL_LIBRARY}"
    return failure(result.target, result.method, InvalidInput(advice))


def _noted(result: Result, *notes: str) -> Result:
    return replace(result, notes=(*result.notes, *notes))
