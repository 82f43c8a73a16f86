import json

from ctperf import catalogue
from support.command import ctperf


def test_info_shows_the_back_end_in_use_and_what_is_missing(tmp_path, monkeypatch):
    monkeypatch.setenv("CTPERF_BACKEND", "5x51")
    monkeypatch.setenv("PATH", str(tmp_path))
    run = ctperf("info", "--json", tmp_path / "i.json")
    lines = [" ".join(line.split()) for line in run.stdout.splitlines()]
    assert "5x51 in use" in lines
    assert (
        "valgrind missing; for taint, where the proof is inconclusive: apt install valgrind"
        in lines
    )
    (result,) = json.loads((tmp_path / "i.json").read_text())["results"]
    assert (result["backend"], result["backends"]) == ("5x51", list(catalogue.backends()))
