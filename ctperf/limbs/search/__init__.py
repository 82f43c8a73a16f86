"""A measured search for the order in which x86-64 runs a program's steps fastest.

Each generation is some random changes of the best order so far. The emitter allocates registers
afresh for each, so an order also decides what is spilled.
"""

from collections.abc import Callable
from random import Random
from time import monotonic

from ...errors import InvalidInput
from ...toolchain import host
from ..cost.cpus import native
from ..emit.narrowing import narrowed
from ..emit.orders import Order, Orders, digest
from ..ir.program import Program
from .moves import mutated
from .stopwatch import Stopwatch

__all__ = ["improve"]

_BROOD, _FINALISTS = 24, 4
_HEATS, _FINALS = 5, 31
_LAST_TRIAL = 501
_WORTHWHILE = 0.995


def improve(
    program: Program,
    name: str,
    known: Orders,
    seconds: float,
    tick: Callable[[float], None] = lambda done: None,
) -> dict[str, Order]:
    """The known orders, with this program's replaced if a faster one turns up in time.

    Raises:
        InvalidInput: this machine cannot run the assembly.
    """
    if not {"adx", "bmi2"} <= set(native().features):
        raise InvalidInput("a search times x86-64 assembly, so it needs a CPU with BMI2 and ADX")
    program = narrowed(program)
    key, steps, watch, rng = digest(program), program.live_steps(), Stopwatch(program), Random()
    written = Order(tuple(range(len(steps))))
    best = first = known.get(key, written)
    start = monotonic()
    while (spent := monotonic() - start) < seconds:
        tick(spent / seconds)
        brood = (Order(mutated(best.positions, steps, rng)) for _ in range(_BROOD))
        best = _fastest(watch, list(dict.fromkeys([Order(best.positions), *brood])))

    # The winner of many noisy races looks better than it is, so it runs one more, afresh.
    with watch.loaded([written, first, best]) as functions:
        _, before, after = watch.ratios(functions, _LAST_TRIAL)
    if after > _WORTHWHILE * before:
        return dict(known)
    note = f"{name}: {after:.2f} of the written order's time on {host.cpu()}"
    return {**known, key: Order(best.positions, note)}


def _fastest(watch: Stopwatch, orders: list[Order]) -> Order:
    """The first is the one to beat. A tie may go to another, which lets the search drift."""
    with watch.loaded(orders) as functions:
        heats = watch.ratios(functions, _HEATS)
        finalists = [0, *sorted(range(1, len(orders)), key=heats.__getitem__)[:_FINALISTS]]
        finals = watch.ratios([functions[i] for i in finalists], _FINALS)
    return orders[finalists[finals.index(min(finals))]]
