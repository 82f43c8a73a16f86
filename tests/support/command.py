"""Running the `ctperf` command in this process, which spares each test a start-up."""

import io
import sys
from contextlib import redirect_stderr, redirect_stdout
from subprocess import CompletedProcess
from unittest.mock import patch

import pytest

from ctperf.cli import main


def ctperf(*arguments):
    """Return the status and output. An internal error fails the test."""
    argv = ["ctperf", *map(str, arguments)]
    with (
        patch.object(sys, "argv", argv),
        redirect_stdout(io.StringIO()) as out,
        redirect_stderr(io.StringIO()) as err,
        pytest.raises(SystemExit) as end,
    ):
        main()
    assert "internal error" not in err.getvalue()
    return CompletedProcess(argv, end.value.code, out.getvalue(), err.getvalue())
