"""Results for a terminal. All is built as `Text`, so nothing of the user's is read as markup."""

from collections.abc import Iterator, Sequence

from rich.table import Table
from rich.text import Text

from ..._text import printable
from ..result import Result, as_text, label, title
from . import layout

_STYLES = {"leak": "bold red", "clean": "green", "caught": "green"}


def _style(name: str) -> str:
    return _STYLES.get(name, "bold yellow")


def _badge(name: str) -> Text:
    return Text(name, _style(name))


def describe(result: Result, *, brief: bool = False) -> Text:
    """Return `as_text(result)`, with its label in colour and its title in bold."""
    text, name = Text(as_text(result, brief=brief)), label(result)
    text.stylize(_style(name), 0, len(name))
    start = text.plain.index(
        heading := printable(title(result)), len(f"{name:6}  {result.method:6}")
    )
    text.stylize("bold", start, start + len(heading))
    return text


def closing(results: Sequence[Result]) -> Iterator[Text | Table]:
    """The grid, the blind spots and the verdict of a whole run."""
    if grid := layout.grid(results):
        table = Table("", *grid.levels, box=None, pad_edge=False)
        for name, cells in grid.rows.items():
            badges = (_badge(label(cell)) if cell else "" for cell in cells)
            table.add_row(Text(printable(name)), *badges)
        yield Text()
        yield table
    if spots := layout.blind_spots(results):
        yield Text("\nWhat a clean verdict cannot see:", "bold")
        yield from (Text(f"  - {printable(spot)}") for spot in spots)
    if len(results) > 1 and (excused := [result for result in results if result.is_excused]):
        yield Text("\nTiming tells the classes apart here, within the tolerance:", "bold yellow")
        for result in excused:
            effect = result.timing.describe_effect() if result.timing else ""
            yield Text(printable(f"  - {title(result)}: {effect}"))
    verdict, tally = layout.overall(results)
    is_mixed = len(results) > 1 or any(result.is_excused for result in results)
    yield Text.assemble("\nVerdict: ", _badge(verdict), f" ({tally})" if is_mixed else "")
