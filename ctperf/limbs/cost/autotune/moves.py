"""Random changes to a schedule that keep every step after those that it depends on."""

from random import Random

from ...ir.words import Step, Word

_REACH = 16  # how far a lone step may go
_MOST_BLOCKS = 24


def mutated(positions: tuple[int, ...], steps: list[Step], rng: Random) -> tuple[int, ...]:
    """Move a few steps or blocks. Several moves at once can escape a local optimum."""
    order = list(positions)
    for _ in range(rng.choice((1, 1, 2, 4))):
        current = [steps[position] for position in order]
        if rng.random() < 0.5:
            start = rng.randrange(len(order))
            stop, places = start + 1, list(range(start - _REACH, start + _REACH + 2))
        else:
            places = _seams(current)
            first = rng.randrange(len(places) - 1)
            blocks = round(_MOST_BLOCKS ** rng.random())
            start, stop = places[first], places[min(first + blocks, len(places) - 1)]
        earliest, latest = _freedom(current, start, stop)
        if free := [at for at in places if earliest <= at < start or stop < at <= latest]:
            at, block = rng.choice(free), order[start:stop]
            del order[start:stop]
            at -= len(block) if at > stop else 0
            order[at:at] = block
    return tuple(order)


def _seams(steps: list[Step]) -> list[int]:
    """Return the positions that no carry crosses. A block between two can move freely."""
    last_use = {source: at for at, step in enumerate(steps) for source in step.sources}
    seams, busy_until = [], -1
    for at, step in enumerate(steps):
        if at > busy_until:
            seams.append(at)
        carries = (word for word in step.results if word.bits == 1)
        busy_until = max([busy_until, *(last_use.get(word, at) for word in carries)])
    return [*seams, len(steps)]


def _freedom(steps: list[Step], start: int, stop: int) -> tuple[int, int]:
    """Return the earliest and the latest position to which a block of steps can move."""
    block = steps[start:stop]
    needs = {source for step in block for source in step.sources if isinstance(source, Word)}
    gives = {word for step in block for word in step.results}
    feeders = (at + 1 for at in reversed(range(start)) if needs.intersection(steps[at].results))
    readers = (at for at in range(stop, len(steps)) if gives.intersection(steps[at].sources))
    return next(feeders, 0), next(readers, len(steps))
