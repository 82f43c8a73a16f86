import io

from rich.console import Console

from ctperf._progress import status_line


def test_a_terminal_gets_a_live_line_without_control_characters(monkeypatch):
    monkeypatch.setenv("TERM", "xterm")
    screen = io.StringIO()
    with status_line(Console(file=screen, force_terminal=True, force_interactive=True)) as show:
        show("a\x07b", 0.5)
    assert "\x07" not in screen.getvalue()
    assert r"█████░░░░░ a\x07b" in screen.getvalue()


def test_a_log_gets_few_lines_and_none_from_a_short_throttled_job(capsys):
    for throttled in (False, True):
        with status_line(Console(file=io.StringIO()), throttled=throttled) as show:
            show("first", 0.25)
            show("second", 0.5)
    assert capsys.readouterr() == ("", " 25% first\n")
