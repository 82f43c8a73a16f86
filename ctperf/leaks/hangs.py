"""Giving up on a call that does not return."""

import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NoReturn

from ..errors import InvalidInput


class Overdue(BaseException):
    """Raised inside a hung Python call. It is not an Exception, which the call might catch."""


def error(subject: str, seconds: float) -> InvalidInput:
    return InvalidInput(
        f"{subject} hangs: it did not return within {seconds:g} s; "
        "check its arguments, or if it is only slow, allow the audit more seconds"
    )


@contextmanager
def alarm(subject: str, seconds: float) -> Iterator[None]:
    """Raise InvalidInput if the block runs too long. Does nothing if SIGALRM is not available."""
    in_main_thread = threading.current_thread() is threading.main_thread()
    in_use = signal.getsignal(signal.SIGALRM) != signal.SIG_DFL
    if not in_main_thread or in_use or signal.getitimer(signal.ITIMER_REAL)[0]:
        yield
        return
    signal.signal(signal.SIGALRM, _ring)
    try:
        signal.setitimer(signal.ITIMER_REAL, seconds)
        yield
    except Overdue:
        raise error(subject, seconds) from None
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)
        signal.signal(signal.SIGALRM, signal.SIG_DFL)


def _ring(*_: object) -> NoReturn:
    raise Overdue
