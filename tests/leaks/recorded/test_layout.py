"""Each file has a planted effect, which a wrong reading of its columns would not show."""

import re
import shlex

import numpy as np
import pytest

from ctperf import InvalidInput
from ctperf.leaks import analyze

ROWS, EFFECT = 600, 300
_rng, _row = np.random.default_rng(7), np.arange(ROWS)
_is_fixed, _is_first = _rng.random((2, ROWS)) < 0.5


def noisy(centre):
    return np.round(centre + _rng.normal(0, 12, ROWS)).astype(int)


TIMES = noisy(20_000 + EFFECT * _is_fixed)
COLUMNS = {
    "class": np.where(_is_fixed, "fixed", "random"),
    "name": np.where(_is_fixed, "good", "wrong"),
    "hashed": np.where(_is_fixed, "#1 padding", "#2 padding"),
    "hash_word": np.where(_is_fixed, "# of zeros", "plain"),
    "unit_like": np.where(_is_fixed, "ms", "ps"),
    "none": np.where(_is_fixed, "none", "pkcs1"),
    "bit": 1 - _is_fixed,
    "number": np.where(_is_fixed, 2048, 3072),
    "close_number": np.where(_is_fixed, 19_000, 21_000),
    "delay": np.where(_is_fixed, "1ms", "5ms"),
    "time": TIMES,
    "time_us": TIMES / 1000,
    "go": [f"{time / 1000}µs" if time % 2 else f"{time}ns" for time in TIMES],
    "mixed": np.where(TIMES % 2, TIMES / 1000, TIMES),
    "mixed_unit": np.where(TIMES % 2, "us", "ns"),
    "other": noisy(31_000),
    "slow": noisy(20_000 + EFFECT),
    "fast": noisy(20_000),
    "slow_s": noisy(20_000 + EFFECT) / 1e9,
    "fast_s": noisy(20_000) / 1e9,
    "index": _row,
    "shuffled": np.random.default_rng(1).permutation(ROWS),
    "exact": 700 + 2 * _is_first,
    "from_one": _row + 1,
    "offset": _row + 19_800,
    "gappy": np.cumsum(_rng.integers(1, 4, ROWS)),
    "restarting": _row % 100,
    "epoch": 1_700_000_000 + _row / 250,
    "epoch_seconds": 1_700_000_000 + _row // 250,
    "epoch_ns": 1_700_000_000 * 10**9 + np.cumsum(TIMES),
    "newest_first": 1_700_000_000_000 - 3 * _row,
    "uptime": 81_000_000 + np.cumsum(TIMES),
    "iso": [f"2024-05-06T07:{row // 240:02}:{row // 4 % 60:02}" for row in _row],
    "hex": [f"{value:x}f" for value in _rng.integers(1 << 40, 1 << 41, ROWS)],
    "seed": _rng.integers(1 << 30, 1 << 32, ROWS),
    "flag": 1 * _is_first,
    "who": np.where(_is_first, "fixed", "random"),
    "host": np.where(_is_first, "east", "west"),
    "cpu": _rng.integers(0, 4, ROWS),
    "outcome": np.where(_is_first, "valid", "invalid"),
    "address": np.where(_is_fixed, "00:00:00", "ff:12:34"),
    "tiny": noisy(800),
    "coarse": np.round(_rng.normal(20, 1, ROWS)).astype(int),
    "megahertz": noisy(16_000),
    "byte": _rng.integers(0, 64, ROWS),
    "timeout": _rng.choice([100, 200], ROWS),
    "stopwatch": [f"00:00:00.{time:09}" for time in TIMES],
    "iso_duration": [f"PT0.{time:09}S" for time in TIMES],
    "stamps_shuffled": _rng.permutation(10**10 + np.cumsum(TIMES)),
    "stamps_irregular": _rng.integers(3 * 10**11, 4 * 10**11, ROWS),
    "stamps_threaded": np.cumsum(_rng.exponential(1e5, ROWS))[np.argsort(noisy(4 * _row))],
}


@pytest.fixture
def table(save):
    """Write a file from a header and the names of its columns, or their constant values."""
    return lambda header, names: save(header, *(COLUMNS.get(name, name) for name in names.split()))


