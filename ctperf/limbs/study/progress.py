"""One line that says how far a long job has come."""

import os
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial

from ..._checks import wrong_type
from ..._table import printable

Reporter = Callable[[str, float], None]
"""Takes what is being done, and the fraction that is done."""

_PLAIN_LINE_SECONDS = 5.0
_BAR = 20


@contextmanager
def reporting(progress: bool | Reporter) -> Iterator[Reporter]:
    """A live line in a notebook or a terminal, and elsewhere a plain one now and then."""
    if callable(progress):
        yield partial(_tell, progress)
    elif not isinstance(progress, bool):
        raise wrong_type("progress", "bool or a function", progress)
    elif not progress:
        yield lambda *_: None
    elif draw := _notebook_line() or _terminal_line():
        try:
            yield lambda doing, done: draw(f"{'█' * int(done * _BAR):░<{_BAR}} {printable(doing)}")
        finally:
            draw("")
    else:
        yield _plain_lines()


def _tell(progress: Reporter, doing: str, done: float) -> None:
    try:
        progress(doing, done)
    except TypeError as error:
        raise TypeError(f"progress must take a message and a fraction: {error}") from error


def _notebook_line() -> Callable[[str], None] | None:
    ipython = sys.modules.get("IPython")
    if not ipython or not hasattr(ipython.get_ipython(), "kernel"):
        return None
    handle = ipython.display.display({"text/plain": ""}, raw=True, display_id=True)
    return lambda line: handle.update({"text/plain": line}, raw=True)


def _terminal_line() -> Callable[[str], None] | None:
    if not sys.stderr.isatty() or os.environ.get("TERM") == "dumb":
        return None

    def draw(line: str) -> None:
        columns = os.get_terminal_size(sys.stderr.fileno()).columns or 80
        print(f"\r\x1b[K{line[: columns - 1]}", end="", file=sys.stderr, flush=True)

    return draw


def _plain_lines() -> Reporter:
    due = 0.0

    def report(doing: str, done: float) -> None:
        nonlocal due
        if time.monotonic() >= due:
            due = time.monotonic() + _PLAIN_LINE_SECONDS
            print(f"{done:4.0%} {printable(doing)}", file=sys.stderr, flush=True)

    return report
