import codecs
import os
import threading
import tracemalloc
from contextlib import suppress
from types import SimpleNamespace

import numpy as np
import pytest

from ctperf import InvalidInput
from ctperf.leaks.recorded import analysis, analyze
from ctperf.leaks.recorded.layout import infer
from ctperf.leaks.recorded.reader import read

TIMES = [1012.5, 998.0, 1203.25, 987.75, 1001.0, 1020.5, 995.25, 1100.0]
CLASSES = ["fixed", "random", "random", "fixed", "random", "fixed", "fixed", "random"]
LONG = "class,time_ns\n" + "".join(f"{c},{t}\n" for c, t in zip(CLASSES, TIMES, strict=True))
WIDE = "fixed,random\n" + "".join(f"{a},{b}\n" for a, b in np.reshape(TIMES, (4, 2)))


@pytest.fixture
def load(tmp_path, monkeypatch):
    """Analyse a file, and return the names, classes and times that reached the comparisons."""
    seen, tests = SimpleNamespace(), analysis._tests

    def spy(table, layout, times, *rest):
        seen.names, seen.times = times.names, np.column_stack(times.values)
        seen.labels = layout.label and layout.label.labels
        return tests(table, layout, times, *rest)

    def load(content, **options):
        path = tmp_path / "timings"
        if isinstance(content, np.ndarray):
            with path.open("wb") as file:
                np.save(file, content)
        else:
            path.write_bytes(content.encode() if isinstance(content, str) else content)
        analyze(path, **options)
        return SimpleNamespace(**vars(seen))

    monkeypatch.setattr(analysis, "_tests", spy)
    return load


def classes(table):
    return [table.labels.names[code].lower() for code in table.labels.codes]


def each_line(text, change):
    return "".join(change(i, line) + "\n" for i, line in enumerate(text.splitlines()))


def european(text, delimiter=";"):
    return text.replace(",", delimiter).replace(".", ",")


SAVED_AS = {
    "clean": lambda text: text,
    "semicolons": lambda text: text.replace(",", ";"),
    "decimal commas": european,
    "tabs": lambda text: text.replace(",", "\t"),
    "tabs and decimal commas": lambda text: european(text, "\t"),
    "aligned with spaces": lambda text: text.replace(",", "    "),
    "padded": lambda text: text.replace(",", " , "),
    "quoted": lambda text: each_line(text, lambda _, s: '"' + s.replace(",", '","') + '"'),
    "quoted decimal commas": lambda text: each_line(european(text, '","'), lambda _, s: f'"{s}"'),
    "grouped digits": lambda text: european(text).replace(";1", ";1."),
    "grouped by spaces": lambda text: european(text).replace(";1", ";1\u202f"),
    "BOM": lambda text: codecs.BOM_UTF8 + text.encode(),
    "CRLF": lambda text: text.replace("\n", "\r\n"),
    "CR": lambda text: text.replace("\n", "\r"),
    "UTF-16": lambda text: text.encode("utf-16"),
    "UTF-16 without BOM": lambda text: text.encode("utf-16-be"),
    "Windows-1252": lambda text: ("Mesures à 20 °C\n" + text).encode("cp1252"),
    "UTF-16LE without BOM": lambda text: text.encode("utf-16-le"),
    "bars": lambda text: text.replace(",", "|"),
    "code fence": lambda text: f"```csv\n{text}```\n",
    "comment under the header": lambda text: text.replace("\n", "\n# one, two\n", 1),
    "two rows of headings": lambda text: "Board,Results\n" + text,
    "blank rows": lambda text: "\n" + text.replace("\n", "\n\n,\n  \n"),
    "rows of dashes": lambda text: text.replace("\n", "\n-,-\n"),
    "CR CR LF": lambda text: text.replace("\n", "\r\r\n"),
    "title": lambda text: 'Timings of the "B board, second run\n\n' + text,
    "title with a number": lambda text: "Runs,500\nBoard,STM32\n" + text,
    "title and semicolons": lambda text: "Timings, in full\nsep=;\n" + european(text),
    "comments": lambda text: "# one, two\n" + text + "# the end\n",
    "header in a comment": lambda text: "# " + text,
    "upper case": str.upper,
    "mixed case": lambda text: each_line(text, lambda i, s: s.upper() if i % 3 else s),
    "trailing delimiters": lambda text: text.replace("\n", ",,\n"),
    "empty first column": lambda text: each_line(text, lambda _, s: "," + s),
    "index": lambda text: each_line(text, lambda i, s: f"{i - 1 if i else ''},{s}"),
    "no final newline": str.rstrip,
    "joined": lambda text: each_line(text, lambda i, s: s + f"\n{text.splitlines()[0]}" * (i == 2)),
}


