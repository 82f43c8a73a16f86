"""Turning a finished timing test into a `Result`, in words that claim only what was bounded."""

import math
from collections.abc import Sequence

from ...._units import duration, rough
from ...result import Result, Verdict
from . import dudect
from .look import LEAST_PAIRS, REPLAY, Look
from .martingales import Floats
from .replay import Suspect
from .sequential import SequentialTest
from .summary import Timing


def conclude(
    test: SequentialTest,
    looks: Sequence[Look],
    pairs: Floats,
    *,
    target: str,
    classes: tuple[str, str] = ("fixed", "random"),
    notes: Sequence[str] = (),
    seconds: float | None = None,
    interrupted: bool = False,
) -> Result:
    """Return the result of a test that has ended."""
    look = looks[-1]
    delay_ns, rate = test.rare_delays()
    timing = Timing(
        classes=classes,
        alpha=look.settings.alpha,
        call_ns=test.call_ns,
        rare_delay_ns=delay_ns,
        rare_delay_rate=rate,
        dudect_t=dudect.max_t(pairs[-look.pairs :]),
        looks=tuple(looks),
        pairs=pairs,
    )
    verdict = look.verdict()
    if interrupted and verdict == "clean":
        verdict = "inconclusive"
    needed = _pairs_needed(look) if verdict == "inconclusive" else None
    return Result(
        target=target,
        method="timing",
        verdict=verdict,
        summary=_headline(timing, verdict, seconds, interrupted),
        blind_spots=_blind_spots(timing),
        notes=(*_notes(timing, verdict), *notes),
        interrupted=interrupted,
        seconds=seconds,
        extra={"measurements_needed": 2 * needed} if needed else {},
        timing=timing,
    )


def _pairs_needed(look: Look) -> int | None:
    """Return the total of pairs to ask for. Projections are rough, so it is at least 50% more."""
    if look.hints_at_leak and look.bounded:
        return 3 * look.pairs
    return look.pairs_needed and max(look.pairs_needed, math.ceil(1.5 * look.pairs))


def _headline(timing: Timing, verdict: Verdict, seconds: float | None, interrupted: bool) -> str:
    look = timing.last
    if verdict == "leak":
        return _difference(timing)
    if verdict == "clean":
        detected = ", though the classes do differ" if look.detected_at else ""
        unproved = "" if look.bounded else "no sign of a leak in the time allowed; "
        rare = f"; {_missable(timing)}" if _is_informative(look) else ""
        return f"{unproved}{_bound(look)}{detected}{rare}"
    if interrupted:
        return f"interrupted; so far {_bound(look)}"
    reason = _suspicion(timing) if look.hints_at_leak else _bound(look)
    if (needed := _pairs_needed(look)) is None:
        if look.rounding_ns < look.tolerance_ns:
            return reason
        return f"{reason}; deciding needs a finer timer or a larger tolerance"
    more = needed - look.pairs
    wait = f" ({duration(1e9 * seconds * more / look.pairs, 2)})" if seconds else ""
    return f"{reason}; deciding needs about {rough(2 * more)} more measurements{wait}"


def _notes(timing: Timing, verdict: Verdict) -> list[str]:
    look = timing.last
    if verdict == "leak":
        if look.may_be_excused and abs(look.effect.value) < look.tolerance_ns < look.effect.bound:
            return ["The effect may lie under the tolerance: a longer run could show that."]
        return []
    remarks = []
    if look.detected_at:
        remarks.append(
            f"A difference under the tolerance was detected: {timing.describe_effect()}."
        )
    elif look.suspicious:
        remarks.append("The evidence of a difference was raised, though short of alpha.")
    if look.imbalance.slight and verdict == "clean":
        remarks.append(f"Chance can explain it, but {_imbalance(timing)}.")
    return remarks


def _blind_spots(timing: Timing) -> tuple[str, ...]:
    clip = duration(timing.last.effect.clip)
    return (
        f"Differences were clipped at {clip}, and {_missable(timing)}.",
        "Timing compares two classes of input on one machine: other inputs or CPUs may leak.",
        "Timing misses most lookups in small tables and divisions of small values.",
    )


def _is_informative(look: Look) -> bool:
    """Whether the bound is informative: a clipped mean always lies within the clip."""
    return look.effect.bound < look.effect.clip


def _bound(look: Look) -> str:
    tolerance, effect = duration(look.tolerance_ns), look.effect
    if look.rounding_ns >= look.tolerance_ns:
        step = duration(look.rounding_ns)
        return f"the times seem rounded to {step}, more coarsely than the tolerance of {tolerance}"
    if not _is_informative(look):
        count = f"{2 * look.pairs:,} measurements"
        return f"{count} are too few to bound the difference (tolerance {tolerance})"
    bound = f"the mean difference, clipped at {duration(effect.clip)}, is within "
    bound += duration(effect.bound)
    if effect.bound > look.tolerance_ns:
        return f"{bound}, short of the tolerance of {tolerance}"
    few = ", but on too few measurements" if look.pairs < LEAST_PAIRS else ""
    return f"{bound} (tolerance {tolerance}){few}"


def _missable(timing: Timing) -> str:
    """Say which rare delays the test could have missed."""
    rate = timing.rare_delay_rate
    if rate >= 0.5:
        return "even frequent delays could have escaped"
    delay = f"over {duration(timing.rare_delay_ns)} in 1 call in {rough(1 / rate)}"
    return f"rare delays could have escaped, even of {delay}"


def _suspicion(timing: Timing) -> str:
    look = timing.last
    if look.suspect:
        return _replayed(look.suspect)
    if look.imbalance.slight and look.imbalance.late < look.pairs / 4:
        return _imbalance(timing)
    return f"the classes may differ: {timing.describe_effect()}"


def _difference(timing: Timing) -> str:
    look = timing.last
    # Under a tolerance that the mean meets, the leak is in the long delays.
    by_delays = look.settings.has_explicit_tolerance and abs(look.effect.value) <= look.tolerance_ns
    if look.suspect and (by_delays or look.strongest_test == REPLAY):
        return _replayed(look.suspect)
    if by_delays and look.has_long_delays:
        return _imbalance(timing)
    return timing.describe_effect()


def _imbalance(timing: Timing) -> str:
    _, over_ns, late_class, late, other = timing.last.imbalance
    return (
        f"delays of over {duration(over_ns)} lean to the {timing.classes[late_class]} "
        f"class, by {late:,} to {other:,}"
    )


def _replayed(suspect: Suspect) -> str:
    pace = "slower" if suspect.delay_ns > 0 else "faster"
    return (
        f"one random input is {duration(abs(suspect.delay_ns))} {pace} than the fixed one, and "
        f"stood out again in {suspect.repeats:,} of {suspect.replays:,} replays"
    )
