import codecs

import numpy as np
import pytest

from ctperf import InvalidInput
from ctperf.leaks.recorded.reader import read

TIMES = [1012.5, 998.0, 1203.25, 987.75, 1001.0, 1020.5, 995.25, 1100.0]
CLASSES = ["fixed", "random", "random", "fixed", "random", "fixed", "fixed", "random"]
LONG = "class,time_ns\n" + "".join(f"{c},{t}\n" for c, t in zip(CLASSES, TIMES, strict=True))
WIDE = "fixed,random\n" + "".join(f"{a},{b}\n" for a, b in np.reshape(TIMES, (4, 2)))


@pytest.fixture
def load(tmp_path):
    def load(content, class_column=None, time_column=None, decimal=None):
        path = tmp_path / "timings"
        if isinstance(content, np.ndarray):
            with path.open("wb") as file:
                np.save(file, content)
        else:
            path.write_bytes(content.encode() if isinstance(content, str) else content)
        return read(path, class_column, time_column, decimal)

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
        ("Latency (ms),Group", "{t},{c}"),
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
    rows = "".join(f"{10 * i},{i % 2 + 500},{600 - i}\n" for i in range(9))
    assert load("run,baseline,sample\n" + rows).names == ["baseline", "sample"]


def test_options_name_the_columns(load):
    text = "key,send,receive\n" + "a,1,30\nb,2,40\n" * 3
    with pytest.raises(InvalidInput, match=r"holds the time.*'send', 'receive'.*--time-column"):
        load(text)
    for column in ("RECEIVE", "3"):
        assert load(text, time_column=column).times.ravel().tolist() == [30, 40] * 3


@pytest.mark.parametrize("above", [3, 5000])
@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("a,12x", "'12x' is not a number"),
        ("a,-3", "the time '-3' is negative"),
        ("a,1e999", "the time '1e999' is not finite"),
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
    assert str(error.value) == f"line {2 * above + 5}: {cause}"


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
        ("time\n10\n11\n", "found no rows"),
        (b"PK\3\4\0\0", "save the sheet as CSV"),
        (b"\x7fELF\2\1\1\0\0\0", "neither text nor"),
        ("# ctperf timings, format 2\nfixed_ns,random_ns\n10,20\n", "newer ctperf"),
        ("class,ns\n" + "".join(f"c{i},5\n" for i in range(1001)), "line 1002: over 1000"),
        (b"\x93NUMPY\1\0", "NumPy file cannot be read"),
        (b"\x93NUMPY\1\0\2\0(\n", "NumPy file cannot be read"),
        (b"\x93NUMPY\1\0\7\0{[]:1}\n", "NumPy file cannot be read"),
        (
            np.array([(i // 2, i % 2, 50) for i in range(2000)] + [("end", 0, 50)], str),
            "blocks are not all numbers",
        ),
        (np.array([{}, {}]), "NumPy file cannot be read"),
        (np.ones(5), r"shape \(5,\)"),
        (np.ones((5, 2), complex), "real numbers"),
        (np.array([[50, 60], [70, -1], [80, 90]]), "row 1: '-1.0' is not a time"),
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
    records = load(np.array(rows, dtype=[("class", "S6"), ("time_us", float)]))
    assert (classes(records), records.names) == (CLASSES, ["time_us"])
    assert numbered.times.ravel().tolist() == records.times.ravel().tolist() == TIMES


def test_numpy_text(load, tmp_path):
    rows = np.column_stack([[name == "random" for name in CLASSES], TIMES])
    np.savetxt(tmp_path / "saved", rows, header="class time")
    table = load((tmp_path / "saved").read_text())
    assert (classes(table), table.times.ravel().tolist()) == (list("01101001"), TIMES)