@pytest.mark.parametrize("save", SAVED_AS.values(), ids=SAVED_AS)
def test_the_way_of_saving_changes_nothing(load, save):
    long, wide = load(save(LONG)), load(save(WIDE))
    assert (classes(long), long.times.ravel().tolist()) == (CLASSES, TIMES)
    assert [name.lower() for name in wide.names] == ["fixed", "random"]
    assert (wide.labels, wide.times.ravel().tolist()) == (None, TIMES)


@pytest.mark.parametrize(
    ("header", "row"),
    [
        ("", "{c},{t}"),
        ("", "{t},{c}"),
        ("V1,V2", "{c},{t}"),
        ("Latency (ns),Group", "{t},{c}"),
        ("timestamp,class,size,duration", "1700000{i},{c},64,{t}"),
        ("class,cycles,remark", "{c},{t},"),
        ("bits,time", "{c},{t}"),
    ],
)
@pytest.mark.parametrize("names", [("a", "b"), ("0", "1")])
def test_columns_are_found_by_name_or_by_content(load, header, row, names):
    labels = [names[name == "random"] for name in CLASSES]
    rows = (row.format(i=i * i, c=labels[i], t=time) for i, time in enumerate(TIMES))
    table = load("\n".join([header, *rows]))
    assert (classes(table), table.times.ravel().tolist()) == (labels, TIMES)


def test_exact_cycle_counts_are_not_mistaken_for_classes(load):
    assert load("a,b\n" + "500,502\n500,500\n" * 9).labels is None


def test_a_class_may_be_called_like_a_counter(load):
    rows = "".join(f"{10 * i},{i * 4 % 9 + 500},{600 - i * 5 % 9}\n" for i in range(9))
    assert load("run,baseline,sample\n" + rows).names == ["baseline", "sample"]


def test_options_name_the_columns(load):
    text = "class,send,receive\n" + "a,1,30\nb,2,40\n" * 3
    with pytest.raises(InvalidInput, match=r"--time-column send --time-column receive"):
        load(text)
    for column in ("RECEIVE", "3"):
        assert load(text, time_column=column).times.ravel().tolist() == [30, 40] * 3


@pytest.mark.parametrize("above", [3, 5000])
@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("a,12x", "'12x' is not a number"),
        ("a,-3", "the time in 'ns' is negative"),
        ("a,1e999", "the time in 'ns' is over ten days; check the column and --unit"),
        ("a,", "the time is missing"),
        ("a,NaN", "the time is missing"),
        (",12", "the class is missing"),
        ("a,12,5", "3 cells where 2 were expected; decimal commas need quotes"),
        ('a,"12,5"', "'12,5' is not a number whose decimal mark is '.'"),
        ("a,\x1b[2J", r"'\x1b[2J' is not a number"),
    ],
)
def test_a_bad_row_is_named(load, above, row, cause):
    with pytest.raises(InvalidInput) as error:
        load("Title\n\nclass,ns\n" + "a,10.5\nb,11.5\n" * above + f"\n{row}\nb,10\n")
    assert str(error.value).endswith(f"timings: line {2 * above + 5}: {cause}")


def test_a_spreadsheet_error_is_no_comment(load):
    with pytest.raises(InvalidInput, match="line 3: '#DIV/0!' is not a number"):
        load(WIDE.replace("1203.25", "#DIV/0!"))


def test_one_class_may_be_spelt_in_several_ways(load):
    names = ["1", "1.0", "1e+00", "é", "e\u0301", "É"]
    table = load("class,ns\n" + "".join(f"{name},50\n" for name in names))
    assert classes(table) == list("111ééé")