def has_the_effect(result):
    return result.verdict == "leak" and result.effect_ns == pytest.approx(EFFECT, rel=0.05)


def advice(path, **options):
    """The message of a refusal, and as keywords each run of options that it offers."""
    with pytest.raises(InvalidInput) as refusal:
        analyze(path, **options)
    offers = []
    for run in re.findall(r"give (?:one or more of )?(--[^;]*?)(?: if so|;|$)", str(refusal.value)):
        words, offer = shlex.split(run), {}
        for option, value in zip(words[::2], words[1::2], strict=True):
            name = option[2:].replace("-", "_")
            is_list = name in ("time_column", "group_by")
            offer[name] = [*offer.get(name, []), value] if is_list else value
        offers.append(offer)
    return str(refusal.value), offers


@pytest.mark.parametrize(
    ("header", "columns"),
    [
        *[("time,class,open_ns", f"{stamp} class time") for stamp in ("epoch", "uptime", "iso")],
        ("time,class,open", "epoch_seconds class time"),
        ("t,key,open", "newest_first name time"),
        ("start_ns,class,open_ns", "epoch_ns class time"),
        ("time_ns,class,open", "uptime class time"),
        ("", "epoch name time"),
        ("", "index number time"),
        ("", "time number"),
        ("", "restarting bit time"),
        (",class,time", "offset class time"),
        ("Unnamed: 0,bits,time", "gappy number time"),
        (",0,1", "index name time"),
        ("0,1", "name time"),
        ("class,time", "from_one class time"),
        ("#,class,time", "from_one class time"),
        ("class,open_ns,timeout_ms,size", "class time 250 32"),
        ("class,time,cpu,board", "class time flag stm32"),
        ("host,class,time", "host name time"),
        ("host,key,time", "host class time"),
        ("class_id,class,time", "bit class time"),
        ("input,label,time", "hex name time"),
        ("class,open_ns,nonce", "class time seed"),
        ("class,time", "close_number time"),
        ("delay,time", "delay time"),
        ("class,time", "hashed time"),
        ("", "hashed time"),
        ("class,time", "hash_word time"),
        ("class,time", "unit_like time"),
        ("time,padding", "time none"),
        ("class,time", "class go"),
        ("", "name go"),
        ("class,time,unit", "class time_us µs"),
        ("unit,class,value", "mixed_unit class mixed"),
        ("", "class mixed mixed_unit"),
        ("first,fixed_ns,random_ns", "flag slow fast"),
        ("first,old,new", "who slow fast"),
        ("coin,fixed,random", "flag slow fast"),
        ("group,fixed,random", "host slow fast"),
        (",a,b", "shuffled slow fast"),
        ("Unnamed: 0,a,b", "shuffled slow fast"),
        ("class,us_per_call", "class time_us"),
        ("a,b,", "slow fast offset"),
        (",a,b", "offset slow fast"),
        (",0,1", "index slow fast"),
        ("2048,3072", "slow fast"),
        ("128,256", "slow_s fast_s"),
        ("#1 padding,#2 padding", "slow fast"),
        ("time,a,b,threads,board", "epoch slow fast 64 stm32"),
        ("a,b,size", "slow fast 20000"),
        ("a_ns,b_ns,celsius", "slow fast gappy"),
        ("seed,a,b", "seed slow fast"),
        ("good,zero in PS", "slow_s fast_s"),
        ("Good,Zero In Ps", "slow_s fast_s"),
        ("long PS,short PS", "slow_s fast_s"),
        ("good,wrong MS", "slow fast"),
        ("low S,high S", "slow fast"),
        ("class,time_ns,open", "class stamps_shuffled time"),
        ("class,time_ns,open", "class stamps_threaded time"),
        ("class,elapsed,memory", "class stopwatch other"),
        ("X,a,b", "shuffled slow fast"),
        (",time_ns", "bit time"),
        (",cpu,time_ns", "bit cpu time"),
        ("type,cpu,time_ns", "name cpu time"),
        ("key,time_ns", "address time"),
        ("key,time", "unit_like time"),
        ("class,time", "offset class time"),
        *[(f"baseline,{name}", "slow fast") for name in ("test", "variant", "length", "seed")],
    ],
)
def test_ordinary_files_have_one_reading(table, header, columns):
    (result,) = analyze(table(header, columns))
    assert has_the_effect(result)
    assert result.extra["read"]["rows"] == ROWS


