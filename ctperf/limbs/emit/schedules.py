"""Schedules, which reorder a program's steps, and the JSON file that stores them.

A schedule is filed under a digest of the steps. So it applies to every function with that code, and
is ignored once the program changes. The stored format calls schedules "orders".
"""

import json
from collections.abc import Iterator, Mapping
from dataclasses import replace
from hashlib import sha256
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

from ..._checks import shown
from ...errors import InvalidInput
from ..ir.program import Program
from ..ir.words import Op, Word

FORMAT = 1
_MOST_STEPS = 100_000


class Schedule(NamedTuple):
    positions: tuple[int, ...]  # of the live steps, as the strategy wrote them
    note: str = ""  # for readers: the function, and what was measured


Schedules = Mapping[str, Schedule]


def digest(program: Program) -> str:
    places = [list(map(str, p.words)) for p in (program.result, *program.parameters)]
    return sha256(repr([places, *map(str, program.live_steps())]).encode()).hexdigest()[:16]


def reordered(program: Program, schedule: Schedule) -> Program:
    """Return the program with its steps in the schedule's order.

    Raises InvalidInput unless the schedule lists each step once, after those that it depends on.
    """
    steps = program.live_steps()
    if sorted(schedule.positions) != list(range(len(steps))):
        raise InvalidInput(f"the schedule for {program.name} does not list its {len(steps)} steps")
    missing: set[Word] = {word for step in steps for word in step.results}
    for position in schedule.positions:
        if not missing.isdisjoint(steps[position].sources):
            raise InvalidInput(f"the schedule for {program.name} has {steps[position]} too early")
        missing.difference_update(steps[position].results)
    claims = (step for step in program.steps if step.op is Op.ZERO)
    return replace(program, steps=(*(steps[position] for position in schedule.positions), *claims))


def dumps(schedules: Schedules) -> str:
    entries = (
        f'  "{key}": {{\n   "note": {json.dumps(schedule.note)},\n'
        f'   "runs": {json.dumps(list(_runs(schedule)), separators=(",", ":"))}\n  }}'
        for key, schedule in sorted(schedules.items(), key=lambda entry: entry[1].note)
    )
    return f'{{\n "format": {FORMAT},\n "orders": {{\n' + ",\n".join(entries) + "\n }\n}\n"


def load(path: Path) -> dict[str, Schedule]:
    """Read a file of schedules. Raises InvalidInput unless `dumps` could have written it."""
    try:
        document = json.loads(path.read_bytes())
        if (version := document["format"]) == FORMAT:
            return {key: _schedule(**entry) for key, entry in document["orders"].items()}
    except OSError as error:
        raise InvalidInput(f"cannot read {path}: {error.strerror}") from error
    except (ValueError, TypeError, KeyError, AttributeError, RecursionError) as error:
        raise InvalidInput(f"{path} is not a file of schedules: {error}") from error
    raise InvalidInput(f"{path} has format {shown(version)}; this version reads {FORMAT}")


def _schedule(runs: list[tuple[int, int]], note: str = "") -> Schedule:
    spans = [range(start, start + length) for start, length in runs]
    if any(span.stop > _MOST_STEPS or span.start < 0 for span in spans):
        raise ValueError(f"a run leaves the range from 0 to {_MOST_STEPS}")
    if sum(map(len, spans)) > _MOST_STEPS:
        raise ValueError(f"a schedule has more than {_MOST_STEPS} steps")
    return Schedule(tuple(position for span in spans for position in span), str(note))


def _runs(schedule: Schedule) -> Iterator[tuple[int, int]]:
    """Yield the start and length of each run of steps that stayed together."""
    for _, run in groupby(enumerate(schedule.positions), lambda pair: pair[1] - pair[0]):
        members = list(run)
        yield members[0][1], len(members)
