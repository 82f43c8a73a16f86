"""Status 1 is a leak and nothing else, and a failure is one line that costs no report."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest
import typer

from ctperf import InvalidInput, cli
from ctperf.cli import info
from ctperf.cli._results import Outputs
from ctperf.leaks import Result
from ctperf.leaks.report import html, sarif, text

REPORTS = {kind: Path(f"a.{kind}") for kind in ("json", "html", "sarif")}
HOSTILE = "a\x1b[2J\x9b\r\nb"

# A command that reports the verdict in its first argument, without the wait for a real audit.
SCRIPT = """
import sys
from pathlib import Path
from ctperf import cli, leaks
from ctperf.cli import _results, info

def command():
    outputs = _results.Outputs(json=Path("a.json"))
    print("progress", file=sys.stderr)
    outputs.finish([leaks.Result(target="f", method="trace", verdict=verdict, summary="why")])

verdict, info.command = sys.argv.pop(1), command
cli.main()
"""


@pytest.fixture(autouse=True)
def in_a_new_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def run(monkeypatch, capsys):
    """Run a command line, or a function in the place of a command."""

    def run(*arguments):
        if callable(arguments[0]):
            monkeypatch.setattr(info, "command", arguments[0])
            arguments = ["info"]
        monkeypatch.setattr(sys, "argv", ["ctperf", *arguments])
        monkeypatch.setattr(sys, "path", sys.path.copy())
        with pytest.raises(SystemExit) as ended:
            cli.main()
        return ended.value.code, capsys.readouterr().err

    return run


def result(verdict):
    return Result(target="f", method="trace", verdict=verdict, summary="why")


def raising(error):
    def fail(*_, **__):
        raise error

    return fail


def verdicts():
    return [row["verdict"] for row in json.loads(REPORTS["json"].read_text())["results"]]


def is_one_line(errors):
    return errors.startswith("ctperf: ") and errors[:-1].isprintable()


@pytest.mark.parametrize(("verdict", "leak"), [(None, False), ("clean", False), ("leak", True)])
@pytest.mark.parametrize(
    ("error", "cause"),
    [
        (KeyError(HOSTILE), "internal error: KeyError"),
        (SystemExit(1), "SystemExit"),
        (SystemExit(0), "SystemExit"),
        (EOFError(), "EOFError"),
        (typer.Abort(), "Abort"),
        (MemoryError(), "out of memory"),
        (BrokenPipeError(32, "Broken pipe"), "Broken pipe"),
        (InvalidInput(HOSTILE), r"a\x1b[2J"),
        (KeyboardInterrupt(), "interrupted"),
    ],
    ids=lambda value: type(value).__name__,
)
def test_an_exception_in_mid_run(run, verdict, leak, error, cause):
    def command():
        outputs = Outputs(json=REPORTS["json"], sarif=REPORTS["sarif"])
        if verdict:
            outputs.show(result(verdict), brief=False)
        raise error

    status, errors = run(command)
    assert status == (1 if leak else 130 if cause == "interrupted" else 2)
    assert is_one_line(errors)
    assert cause in errors
    if verdict or not isinstance(error, InvalidInput | KeyboardInterrupt):
        assert verdicts() == [*filter(None, [verdict]), "inconclusive"]
        (scan,) = json.loads(REPORTS["sarif"].read_text())["runs"]
        assert not scan["invocations"][0]["executionSuccessful"]
    else:
        assert not REPORTS["json"].exists()


@pytest.mark.parametrize(("verdict", "expected"), [("clean", 2), ("leak", 1)])
@pytest.mark.parametrize(
    ("module", "name", "lost"),
    [(html, "render", "html"), (sarif, "render", "sarif"), (text, "closing", None)],
)
def test_a_renderer_that_fails(run, monkeypatch, verdict, expected, module, name, lost):
    monkeypatch.setattr(module, name, raising(ValueError("no")))
    status, errors = run(lambda: Outputs(**REPORTS).finish([result(verdict)]))
    assert status == expected
    assert is_one_line(errors)
    assert {kind for kind, path in REPORTS.items() if path.exists()} == REPORTS.keys() - {lost}


def test_ctrl_c_while_the_results_are_shown(run, monkeypatch):
    monkeypatch.setattr(text, "describe", raising(KeyboardInterrupt()))
    assert run(lambda: Outputs(json=REPORTS["json"]).finish([result("leak")]))[0] == 1
    assert verdicts() == ["leak"]


@pytest.mark.parametrize("name", ["typer", "ctperf.cli.gate"])
def test_an_import_that_fails(run, monkeypatch, name):
    monkeypatch.setitem(sys.modules, name, None)
    status, errors = run("info")
    assert status == 2
    assert is_one_line(errors)
    assert name in errors


@pytest.mark.parametrize(
    "module",
    [
        "raise SystemExit(1)",
        "def f(key): raise SystemExit(1)",
        "def f(key): raise SystemExit(0)",
        "def __getattr__(name): raise SystemExit(1)",
    ],
)
def test_a_module_that_exits(run, module):
    Path("leaving.py").write_text(module)
    assert run("audit", "leaving.py:f", "--args", "secret:1")[0] == 2


@pytest.mark.parametrize(
    "arguments",
    [
        [HOSTILE],
        ["info", HOSTILE],
        ["info", f"--{HOSTILE}"],
        ["info", "--json"],
        ["audit", "--seconds", HOSTILE],
        ["analyze", HOSTILE],
        ["gate", "--json", f"{HOSTILE}/a.json"],
        ["vectors", "--check", "--dir", HOSTILE],
    ],
    ids=ascii,
)
def test_bad_usage_is_one_harmless_line(run, arguments):
    status, errors = run(*arguments)
    assert status == 2
    assert is_one_line(errors)
    assert "internal error" not in errors


@pytest.mark.parametrize(
    ("redirection", "verdict", "expected", "cause"),
    [
        (">/dev/full", "clean", 2, "standard output: No space left"),
        (">&-", "inconclusive", 2, "standard output: Bad file descriptor"),
        ("", "clean", 2, "standard output: Broken pipe"),
        (">/dev/null 2>/dev/full", "clean", 2, None),
        ("2>&1", "leak", 1, None),
    ],
)
def test_a_stream_that_cannot_be_written(redirection, verdict, expected, cause):
    """Standard output is a pipe with no reader, unless it is redirected."""
    reader, writer = os.pipe()
    os.close(reader)
    command = ["sh", "-c", f'"$@" {redirection}', "sh", sys.executable, "-c", SCRIPT]
    with os.fdopen(writer) as pipe:
        done = subprocess.run(
            [*command, verdict, "info"], stdout=pipe, stderr=subprocess.PIPE, text=True
        )
    assert done.returncode == expected
    assert verdicts() == [verdict]
    if cause:
        _, line = done.stderr.splitlines()
        assert cause in line
