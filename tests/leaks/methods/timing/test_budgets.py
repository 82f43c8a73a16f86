"""How the settings decide when a run ends, and what a spent budget means."""

import pytest

import ctperf
from ctperf._units import duration
from ctperf.leaks.report import text, write_report
from ctperf.leaks.settings import Settings
from support.timings import Machine, audit

NOISY = Machine(drift=True, heavy_tails=True, timer_step=10)
SEED = 1  # whose first pairs show no sign of a leak


def test_an_excused_difference_stands_out_in_every_report(tmp_path):
    excused, plain = (audit(Machine(shift=n), tolerance_ns=5, min_seconds=1) for n in (0.5, 0))
    assert (excused.verdict, plain.verdict) == ("clean", "clean")
    assert (excused.to_json()["excused"], plain.to_json()["excused"]) == (True, False)
    assert str(excused).startswith("differs")
    closing = "\n".join(part.plain for part in text.closing([plain, excused]))
    assert closing.count("the fixed class is") == 1
    assert closing.endswith("(1 clean, 1 differing by less than the tolerance)")
    write_report(tmp_path / "a.html", [excused])
    assert "1 differing by less than the tolerance" in (tmp_path / "a.html").read_text()


def test_a_run_that_need_not_decide_states_the_bound_that_it_reached():
    assert audit(NOISY, SEED, seconds=0.03).verdict == "inconclusive"
    result = audit(NOISY, SEED, seconds=0.03, must_decide=False, most_seconds=60)
    entry = result.to_json()
    assert result.verdict == "clean"
    assert result.seconds < 0.1
    assert entry["bound_ns"] > entry["tolerance_ns"]
    assert f"within {duration(entry['bound_ns'])}, short of the tolerance" in result.summary


@pytest.mark.parametrize(("shift", "seconds"), [(1e6, 1e-4), (1, 0.02)])
def test_a_sign_of_a_leak_is_never_clean(shift, seconds):
    options = {"seconds": seconds, "alpha": 1e-30, "must_decide": False}
    assert audit(Machine(shift=shift), **options).verdict == "inconclusive"
    assert audit(Machine(shift=shift), most_seconds=60, **options).verdict == "leak"


def test_a_run_goes_on_when_that_would_decide_it():
    result = audit(NOISY, SEED, seconds=0.03, most_seconds=60)
    assert result.verdict == "clean"
    assert 0.06 < result.seconds < 5


def test_a_run_ends_at_its_budget_when_going_on_would_not():
    result = audit(NOISY, SEED, seconds=0.03, most_seconds=1, tolerance_ns=0.001)
    assert result.verdict == "inconclusive"
    assert result.seconds < 0.06


def test_a_quiet_share_of_the_pairs_bounds_a_shift():
    busy = Machine(busy=2000)
    result = audit(busy, seconds=1, tolerance_ns=8)
    assert result.verdict == "clean"
    assert result.to_json()["clip_ns"] < 500


def test_most_seconds_is_checked():
    with pytest.raises(ctperf.InvalidInput, match="most_seconds"):
        Settings(most_seconds=-1)
