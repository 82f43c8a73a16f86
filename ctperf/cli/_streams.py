"""Wrappers for standard output and error that survive a full disk or a closed pipe."""

import io
import os
import select
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, redirect_stderr, redirect_stdout, suppress
from typing import Any

from ..errors import Error


class _Sink(io.FileIO):
    """Notes the first failure to write, and drops all text from then on."""

    failure: OSError | None = None

    def write(self, data: Any) -> int:
        if not self.failure:
            try:
                while (count := super().write(data)) is None:  # a full non-blocking pipe
                    select.select([], [self], [])
            except OSError as error:
                self.failure = error
            else:
                return count
        return len(data)


@contextmanager
def guarded() -> Iterator[Callable[[], Error | None]]:
    """Stop writes to both streams from raising. Yields a function that returns any error."""
    streams: dict[str, tuple[io.TextIOWrapper, _Sink]] = {}

    def losses() -> Error | None:
        for name, (text, sink) in streams.items():
            with suppress(ValueError):  # a user's module has closed it
                text.flush()
            if sink.failure:
                return Error(f"cannot write {name}: {sink.failure.strerror}")
        return None

    with ExitStack() as stack:
        for name, current, original, redirect in (
            ("standard output", sys.stdout, sys.__stdout__, redirect_stdout),
            ("standard error", sys.stderr, sys.__stderr__, redirect_stderr),
        ):
            if current is original:  # or else the caller collects the text
                streams[name] = _replacement(original)
                stack.enter_context(redirect(streams[name][0]))
        yield losses


def _replacement(stream: io.TextIOWrapper | None) -> tuple[io.TextIOWrapper, _Sink]:
    if stream:
        stream.flush()
    # A stream that was closed from the start gets a descriptor that refuses writes.
    descriptor = stream.fileno() if stream else os.open(os.devnull, os.O_RDONLY)
    sink = _Sink(descriptor, "w", closefd=False)
    encoding = stream.encoding if stream else "ascii"
    # A terminal may know only ASCII.
    buffer, errors = io.BufferedWriter(sink), "backslashreplace"
    return io.TextIOWrapper(buffer, encoding, errors, line_buffering=True), sink
