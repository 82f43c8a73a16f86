"""The timing loop of every benchmark: short turns, in a new random order each round.

A machine's speed changes from second to second. Interleaving spreads those changes evenly over the
things compared, and the times of one round are close enough together to be divided by each other.
"""

from collections.abc import Callable, Iterable
from random import Random
from typing import Any, TypeVar

_Key = TypeVar("_Key")


def shuffled_rounds(
    keys: Iterable[_Key],
    measure: Callable[[_Key], float],
    rounds: int,
    rng: Random,
    *,
    group_by: Callable[[_Key], Any] = lambda _: 0,
    after_round: Callable[[], object] = lambda: None,
) -> dict[_Key, list[float]]:
    """Call `measure` on each key once in each round, and return each key's measurements.

    Keys with the same value of `group_by` run next to each other.
    """
    times: dict[_Key, list[float]] = {key: [] for key in keys}
    order = list(times)
    for _ in range(rounds):
        rng.shuffle(order)
        for key in sorted(order, key=group_by):
            times[key].append(measure(key))
        after_round()
    return times
