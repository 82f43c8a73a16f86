"""The part of an audit that needs no clock: the build, the survey and the deterministic methods."""

import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path

from .. import toolchain
from ..errors import Error, InvalidInput, MissingTool
from .case import Audit, Case, Facts, Unsupported
from .execution.session import Sessions
from .methods.registry import METHODS, Method
from .result import WORK, Reporter, Result, distinct, failure, interrupted, located
from .suppressions import Suppressions
from .survey import early_exit, survey
from .targets import prototypes, source
from .targets.native import NativeTarget
from .targets.python import PythonTarget

_ALTERNATIVE_EFFORT = 20_000_000  # instructions
_EDGE_PATHS = 3  # With more lengths than edge cases explain, random secrets differ too.
_RANDOMNESS = (
    "It draws random bytes, which count as secret. If they are not, say --randomness public."
)


@dataclass
class Examination:
    """What is known of an audit before it is timed. It can be sent between processes."""

    audit: Audit
    target: NativeTarget | PythonTarget  # as built
    facts: Facts = field(default_factory=Facts)
    results: list[Result] = field(default_factory=list)
    postponed: list[str] = field(default_factory=list)  # methods that need the machine alone
    extra: dict[str, str] = field(default_factory=dict)

    @property
    def is_clean(self) -> bool:
        """Whether a deterministic method ran, and all that did are clean."""
        return {result.verdict for result in self.results} == {"clean"}

    @property
    def _is_randomness_secret(self) -> bool:
        return isinstance(self.target, NativeTarget) and self.target.randomness == "secret"

    def finished(self, result: Result) -> Result:
        """Return a method's result with the survey's evidence, and the labels of the audit."""
        audit, facts = self.audit, self.facts
        has_reason = result.error or result.interrupted or result.shortfall
        if facts.doubt and result.verdict != "leak" and not has_reason:
            result = replace(result, verdict="inconclusive", summary=facts.doubt)
        if result.findings and facts.has_drawn and self._is_randomness_secret:
            result = replace(result, notes=(*result.notes, _RANDOMNESS))
        fields = {key: getattr(facts, key) for key in WORK}
        fields |= asdict(audit.config) if audit.config else {}
        extra = {**self.extra, **result.extra, **audit.labels.get("extra", {})}
        fields |= {**audit.labels, "extra": extra, "notes": (*result.notes, *facts.notes)}
        return replace(result, **fields)


def examine(
    audit: Audit, suppressions: Suppressions, sessions: Sessions, progress: Reporter
) -> Examination:
    """Never raises: an error or Ctrl-C becomes a result, beside those that were already made."""
    examination, methods = Examination(audit, audit.target), _wanted(audit)
    try:
        _Examiner(examination, suppressions, sessions, progress).run(methods)
    except (Exception, KeyboardInterrupt) as error:
        examination.postponed.clear()
        examination.results.append(_ended(audit.target.name, methods[0].name, error))
    examination.results = [examination.finished(result) for result in examination.results]
    return examination


def attempt(method: Method, case: Case) -> Result:
    """Run one method, and apply the suppressions. An error or Ctrl-C becomes its result."""
    started, name = time.monotonic(), case.target.name
    case.activity = method.name
    try:
        result = method.run(case)
    except (Exception, KeyboardInterrupt) as error:
        result = _ended(name, method.name, error)
    case.activity = "survey"
    if result.seconds is None:
        result = replace(result, seconds=time.monotonic() - started)
    return case.suppressions.apply(result)


def _attempt_all(assigned: dict[Method, Case]) -> list[Result]:
    """Run methods from the last to the first, until one is interrupted."""
    results: list[Result] = []
    for method, case in reversed(assigned.items()):
        results.insert(0, attempt(method, case))
        if results[0].interrupted:
            break
    return results


def refusal(method: Method, case: Case) -> Error | None:
    """Return why the method cannot take the case, if so."""
    try:
        method.check(case)
    except (InvalidInput, MissingTool, Unsupported) as error:
        return error
    return None


def _ended(target: str, method: str, error: Exception | KeyboardInterrupt) -> Result:
    if isinstance(error, KeyboardInterrupt):
        return interrupted(target, method, error)
    return failure(target, method, error)


def _wanted(audit: Audit) -> list[Method]:
    if audit.request.methods:
        return [METHODS[name] for name in audit.request.methods]
    return [method for method in METHODS.values() if method.is_deterministic or audit.is_timed]