def test_a_bad_first_row_is_no_header(load):
    with pytest.raises(InvalidInput, match="line 2: 'oops' is not a number"):
        load(LONG.replace("1012.5", "oops"))


@pytest.mark.parametrize(
    ("text", "decimal", "expected"),
    [
        ('a,b\n"1,234",998\n', ".", [1234, 998]),
        ('a,b\n"1,234",998\n', ",", [1.234, 998]),
        ("a;b\n1.234;998\n", ",", [1234, 998]),
        ("a;b\n1.234;2.345\n", ",", [1234, 2345]),
        ("a\tb\n1,234\t2,345\n", ".", [1234, 2345]),
    ],
)
def test_an_ambiguous_mark_needs_the_option(load, text, decimal, expected):
    with pytest.raises(InvalidInput, match=r"line 2: '1.234' may have.*--decimal"):
        load(text)
    assert load(text, decimal=decimal).times.ravel().tolist() == expected


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "empty"),
        ("class,time\n", "found no rows"),
        ("first,fixed,random\n" + "0,50,51\n1,52,50\n" * 9 + "Total,918,909", "line 20: 'Total'"),
        ("class,time\n" + "a,5us\nb,6\n" * 3, "give --unit for those that name none"),
        ("class,time,unit\n" + "a,5,us\nb,6,us\n" * 3 + "a,7,kg", "line 8: '7 kg' is not a number"),
        ("class,ns\n" + "a,10,5\nb,11,25\n" * 3, "line 2: 3 cells where 2 were expected"),
        (np.ones((1025, 1025), "u1"), "2 to 1,024 columns"),
        ("t,class\n" + "".join(f"{1.7e9 + i},a\n" for i in range(3)), "no column of durations"),
        ("time\n10\n11\n", "found no rows"),
        (b"PK\3\4\0\0", "save it as CSV"),
        (b"\x7fELF\2\1\1\0\0\0", "found no rows"),
        ("# ctperf timings, format 2\nfixed_ns,random_ns\n10,20\n", "newer ctperf"),
        ("class,ns\n" + "".join(f"c{i},5\n" for i in range(1001)), "over 1,000 different values"),
        (b"\x93NUMPY\1\0", "NumPy file cannot be read"),
        (b"\x93NUMPY\1\0\2\0(\n", "NumPy file cannot be read"),
        (b"\x93NUMPY\1\0\7\0{[]:1}\n", "NumPy file cannot be read"),
        (
            np.array([(i // 2, i % 2, 50) for i in range(2000)] + [("end", 0, 50)], str),
            "row 2000: 'end' is not a number",
        ),
        (np.array([{}, {}]), "NumPy file cannot be read"),
        (np.ones(5), r"shape \(5,\)"),
        (np.ones((5, 2), complex), "real numbers"),
        (np.array([[50, 60], [70, -1], [80, 90]]), "row 1: the time in column 2 is negative"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_file_without_timings_says_why(load, content, cause):
    with pytest.raises(InvalidInput, match=cause):
        load(content)


def test_arrays(load):
    pairs = np.reshape(TIMES, (4, 2))
    assert load(pairs).times.tolist() == load(pairs.T).times.tolist() == pairs.tolist()
    numbered = load(np.column_stack([[name == "random" for name in CLASSES], TIMES]))
    assert classes(numbered) == list("01101001")
    rows = list(zip(CLASSES, TIMES, strict=True))
    records = load(np.array(rows, dtype=[("class", "S6"), ("time_ns", float)]))
    assert (classes(records), records.names) == (CLASSES, ["time"])
    assert numbered.times.ravel().tolist() == records.times.ravel().tolist() == TIMES


def test_numpy_text(load, tmp_path):
    rows = np.column_stack([[name == "random" for name in CLASSES], TIMES])
    np.savetxt(tmp_path / "saved", rows, header="class time")
    table = load((tmp_path / "saved").read_text())
    assert (classes(table), table.times.ravel().tolist()) == (list("01101001"), TIMES)


def test_a_first_row_with_a_gap_is_kept(load):
    table = load(
        "510,520,530\n" + "".join(f",{500 + i * 7 % 20},{500 + i * 9 % 20}\n" for i in range(20))
    )
    assert table.times.shape == (21, 3)


def test_late_rows_count_as_much_as_the_first(load):
    text = "class,time\n" + "plain,500ns\n" * 20_000 + "# of zeros,0.75µs\n" * 50
    table = load(text.encode("cp1252"))
    assert (table.labels.names, table.times[-1, 0]) == (["plain", "# of zeros"], 750)


def test_a_thousand_classes_fit_beside_an_index(tmp_path):
    rows = (f"{row},{','.join([str(500 + row * 3 % 5)] * 1000)}\n" for row in range(5))
    (tmp_path / "wide").write_text(
        "".join([f",{','.join(map('c{}'.format, range(1000)))}\n", *rows])
    )
    assert len(infer(read(tmp_path / "wide").columns, None, (), None).times) == 1000


@pytest.mark.parametrize(
    ("start", "repeated", "cause"),
    [
        (b"", b"7", "longer than the limit of 1 MiB"),
        (b"", b"12,", "longer than the limit of 1 MiB"),
        (LONG.encode(), b"\0", "longer than the limit of 1 MiB"),
        (b"", b"12," * 1024 + b"12\n", "1,025 columns, and the limit is 1,024"),
        (b"", b"12\t" * 100_000 + b"\n", "100,000 columns"),
    ],
    ids=["one cell", "one row", "zeros", "just too wide", "far too wide"],
)
def test_input_past_a_limit_is_refused_from_its_start(start, repeated, cause):
    source, sink = os.pipe()
    block, written = repeated * (1 + (1 << 16) // len(repeated)), []

    def write():
        with suppress(BrokenPipeError), os.fdopen(sink, "wb", buffering=0) as pipe:
            pipe.write(start)
            while sum(written) < 1 << 26:
                written.append(pipe.write(block))

    (writer := threading.Thread(target=write)).start()
    tracemalloc.start()
    try:
        with pytest.raises(InvalidInput, match=cause):
            analyze(f"/dev/fd/{source}")
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
        os.close(source)
        writer.join()
    assert sum(written) < 1 << 22
    assert peak < 1 << 26


@pytest.mark.parametrize(
    ("first", "row", "cause"),
    [
        ("when,key,us\n09:00,good,n/a", "09:01,{name},{time}", "line 2: the time is missing"),
        ("good,", "{name},{time}", "line 1: the time is missing"),
        ("about 510,520", "{time},{time}", "line 1: 'about 510' is not a number"),
        ("class,ns\n#good,NaN", "#{name},{time}", "line 2: the time is missing"),
        ("test,class,ns\nx_eq.,good,510", "x_eq,{name},{time}", "every row of 'x_eq.'"),
    ],
)
def test_a_spoilt_first_row_is_no_title(load, first, row, cause):
    rows = (row.format(name=("good", "bad")[i % 2], time=500 + i * 7 % 40) for i in range(40))
    with pytest.raises(InvalidInput, match=cause):
        load("\n".join([first, *rows]))


def test_a_hash_may_start_a_comment_or_a_name(load):
    rows = "".join(f"{name},{500 + i * 7 % 23}\n" for i in range(30) for name in ("1", "#1", "2"))
    with pytest.raises(InvalidInput, match=r"30 rows that start with #.*--comments.*--no-comments"):
        load("class,ns\n" + rows)
    assert load("class,ns\n" + rows, comments=False).labels.names == ["1", "#1", "2"]
    assert load("class,ns\n" + rows, comments=True).labels.names == ["1", "2"]
    assert "#2-3 swapped" in load("class,ns\n" + rows.replace("#1", "#2-3 swapped")).labels.names


@pytest.mark.parametrize("cell", ["00:01:02.5", "0 days 00:01:02.500000", "1:02.50"])
def test_a_stopwatch_reading_is_a_duration(load, cell):
    assert set(load("class,elapsed\n" + f"a,{cell}\nb,{cell}\n" * 3).times.ravel()) == {62.5e9}
