"""One traced call before any method runs: what it returns, how long it is, and what it reads."""

import re
from contextlib import suppress
from dataclasses import replace

from ...toolchain.instructions import Role
from ..case import Case, Facts
from ..execution.recording import Options
from ..execution.tracer import OutOfTime, Trace, Tracer
from ..methods.timing import hangs
from ..targets.native import with_random_publics
from ..targets.prototypes import returned_value
from .secret_use import SecretUse, secret_use, touched

_SECONDS = 20.0
_PUBLIC_TRIES = 64  # One string in 16 encodes a point of Ed25519's prime order.
_PUBLIC_INSTRUCTIONS = 100_000_000
_EMPTY_CALL = 8  # instructions
_LONG_CALL = 10_000

_RANDOM_PUBLICS = (
    "The public arguments that were given no value hold random bytes, because zeros made the call "
    "leave early."
)
_NO_MEMORY = "The function has no instruction that could read its secret, whatever its arguments."


def survey(case: Case, *, for_timing: bool) -> None:
    """Fill in the case's facts, as far as a traced call can show them.

    The case's target gains random public bytes if it does its work only with those.

    Raises:
        InvalidInput: the library cannot be loaded, or the call hangs and is to be timed.
    """
    session, rng = case.session, case.rng("survey")
    if not session.can_record:
        return
    run = case.run(case.random_secret(rng))
    patience = case.clock(case.settings.hang_seconds, "waiting for one call")
    if session.recorder.hangs(case.plan(), run, patience):
        if for_timing:
            raise hangs.error(case.target.name, patience.seconds)
        return
    seconds = max(case.audit.request.seconds or _SECONDS, patience.seconds)
    tracer = Tracer(session, case.plan(), case.clock(seconds, "tracing one call"))
    with suppress(OutOfTime):
        trace = tracer.record(run, 0, Options(notes_lines=True))
        if trace.outcome.status == "cut" and tracer.recorder.has_asked_cpu:
            trace = tracer.record(replace(run, has_all_features=False), 0, trace.options)
        if not trace.returned:
            return
        case.facts = _facts(case, tracer, trace)
        if not case.audit.is_vetted:
            _try_random_publics(case, tracer, trace)
        if tracer.plan.has_setup_calls:
            setup = tracer.record(replace(trace.run, observed="setup"), 0)
            case.facts.setup_instructions = setup.instructions
            case.facts.has_global_key = for_timing and _has_global_key(case, tracer)


def _facts(case: Case, tracer: Tracer, trace: Trace) -> Facts:
    binary, lines = case.session.binary, touched(tracer, trace)
    prototype = binary.prototype(case.native.symbol) if binary else None
    facts = Facts(
        returned=returned_value(trace.outcome.returned, prototype),
        instructions=trace.instructions,
        has_drawn=trace.outcome.has_drawn,
        keeps_state=lines is None or any(line.read & line.written for line in lines),
    )
    if use := secret_use(case, tracer, trace):
        facts.secret_bytes_read = use.total_read
        if trace.instructions >= _LONG_CALL and not use.total_read and _reads_no_memory(case):
            facts.notes = (_NO_MEMORY,)
        elif not all(use.read):
            facts.doubt = _why_unread(case, use, facts)
    return facts


def _try_random_publics(case: Case, tracer: Tracer, zeros: Trace) -> None:
    """Take random public bytes if the call then reads its secret, or is over twice as long."""
    given, facts, rng = case.native, case.facts, case.rng("publics")
    if all(buffer.is_given for buffer in given.plan().buffers):
        return
    best, longest = given, 0
    left = _PUBLIC_INSTRUCTIONS // tracer.recorder.slowdown
    try:
        for _ in range(_PUBLIC_TRIES):
            case.target = with_random_publics(given, rng)
            tracer.plan = case.plan()
            trace = tracer.record(zeros.run, 1, Options(limit=left))
            if trace.returned and trace.instructions > longest:
                best, longest = case.native, trace.instructions
            # Where the length does not vary, more tries are unlikely to change it.
            is_steady = trace.instructions == zeros.instructions and not facts.doubt
            left -= trace.instructions + (left // 8 if is_steady else 0)
            if left <= 2 * longest or (is_steady and left < _PUBLIC_INSTRUCTIONS // 2):
                break
        if longest > (0 if facts.doubt else 2 * zeros.instructions):
            case.target = best
            tracer.plan = case.plan()
            varied = _facts(case, tracer, tracer.record(zeros.run, 1, zeros.options))
            if not varied.doubt:
                given, case.facts = best, replace(varied, notes=(*varied.notes, _RANDOM_PUBLICS))
    finally:
        case.target = given
        tracer.plan = case.plan()


def _has_global_key(case: Case, tracer: Tracer) -> bool:
    """Whether the call reads what the set-up of another, later input has left."""
    rng, twice = case.rng("global"), Tracer(case.session, tracer.plan.set_up_twice(), tracer.budget)
    run = case.run(case.random_secret(rng) + case.random_secret(rng))
    trace = twice.record(run, 0, Options(notes_lines=True))
    use = secret_use(case, twice, trace) if trace.returned else None
    return use is not None and any(use.read[len(case.native.secrets) :])


def _reads_no_memory(case: Case) -> bool:
    """Whether the function computes in registers alone, and calls nothing."""
    binary = case.session.binary
    symbol = binary.exports.get(case.native.symbol) if binary else None
    if not binary or not symbol or not symbol.size:
        return False
    body = range(symbol.address, symbol.address + symbol.size)
    return all(
        each.mnemonic.startswith(("ret", "nop", "lea"))
        or (each.role is Role.PLAIN and not re.search(r"[\[({]|call|svc", str(each)))
        or (each.role in (Role.JUMP, Role.BRANCH) and each.target in body)
        for each in binary.disassemble(body.start, body.stop)
    )


def _why_unread(case: Case, use: SecretUse, facts: Facts) -> str:
    target, number = case.native, use.read.index(0)
    arguments, buffer = target.call.arguments, target.secrets[number]
    subject = "the secret"
    if len(use.read) > 1:
        is_direct = buffer in arguments
        subject += f" in argument {arguments.index(buffer) + 1}" if is_direct else f" {number + 1}"
    if use.written[number]:
        cause = "it is only written, so the arguments may be in the wrong order"
    elif 0 in arguments:
        cause = f"argument {arguments.index(0) + 1} is 0, which may be its length"
    elif facts.returned is not None and facts.returned < 0:
        cause = f"the call returned {facts.returned}, so it may refuse its other arguments"
    elif (facts.instructions or 0) <= _EMPTY_CALL and facts.returned is None:
        cause = "the function is all but empty, so the compiler may have deleted unused work"
    elif buffer not in arguments:
        cause = "the set-up may have failed, or may not pass it on"
    else:
        cause = "check the order of the arguments, their sizes and their public values"
    return f"{subject} was never read: {cause}"