@pytest.mark.parametrize(
    ("header", "columns", "candidates", "right"),
    [
        ("class,open_ns,seal_ns", "class time other", ["open_ns", "seal_ns"], 0),
        ("coin,old,new", "flag slow fast", ["old", "new", "coin"], 0),
        ("key,open,seal", "name time other", ["open", "seal", "key"], 1),
        ("host,key,time", "host name time", ["host", "key"], 1),
        ("", "close_number time", ["column 1"], 1),
        ("a,b", "exact time", ["--time-column a --time-column b", "--class-column a"], None),
        ("class,open,setup_ns", "class time other", ["open", "setup_ns"], 0),
        ("class,open,timeout_ms", "class time timeout", ["open", "timeout_ms"], 0),
        ("key,input,time_ns", "name host time", ["key", "input"], 1),
        ("key,time_ns,result", "name time outcome", ["key", "result"], 1),
        ("id,cpu,time_ns", "bit cpu time", ["id", "cpu"], 0),
        ("test,cpu,time_ns", "name cpu time", ["test", "cpu"], 1),
        ("fixed,random,short", "slow fast tiny", ["--time-column short"], 0),
        ("fixed,random,short", "slow fast coarse", ["--time-column short"], 0),
        ("fixed,random,short", "slow fast timeout", ["--time-column short"], 0),
        ("class,open,setup_ns", "class timeout other", ["open", "setup_ns"], None),
        ("class,open,other", "class iso_duration other", ["open", "other"], None),
        ("class,start_ns", "class stamps_irregular", ["holds durations"], None),
        ("good,mac,length", "slow fast other", ["--time-column length"], 0),
        ("fixed,random,cpu_mhz", "slow fast megahertz", ["cpu_mhz", "leave out any"], None),
        ("byte,value", "byte time", ["--class-column byte"], None),
        ("class,elapsed,other", "class iso_duration other", ["elapsed", "other"], None),
        ("class,start_ns", "class stamps_shuffled", ["no column of durations"], None),
        ("a,b,limit", "slow fast 20000", ["a", "b", "limit"], None),
        ("good,wrong_ms", "slow fast", ["wrong_ms", "--unit ns"], None),
        ("a_ns,b_ns", "slow_s fast_s", ["a_ns", "--unit s"], None),
        ("first,fixed_ns", "flag slow", ["no second class"], None),
        ("class,time,unit", "class time minutes", [" minutes' is not a number"], None),
        ("start,end,class", "uptime epoch_ns class", ["'start' (it counts up)"], None),
    ],
)
def test_a_doubt_is_named_with_the_option_that_settles_it(
    table, header, columns, candidates, right
):
    path = table(header, columns)
    message, offers = advice(path)
    assert all(candidate in message for candidate in candidates)
    if right is not None:
        options = offers[right]
        if len(options) == 1 and header == "key,open,seal":  # which has a second question
            options |= advice(path, **options)[1][0]
        assert has_the_effect(analyze(path, **options)[0])


@pytest.mark.parametrize("options", [{"class_column": "first"}, {"time_column": "fixed_ns"}])
def test_half_of_a_wrong_reading_is_not_completed(table, options):
    path = table("first,fixed_ns,random_ns", "flag slow fast")
    _, (offer,) = advice(path, **options)
    assert has_the_effect(*analyze(path, **offer))


@pytest.mark.parametrize("chosen", [["open", "SEAL"], "open,seal", ["2", "3"]])
def test_each_of_several_time_columns_gets_a_result(table, chosen):
    opened, sealed = analyze(table("class,open,seal", "class time other"), time_column=chosen)
    assert has_the_effect(opened)
    assert (opened.target[-6:], sealed.target[-6:]) == (": open", ": seal")
    assert abs(sealed.effect_ns) < 10


