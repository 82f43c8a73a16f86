"""Results for a terminal. All is built as `Text`, so nothing of the user's is read as markup."""

from collections.abc import Iterator, Sequence

from rich.table import Table
from rich.text import Text

from ..._text import printable
from ..methods.timing import wording
from ..result import Finding, Result
from . import layout

_STYLES = {"leak": "bold red", "clean": "green", "caught": "green"}
_MOST_FINDINGS = 12
_MOST_FRAMES = 3


def badge(name: str, width: int = 0) -> Text:
    return Text.assemble((name, _STYLES.get(name, "bold yellow")), " " * (width - len(name)))


def describe(result: Result, *, brief: bool = False) -> Text:
    """A result in full, or else in a line, with more only where it needs attention."""
    summary, *log = result.summary.splitlines() or [""]
    lines = [
        Text.assemble(
            badge(layout.label(result), 6),
            f"  {result.method:6}  ",
            (printable(layout.title(result)), "bold"),
            f": {printable(summary)}",
        )
    ]
    if brief and result.control and result.outcome == "clean":
        return lines[0]
    details = [*log, *_details(result, full=not brief or result.verdict != "clean")]
    return Text("\n").join(lines + [Text(f"        {printable(line)}") for line in details])


def closing(results: Sequence[Result]) -> Iterator[Text | Table]:
    """The grid, the blind spots and the verdict of a whole run."""
    if grid := layout.grid(results):
        table = Table("", *grid.levels, box=None, pad_edge=False)
        for name, cells in grid.rows.items():
            badges = (badge(layout.label(cell)) if cell else "" for cell in cells)
            table.add_row(Text(printable(name)), *badges)
        yield Text()
        yield table
    if spots := layout.blind_spots(results):
        yield Text("\nWhat a clean verdict cannot see:", "bold")
        yield from (Text(f"  - {printable(spot)}") for spot in spots)
    if len(results) > 1 and (excused := [result for result in results if result.is_excused]):
        yield Text("\nTiming tells the classes apart here, within the tolerance:", "bold yellow")
        for result in excused:
            effect = wording.average(result.timing) if result.timing else ""
            yield Text(printable(f"  - {layout.title(result)}: {effect}"))
    verdict, tally = layout.overall(results)
    is_mixed = len(results) > 1 or any(result.is_excused for result in results)
    yield Text.assemble("\nVerdict: ", badge(verdict), f" ({tally})" if is_mixed else "")


def _details(result: Result, *, full: bool) -> Iterator[str]:
    if full and (figures := layout.figures(result)):
        seed = [] if result.seed is None else [f"seed {result.seed}"]
        yield ", ".join([*(f"{name} {value}" for name, value in figures.items()), *seed])
    if full and (work := layout.work(result)):
        yield work
    for findings in (result.findings, result.suppressed):
        for finding in findings[:_MOST_FINDINGS]:
            yield from _finding(finding)
        if len(findings) > _MOST_FINDINGS:
            yield f"and {len(findings) - _MOST_FINDINGS} more, which the JSON and HTML reports list"
    yield from (f"Note: {note}" for note in result.notes)


def _finding(finding: Finding) -> Iterator[str]:
    yield f"{finding} ({layout.standing(finding)})"
    code = [finding.source] if finding.source else finding.disassembly
    yield from (f"  | {line.expandtabs(4).rstrip()}" for line in code)
    yield from (f"  called from {frame}" for frame in finding.stack[:_MOST_FRAMES])
