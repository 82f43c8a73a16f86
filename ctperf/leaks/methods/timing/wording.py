"""A timing verdict in words, which claim no more than was bounded."""

import math
from typing import TYPE_CHECKING

from ...._units import duration, rough
from ...result import Verdict
from .look import LEAST_PAIRS, REPLAY, Look
from .replay import Suspect

if TYPE_CHECKING:
    from .summary import Timing


def pairs_needed(look: Look) -> int | None:
    """How many pairs in all to ask for: at least half as many again, as projections are rough."""
    if look.shows_a_sign and look.bounded:
        return 3 * look.pairs
    return look.pairs_needed and max(look.pairs_needed, math.ceil(1.5 * look.pairs))


def headline(timing: "Timing", verdict: Verdict, seconds: float | None, interrupted: bool) -> str:
    look = timing.last
    if verdict == "leak":
        return _difference(timing)
    if verdict == "clean":
        detected = ", though the classes do differ" if look.detected_at else ""
        unproved = "" if look.bounded else "no sign of a leak in the time allowed; "
        rare = f"; {_escape(timing)}" if _says_something(look) else ""
        return f"{unproved}{_bound(look)}{detected}{rare}"
    if interrupted:
        return f"interrupted; so far {_bound(look)}"
    grounds = _sign(timing) if look.shows_a_sign else _bound(look)
    if (needed := pairs_needed(look)) is None:
        if look.rounding_ns < look.tolerance_ns:
            return grounds
        return f"{grounds}; deciding needs a finer timer or a larger tolerance"
    more = needed - look.pairs
    wait = f" ({duration(1e9 * seconds * more / look.pairs, 2)})" if seconds else ""
    return f"{grounds}; deciding needs about {rough(2 * more)} more measurements{wait}"


def notes(timing: "Timing", verdict: Verdict) -> list[str]:
    look = timing.last
    if verdict == "leak":
        if look.may_be_excused and abs(look.effect.value) < look.tolerance_ns < look.effect.bound:
            return ["The effect may lie under the tolerance: a longer run could show that."]
        return []
    remarks = []
    if look.detected_at:
        remarks.append(f"A difference under the tolerance was detected: {average(timing)}.")
    elif look.suspicious:
        remarks.append("The evidence of a difference was raised, though short of alpha.")
    if look.lean.slight and verdict == "clean":
        remarks.append(f"Chance can explain it, but {_lean(timing)}.")
    return remarks


def blind_spots(timing: "Timing") -> tuple[str, ...]:
    return (
        f"Differences were clipped at {duration(timing.last.effect.clip)}, and {_escape(timing)}.",
        "Timing compares two classes of input on one machine: other inputs or CPUs may leak.",
        "Timing misses most lookups in small tables and divisions of small values.",
    )


def _says_something(look: Look) -> bool:
    """A clipped mean lies within the clip, whatever was measured."""
    return look.effect.bound < look.effect.clip


def _bound(look: Look) -> str:
    tolerance, effect = duration(look.tolerance_ns), look.effect
    if look.rounding_ns >= look.tolerance_ns:
        step = duration(look.rounding_ns)
        return f"the times seem rounded to {step}, more coarsely than the tolerance of {tolerance}"
    if not _says_something(look):
        count = f"{2 * look.pairs:,} measurements"
        return f"{count} are too few to bound the difference (tolerance {tolerance})"
    bound = f"the mean difference, clipped at {duration(effect.clip)}, is within "
    bound += duration(effect.bound)
    if effect.bound > look.tolerance_ns:
        return f"{bound}, short of the tolerance of {tolerance}"
    few = ", but on too few measurements" if look.pairs < LEAST_PAIRS else ""
    return f"{bound} (tolerance {tolerance}){few}"


def _escape(timing: "Timing") -> str:
    rate = timing.rare_delay_rate
    if rate >= 0.5:
        return "even frequent delays could have escaped"
    delay = f"over {duration(timing.rare_delay_ns)} in 1 call in {rough(1 / rate)}"
    return f"rare delays could have escaped, even of {delay}"


def _sign(timing: "Timing") -> str:
    look = timing.last
    if look.suspect:
        return _replayed(look.suspect)
    if look.lean.slight and look.lean.late < look.pairs / 4:
        return _lean(timing)
    return f"the classes may differ: {average(timing)}"


def _difference(timing: "Timing") -> str:
    look = timing.last
    # Under a tolerance that the mean meets, the leak is in the long delays.
    by_delays = look.settings.forgiving and abs(look.effect.value) <= look.tolerance_ns
    if look.suspect and (by_delays or look.strongest_test == REPLAY):
        return _replayed(look.suspect)
    if by_delays and look.has_long_delays:
        return _lean(timing)
    return average(timing)


def average(timing: "Timing") -> str:
    """Say how the classes differ on average, and in what else if that is what stood out."""
    look = timing.last
    first, second = timing.classes
    low, high = timing.interval_ns
    if look.effect.value < 0:
        low, high = -high, -low
    pace = "slower" if look.effect.value > 0 else "faster"
    size = f"{duration(abs(look.effect.value))} {pace} ({duration(low)} to {duration(high)})"
    if look.strongest_test == "spread" and look.spread:
        wider = first if look.spread.value > 0 else second
        spread = duration(abs(look.spread.value))
        return f"the {wider} class spreads {spread} wider; on average {first} is {size}"
    if look.strongest_test == "rare delays" and look.detected_at:
        return f"rare delays favour one class; on average {first} is {size}"
    if look.detected_at and low < 0:  # The test saw it at a tighter clip than that of the interval.
        return f"the classes differ by too little to size; on average the {first} class is {size}"
    return f"the {first} class is {size}"


def _lean(timing: "Timing") -> str:
    lean = timing.last.lean
    return (
        f"delays of over {duration(lean.over_ns)} lean to the {timing.classes[lean.late_class]} "
        f"class, by {lean.late:,} to {lean.other:,}"
    )


def _replayed(suspect: Suspect) -> str:
    pace = "slower" if suspect.delay_ns > 0 else "faster"
    return (
        f"one random input is {duration(abs(suspect.delay_ns))} {pace} than the fixed one, and "
        f"stood out again in {suspect.repeats:,} of {suspect.replays:,} replays"
    )
