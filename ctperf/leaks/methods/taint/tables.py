"""Keeping secret what a secret address loads, by marking the table that it points into."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

from ...case import Case
from ...execution.recording import MAX_WATCHED, Line, Options
from ...execution.runs import Run
from ...execution.script import LINE_BYTES
from ...execution.tracer import OutOfTime, Tracer
from ...locate import Site
from .marking import Marker


def mark_tables(case: Case, marker: Marker, sites: list[Site], runs: list[Run]) -> str | None:
    """Add to the marks each byte that these instructions load in these runs.

    A mark lasts only in memory that a run does not write, and it needs an address that is known
    beforehand: within a library, or within an argument. Returns why taint cannot go on, if so.
    """
    marker.followed.update(sites)
    marker.refuted.clear()  # More of the secret may now reach them.
    with suppress(OutOfTime):
        if case.session.can_record and _mark_loaded(case, marker, sites, runs):
            return None
    return (
        f"taint cannot go on past the secret address in {marker.finding(sites[0]).location}, "
        "because it does not only read a constant table; audit it by trace"
    )


def _mark_loaded(case: Case, marker: Marker, sites: list[Site], runs: list[Run]) -> bool:
    """Watch these instructions on the real CPU, and return whether all they touch was marked."""
    watched = tuple(marker.native_addresses(sites))
    if 0 in watched or len(watched) > MAX_WATCHED:
        return False
    tracer, unseen = Tracer(case.session, marker.plan, marker.budget), set(watched)
    options = Options(notes_lines=True, watched=watched)
    for run in runs:
        trace = tracer.record(replace(run, observed="both"), 0, options)
        lines = trace.recording.lines()
        if not trace.returned or lines is None:
            return False
        if not all(_mark(case, marker, line) for line in lines):
            return False
        unseen = tracer.never_run(trace, unseen)
    return not unseen  # With other features than Valgrind's, the real CPU may run other code.


def _mark(case: Case, marker: Marker, line: Line) -> bool:
    if line.read & line.written:
        return False
    session, marks = case.session, marker.marks
    for address in _addresses(line):
        for slot, start in enumerate(session.recorder.buffers):
            if 0 <= address - start < (size := marker.plan.buffers[slot].size):
                marks.buffers.setdefault(slot, bytearray(size))[address - start] = 0xFF
                break
        else:
            moved = session.locator.translate(address, session.recorder.maps, session.valgrind.maps)
            if moved is None:
                return False
            offset = moved % LINE_BYTES
            marks.memory.setdefault(moved - offset, bytearray(LINE_BYTES))[offset] = 0xFF
    return True


def _addresses(line: Line) -> Iterator[int]:
    return (line.address + offset for offset in range(LINE_BYTES) if line.read >> offset & 1)
