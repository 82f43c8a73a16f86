"""Results as text, plots, HTML, JSON and SARIF."""

from collections.abc import Iterable
from pathlib import Path

from ... import output
from ...errors import InvalidInput
from .. import checks
from ..checks import PathLike
from ..result import Result

__all__ = ["write_report"]

FORMATS = ("json", "html", "sarif")


def write_report(
    path: PathLike, results: Result | Iterable[Result], *, format: str | None = None
) -> None:
    """Write results as "json", "html" or "sarif"; by default, as the file's name ends."""
    path = checks.path("path", path)
    given = [results] if isinstance(results, Result) else checks.items("results", results)
    for result in given:
        if not isinstance(result, Result):
            raise checks.wrong_type("each item of results", "a Result", result)
    kind = Path(path).suffix[1:].lower() if format is None else checks.text("format", format)
    if kind not in FORMATS:
        raise InvalidInput(f"unknown report format {kind!r}; choose from {', '.join(FORMATS)}")
    output.check_writable(path)  # plots take a while
    rows = [part for result in given for part in result.parts or (result,)]
    if kind == "json":
        output.write_results(path, (row.to_json() for row in rows))
    elif kind == "html":
        from . import html

        output.write(path, html.render(rows))
    else:
        from . import sarif

        output.write(path, sarif.render(rows))
