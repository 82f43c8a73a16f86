import json
import os
import shlex
from pathlib import Path

import numpy as np
import pytest

from support.command import ctperf

pytestmark = pytest.mark.usefixtures("in_empty_folder")


@pytest.fixture
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def timings(rows, effect, header="fixed_ns,random_ns"):
    pairs = np.random.default_rng(0).normal([5000 + effect, 5000], 3, (rows, 2))
    return header + "\n" + "".join(f"{a:.1f},{b:.1f}\n" for a, b in pairs)


@pytest.mark.parametrize(
    ("rows", "effect", "status", "verdict"),
    [
        (3000, 40, 1, "leak"),
        (20_000, 0, 0, "clean"),
        (5, 0, 3, "inconclusive"),
        (1, 0, 3, "inconclusive"),
    ],
)
def test_verdicts(rows, effect, status, verdict):
    Path("t.csv").write_text(timings(rows, effect))
    run = ctperf("analyze", "t.csv", "--json", "r.json", *["--html", "r.html"] * (rows == 1))
    (result,) = json.loads(Path("r.json").read_text())["results"]
    assert (run.returncode, result["verdict"], result["method"]) == (status, verdict, "timing")
    assert {"effect_ns", "interval_ns", "measurements"} <= set(result)


def test_names_stay_text():
    Path("-it's a.csv").write_text(timings(3000, 40, "<script>x</script>,[/b]\x1b[2J,"))
    run = ctperf("analyze", "--html", "r.html", "--", "-it's a.csv")
    assert run.returncode == 1
    assert "\x1b" not in run.stdout
    assert "<script>x" not in Path("r.html").read_text()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["absent.csv"], "absent.csv: cannot read it: No such file"),
        (["."], "cannot read it: Is a directory"),
        (["t.csv"], "t.csv: line 12: 'x' is not a number"),
        (["t.csv", "--json", "./t.csv"], "would overwrite the timings"),
    ],
)
def test_bad_input_is_one_line(arguments, message):
    Path("t.csv").write_text(timings(10, 0) + "5000,x\n")
    run = ctperf("analyze", *arguments)
    assert (run.returncode, run.stderr.count("\n")) == (2, 1)
    assert message in run.stderr


def test_advice_can_be_pasted():
    rows = timings(300, 40, "old (ns),it's new (ns)").splitlines()
    sites = ["site", *(["north"] * 150), *(["south"] * 150)]
    Path("t.csv").write_text("".join(map("{},{}\n".format, sites, rows)))
    refusal = ctperf("analyze", "t.csv")
    assert refusal.returncode == 2
    options = shlex.split(refusal.stderr.split("give ")[1].split(";")[0])
    run = ctperf("analyze", "t.csv", *options, "--group-by", "site")
    assert run.returncode == 1
    assert run.stdout.count("tests from 'site'") == 2


def test_a_pipe():
    source, sink = os.pipe()
    with os.fdopen(sink, "w") as stream:
        stream.write(timings(300, 40))
    assert ctperf("analyze", f"/dev/fd/{source}").returncode == 1
    os.close(source)
