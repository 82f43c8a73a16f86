import json

import pytest

from ctperf import catalogue
from ctperf.catalogue.benchmarking import summarise
from ctperf.cli import _benchmarks
from support.command import ctperf


def test_bench_writes_a_row_for_each_back_end(tmp_path):
    run = ctperf("bench", "f25519_mul", "--rounds", 15, "--json", tmp_path / "a b.json")
    assert run.returncode == 0
    results = json.loads((tmp_path / "a b.json").read_text())["results"]
    assert [result["backend"] for result in results] == list(catalogue.backends())
    assert all(result["operation"] == "f25519_mul" and result["ns"] > 0 for result in results)
    assert all(f"ctperf {name}" in run.stdout for name in catalogue.backends())


@pytest.mark.parametrize(
    ("arguments", "backend", "message"),
    [
        (["rot13"], "", "no operation matches 'rot13'"),
        (["--json", "no/such/folder.json"], "", "cannot write"),
        (["--rounds", "3"], "", "15"),
        ([], "6x43", "CTPERF_BACKEND is '6x43'"),
    ],
)
def test_bench_refuses_before_it_measures(monkeypatch, arguments, backend, message):
    monkeypatch.setenv("CTPERF_BACKEND", backend)
    run = ctperf("bench", *arguments)
    assert (run.returncode, run.stdout) == (2, "")
    assert message in run.stderr


def test_a_table_as_markdown(monkeypatch, capsys):
    times = {"5x51": [900, 9000, 9000], "slow": [2e6] * 3, "fast": [1000, 10_000, 10_000]}
    monkeypatch.setenv("CTPERF_BACKEND", "5x51")
    monkeypatch.setattr(
        _benchmarks, "benchmark", lambda *_: summarise("op", times, ["slow", "fast"])
    )
    _benchmarks.run(catalogue.BENCHMARKS[:1], rounds=3, json=None, markdown=True)
    assert capsys.readouterr().out.splitlines()[-5:] == [
        "| Code        |    Time | Ratio to fast |         Quartiles |",
        "| ----------- | ------: | ------------: | ----------------: |",
        "| ctperf 5x51 | 9.00 µs |          0.90 |      0.90 to 0.90 |",
        "| fast        | 10.0 µs |          1.00 |                   |",
        "| slow        | 2.00 ms |        200.00 | 200.00 to 1100.00 |",
    ]
