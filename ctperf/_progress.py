"""Showing how far a long job has come, in a notebook, a terminal or a log."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from functools import partial

from rich.console import Console
from rich.live import Live
from rich.text import Text

from ._checks import wrong_type
from ._text import printable

OnProgress = Callable[[str, float], None]
"""Takes what is being done, and the fraction that is done."""

_REDRAW_SECONDS = 0.2
_LOG_SECONDS = 5.0
_BAR_WIDTH = 10


def reporting(progress: bool | OnProgress) -> AbstractContextManager[OnProgress]:
    """Interpret a `progress=` argument: a callback, True for a status line, or False."""
    if callable(progress):
        return nullcontext(partial(_call, progress))
    if not isinstance(progress, bool):
        raise wrong_type("progress", "bool or a function", progress)
    return status_line(Console(stderr=True)) if progress else nullcontext(lambda *_: None)


@contextmanager
def status_line(console: Console, *, throttled: bool = False) -> Iterator[OnProgress]:
    """Yield a function that shows progress on one line, which is erased at the end.

    Outside a notebook or a terminal, it logs a line to standard error every few seconds instead.
    `throttled` is for frequent reports: it limits redrawing, and a short job shows nothing.
    """
    with _live_line(console) as draw:
        pause = _REDRAW_SECONDS * throttled if draw else _LOG_SECONDS
        due = time.monotonic() + pause * throttled

        def show(doing: str, done: float) -> None:
            nonlocal due
            if time.monotonic() < due:
                return
            due = time.monotonic() + pause
            if draw:
                draw(f"{'█' * int(done * _BAR_WIDTH):░<{_BAR_WIDTH}} {printable(doing)}")
            else:
                print(f"{done:4.0%} {printable(doing)}", file=sys.stderr, flush=True)

        yield show


@contextmanager
def _live_line(console: Console) -> Iterator[Callable[[str], None] | None]:
    """Yield a function that replaces the text of one line, or None where that is impossible."""
    ipython = sys.modules.get("IPython")
    if ipython and hasattr(ipython.get_ipython(), "kernel"):
        handle = ipython.display.display({"text/plain": ""}, raw=True, display_id=True)
        try:
            yield lambda line: handle.update({"text/plain": line}, raw=True)
        finally:
            handle.update({"text/plain": ""}, raw=True)
    elif console.is_interactive:
        # No refreshing thread: it would take the interpreter from a Python target in mid-call.
        live = Live(
            console=console, auto_refresh=False, transient=True, redirect_stdout=not console.stderr
        )
        with live:
            yield lambda line: live.update(Text(line, overflow="fold", no_wrap=False), refresh=True)
    else:
        yield None


def _call(progress: OnProgress, doing: str, done: float) -> None:
    try:
        progress(doing, done)
    except TypeError as error:
        raise TypeError(f"progress must take a message and a fraction: {error}") from error
