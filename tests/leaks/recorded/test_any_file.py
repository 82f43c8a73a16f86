from contextlib import suppress

from hypothesis import given, settings
from hypothesis import strategies as st

from ctperf import InvalidInput
from ctperf.leaks.recorded import analyze

CELLS = ["class", "ns", "a", "b", "0", "1", "250", "1,234", "2.5", "1e300", "", "#", '"', "NA", "٣"]
CELLS += ["test", "unit", "fixed", "random", "time", "5µs", "#1", "1e999", "-7", "Total"]
rows = st.lists(st.sampled_from(CELLS), max_size=5)
tables = st.builds(
    lambda rows, delimiter, times: "\n".join(map(delimiter.join, rows * times)).encode(),
    st.lists(rows, max_size=6),
    st.sampled_from(",;\t "),
    st.sampled_from([1, 2, 40]),
)


@settings(max_examples=300)
@given(tables | st.binary())
def test_any_file_gives_results_or_a_clear_error(tmp_path_factory, content):
    path = tmp_path_factory.getbasetemp() / "any.csv"
    path.write_bytes(content)
    with suppress(InvalidInput):
        assert analyze(path)
