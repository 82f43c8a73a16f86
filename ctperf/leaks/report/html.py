"""The HTML report: one file, with no script and nothing to fetch."""

import base64
from collections.abc import Sequence
from functools import partial
from importlib import resources
from typing import Any

import jinja2

from ...toolchain import host
from ..locate import SourceLines
from ..result import Finding, Result, confirmation, label, remarks, title, work
from . import layout

_CONTEXT_LINES = 3


def render(results: Sequence[Result]) -> str:
    environment = jinja2.Environment(
        autoescape=True, undefined=jinja2.StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    template = resources.files(__package__).joinpath("report.html").read_text(encoding="utf-8")
    verdict, tally = layout.overall(results)
    return environment.from_string(template).render(
        results=results,
        verdict=verdict,
        tally=tally,
        machine=host.describe(),
        grid=layout.grid(results),
        **{each.__name__: each for each in (confirmation, label, remarks, title, work)},
        excerpt=partial(_excerpt, SourceLines()),
        plot=_plot,
    )


def _plot(result: Result) -> str:
    figure: Any = result.plot()  # It renders itself, as it does for a notebook.
    return base64.b64encode(figure._repr_png_()).decode()


def _excerpt(sources: SourceLines, finding: Finding) -> list[tuple[int | None, str]]:
    """Numbered lines around a finding, or its own line if the file is not here."""
    if finding.line and finding.source:
        first = max(finding.line - _CONTEXT_LINES, 1)
        if lines := sources.between(finding.file, first, finding.line + _CONTEXT_LINES):
            return [(number, line.rstrip()) for number, line in enumerate(lines, first)]
    return [(finding.line, finding.source)] if finding.source else []
