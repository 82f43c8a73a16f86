"""`assert_constant_time`, and the plugin in a user's own pytest run."""

import json
import subprocess
import sys

import pytest

from ctperf import leaks, testing
from support.targets import LEAK_LINE, library

SUITE = """
from ctperf import leaks, testing

def target(symbol):
    return leaks.native({library!r}, symbol, "secret:2")

def test_leak():
    testing.assert_constant_time(target("gross"), method=["timing", "trace"], seconds=120)

def test_undecided_twice():
    try:
        testing.assert_constant_time(target("steady"), method="timing")
    finally:
        testing.assert_constant_time(target("steady"), method="timing")

def test_clean():
    testing.assert_constant_time(target("steady"), method="trace", seconds=120)

def test_something_else():
    pass
"""


@pytest.mark.parametrize("workers", ["0", pytest.param("2", marks=pytest.mark.deep)])
def test_a_suite_shares_alpha_and_reports(tmp_path, workers):
    (tmp_path / "test_suite.py").write_text(SUITE.format(library=str(library())))
    options = ["--ctperf-alpha=1.2e-6", "--ctperf-seconds=1e-9", f"-n={workers}"]
    reports = ["--ctperf-json=a.json", "--ctperf-sarif=a.sarif"]
    command = [sys.executable, "-m", "pytest", *options, *reports]
    run = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    for expected in ("2 failed, 2 passed", "verdict: inconclusive", "faster", f".c:{LEAK_LINE}"):
        assert expected in run.stdout

    rows = json.loads((tmp_path / "a.json").read_text())["results"]
    alphas = sorted(row["alpha"] for row in rows if row["method"] == "timing")
    assert alphas == pytest.approx([5e-8, 1.5e-7, 1.5e-7])
    alerts = json.loads((tmp_path / "a.sarif").read_text())["runs"][0]["results"]
    assert {alert["ruleId"] for alert in alerts} == {"timing-leak", "secret-branch", "undecided"}
    assert all("physicalLocation" in alert["locations"][0] for alert in alerts)


def test_a_report_that_cannot_be_written_costs_nothing_else(tmp_path):
    (tmp_path / "test_suite.py").write_text("def test_nothing(): pass")
    command = [sys.executable, "-m", "pytest", "--ctperf-json=/dev/full", "--ctperf-sarif=a.sarif"]
    run = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert run.returncode == pytest.ExitCode.USAGE_ERROR
    assert "1 passed" in run.stdout
    assert "No space left" in run.stderr
    assert (tmp_path / "a.sarif").exists()


def test_ctrl_c_stops_the_suite():
    def interrupt(_):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        testing.assert_constant_time(
            leaks.native(library(), "steady", "secret:2"), method="timing", progress=interrupt
        )
