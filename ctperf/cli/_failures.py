"""Reporting a failure in one line, and saving the results from before it."""

import sys
import traceback
from collections.abc import Callable
from pathlib import Path

from .._text import printable
from ..errors import Error

# Given the exception that ended the run, it writes the reports and says whether there was a leak.
rescue: Callable[[BaseException], bool] | None = None


def describe(error: BaseException) -> str:
    """Return the cause of a failure, as the user should read it."""
    if isinstance(error, Error):
        return str(error)
    if isinstance(error, KeyboardInterrupt):
        return "interrupted"
    if isinstance(error, MemoryError):
        return "out of memory"
    if isinstance(error, OSError) and error.strerror:
        return f"{error.filename}: {error.strerror}" if error.filename else error.strerror
    # A usage error. Its class is Click's or Typer's, depending on Typer's version.
    if hasattr(error, "format_message"):
        context = getattr(error, "ctx", None)
        return f"{error.format_message()} (see {getattr(context, 'command_path', 'ctperf')} --help)"
    what = ": ".join(filter(None, (type(error).__name__, str(error))))
    places = traceback.extract_tb(error.__traceback__)[-1:]
    where = "".join(f", at {Path(place.filename).name}:{place.lineno}" for place in places)
    return f"{'stopped by' if isinstance(error, SystemExit) else 'internal error:'} {what}{where}"


def complain(error: BaseException, context: str = "") -> None:
    """Print a failure in one line. In Python's development mode, the traceback comes first."""
    if sys.flags.dev_mode:
        traceback.print_exception(error)
    print(printable(f"ctperf: {context}{describe(error)}"), file=sys.stderr)