def test_a_file_sorted_by_one_time_is_not_read_by_another(save):
    order = TIMES.argsort()
    columns = (COLUMNS[name][order] for name in ("class", "time", "other"))
    assert "open_ns" in advice(save("class,open_ns,seal_ns", *columns))[0]


def test_calls_of_a_second_or_two_are_no_timestamps(save):
    times = _rng.normal(1.5e9 + 3e5 * _is_fixed, 1e4).round()
    assert analyze(save("class,elapsed", COLUMNS["class"], times))[0].verdict == "leak"


def test_sorted_columns_are_no_timestamps(save):
    assert has_the_effect(*analyze(save("a,b", *np.sort([COLUMNS["slow"], COLUMNS["fast"]]))))


@pytest.mark.parametrize("times", [([800] * ROWS, 500), (800 + 2 * _is_first, 500 + 2 * _is_fixed)])
def test_exact_cycle_counts_are_no_classes(save, times):
    assert has_the_effect(*analyze(save("a,b", *times)))


@pytest.mark.parametrize("third", [noisy(200_000), noisy(800), 40])
def test_a_class_far_from_the_others_is_not_passed_over(save, third):
    assert (
        analyze(save("fixed,random,zero", COLUMNS["fast"], noisy(20_000), third))[1].verdict
        == "leak"
    )


@pytest.mark.parametrize("header", ["a,b", "good,bad", "key 1,key 2", "open_ns,seal_ns"])
def test_headings_may_show_that_distant_columns_are_classes(table, header):
    assert analyze(table(header, "slow tiny"))[0].verdict == "leak"


@pytest.mark.parametrize("heading", ["test", "cipher"])
@pytest.mark.parametrize("names", [("early", "late"), (128, 256)])
def test_tests_whose_leaks_cancel_are_kept_apart(save, heading, names):
    is_late = _row >= ROWS / 2
    test = np.where(is_late, names[1], names[0])
    long = noisy(20_000 + EFFECT * (_is_fixed ^ is_late))
    wide = noisy(20_000 + EFFECT * ~is_late), noisy(20_000 + EFFECT * is_late)
    for header, columns in [("class,ns", (COLUMNS["class"], long)), ("fixed,random", wide)]:
        path = save(f"{heading},{header}", test, *columns)
        early, late = analyze(path)
        assert has_the_effect(early)
        assert early.target.endswith(f": {names[0]}")
        assert late.effect_ns == pytest.approx(-EFFECT, rel=0.05)
        assert len(analyze(path, group_by="none")) == len(analyze(path, group_by=[])) == 1


def test_a_label_that_follows_the_class_does_not_explain_the_leak_away(save):
    retried = _rng.random(ROWS) < np.where(_is_fixed, 0.9, 0.1)
    times = noisy(20_000 + 5000 * retried)
    path = save("class,path,ns", COLUMNS["class"], np.where(retried, "long", "short"), times)
    grouped, pooled, _ = advice(path)[1]
    assert grouped == {"group_by": ["path"]}
    assert analyze(path, **pooled)[0].verdict == "leak"


def test_the_cost_of_going_first_is_no_leak(save):
    times = noisy(20_000 + 99 * _is_first), noisy(20_000 + 99 * ~_is_first)
    (result,) = analyze(save("first,fixed,random", COLUMNS["flag"], *times))
    assert result.verdict != "leak"
    assert "--group-by none" in advice(save("coin,fixed,random", COLUMNS["flag"], *times))[0]


def test_groups_by_several_columns(table):
    path = table("host,half,class,ns", "host epoch_seconds class time")
    assert len(analyze(path, group_by=["host", "half"])) == 6


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"group_by": "site"}, "no column 'site'; there are 'class', 'time', 'time'"),
        ({"time_column": "time"}, "several columns are called 'time'; give 2 or 3"),
        ({"time_column": "2", "group_by": "2"}, "each column has one role"),
    ],
)
def test_bad_choices(table, options, message):
    assert message in advice(table("class,time,time", "class time other"), **options)[0]
