"""Text in a table stays text, in each of its formats."""

from ctperf._table import Table


def test_a_table_keeps_text_as_text(monkeypatch):
    table = Table(["Name", "ns\nmeasured"], [["<b>|\x1b[2J", 1234.5], ["word " * 20, None]])
    assert "<b>|" not in table._repr_html_()
    assert r"<b>\|" in table.markdown()
    monkeypatch.setenv("COLUMNS", "40")
    assert "\x1b" not in repr(table)
    assert max(map(len, repr(table).splitlines())) <= 40
    assert repr(table).count("word") == 20