class _Examiner:
    def __init__(
        self,
        examination: Examination,
        suppressions: Suppressions,
        sessions: Sessions,
        progress: Reporter,
    ) -> None:
        self._examination, self._audit = examination, examination.audit
        self._case: Callable[[NativeTarget | PythonTarget], Case] = lambda target: Case(
            self._audit, target, self._audit.request.settings, suppressions, sessions, progress
        )
        self._absent: list[Result] = []  # the methods that were wanted but cannot run here

    def run(self, wanted: list[Method]) -> None:
        examination, cases = self._examination, self._cases()
        if isinstance(cases[0].target, NativeTarget):
            survey(cases[-1], for_timing=not all(method.is_deterministic for method in wanted))
            examination.facts = cases[0].facts = cases[-1].facts
            examination.target = replace(cases[-1].native, library=cases[0].target.library)
            cases[0].target = examination.target
        assigned = self._assign(wanted, cases)
        examination.postponed = [method.name for method in assigned if not method.is_deterministic]
        deterministic = {m: case for m, case in assigned.items() if m.is_deterministic}
        results = examination.results = _attempt_all(deterministic)
        if cases[-1].alternative and not any(each.findings or each.interrupted for each in results):
            self._try_alternative(deterministic, cases[-1].alternative)
        if any(result.interrupted for result in results):
            examination.postponed.clear()
            return
        self._blame_target()
        results[:0] = self._absent
        self._excuse()
        if not examination.facts.doubt and all(result.verdict == "clean" for result in results):
            examination.facts.doubt = early_exit(cases[-1])
        if examination.postponed and examination.is_clean and not self._is_named:
            self._spare_intended_differences(cases[-1])

    def _try_alternative(self, assigned: dict[Method, Case], target: NativeTarget) -> None:
        """Audit the other public bytes too: zeros cancel any secret that they multiply."""
        audit = replace(self._audit, is_vetted=True, effort=_ALTERNATIVE_EFFORT)
        cases = {
            case.native.library: replace(
                self._case(replace(target, library=case.native.library)),
                audit=audit,
                facts=case.facts,
            )
            for case in assigned.values()
        }
        others = _attempt_all({m: cases[case.native.library] for m, case in assigned.items()})
        is_random = all(buffer.is_given for buffer in target.plan().buffers)
        note = f"This is with {'random bytes' if is_random else 'zeros'} in the public arguments."
        results = self._examination.results
        for index, other in enumerate(others, len(results) - len(others)):
            hidden = distinct((*results[index].suppressed, *other.suppressed))
            if other.findings or other.interrupted:
                results[index] = replace(other, notes=(*other.notes, note))
            results[index] = replace(results[index], suppressed=hidden)

    def _spare_intended_differences(self, case: Case) -> None:
        """Leave out timing if the classes take different paths at a check that is public."""
        usual = next(iter(case.paths.values()), 0)  # the length for a random secret
        fixed = case.paths.get(case.native.fixed_secret, usual)
        if fixed != usual or len(set(case.paths.values())) > _EDGE_PATHS:
            note = (
                "No verdict by timing: it would only measure the declassified or suppressed branch."
            )
            first = self._examination.results[0]
            self._examination.results[0] = replace(first, notes=(*first.notes, note))
            self._examination.postponed.clear()

    def _cases(self) -> list[Case]:
        """Return one, and a second if this machine can trace the source only under emulation."""
        target, config = self._audit.target, self._audit.config
        if isinstance(target, PythonTarget):
            return [self._case(target)]
        self._examination.extra["file"] = target.library
        cases = [self._native_case(source.prepare(target, config) if config else target, target)]
        if config:
            self._examination.extra["compiler"] = str(
                toolchain.find_compiler(config.cc, config.arch)
            )
        if config and not cases[0].session.can_record:
            with suppress(toolchain.BuildError):  # It may need more of a system than an image has.
                cases.append(
                    self._native_case(source.prepare(target, config, emulated=True), target)
                )
        return cases

    def _native_case(self, built: NativeTarget, given: NativeTarget) -> Case:
        """Hold the target against its binary's symbols and prototypes."""
        case = self._case(built)
        if not (binary := case.session.binary):
            return case
        # A bare name may stand for a library that passes its functions on from another.
        if Path(built.library).is_absolute():
            prototypes.check_exported(built.symbol, binary, Path(given.library).name)
        case.plan()
        symbol = binary.exports.get(built.symbol)
        symbol = symbol and binary.function_at(symbol.address)
        case.session.locator.audited = (binary, symbol) if symbol else None
        return case

    def _assign(self, wanted: list[Method], cases: list[Case]) -> dict[Method, Case]:
        """Give each method the first case that it can take."""
        assigned, refusals = {}, {}
        for method in wanted:
            if case := next((case for case in cases if not refusal(method, case)), None):
                assigned[method] = case
            elif error := refusal(method, cases[0]):
                refusals[method] = error
        # In a grid of builds, a method may be meant for only some of them.
        is_loose = bool(self._audit.config) or len(wanted) == len(METHODS) or not self._is_named
        unsuited = [error for error in refusals.values() if isinstance(error, InvalidInput)]
        if unsuited and (not is_loose or len(unsuited) == len(wanted)):
            raise unsuited[0]
        for method, error in refusals.items():
            row = failure(self._audit.target.name, method.name, error)
            if isinstance(error, Unsupported):
                row = located(row.target, row.method, (), str(error))
            if error not in unsuited:
                self._absent.append(replace(row, is_unsupported=True))
        return assigned

    @property
    def _is_named(self) -> bool:
        return self._audit.request.methods is not None

    def _blame_target(self) -> None:
        """If the target fails under every method, that is one error, and timing it is in vain."""
        results = self._examination.results
        causes = [result.cause for result in results]
        if causes and all(isinstance(cause, InvalidInput) for cause in causes):
            results.clear()
            raise causes[-1] or InvalidInput()

    def _excuse(self) -> None:
        """Drop a default method that cannot run this code, if another ran to its end.

        Its findings are never dropped: with any that count it stays, and the rest move over.
        """
        results = self._examination.results
        complete = [result for result in results if not (result.shortfall or result.error)]
        if self._is_named or not complete:
            return
        excused = [result for result in results if result.is_unsupported and not result.findings]
        first = complete[0]
        notes = (f"No verdict by {row.method}: {row.shortfall or row.error}." for row in excused)
        hidden = (finding for each in (first, *excused) for finding in each.suppressed)
        merged = replace(first, notes=(*first.notes, *notes), suppressed=distinct(hidden))
        results[:] = [merged if each is first else each for each in results if each not in excused]
