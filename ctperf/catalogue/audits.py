"""Builds the audits of the catalogue's entries, for the self-audit and for the gate."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from ..leaks import native
from ..leaks.case import Audit, Request
from .controls import CONTROLS
from .operation import Operation

EFFORT = 3_000_000  # instructions for trace, on each operation and back end


def of_operation(
    library: Path,
    operation: Operation,
    request: Request,
    name: str,
    backend: int = 0,
    fixed: str | None = None,
    **options: Any,
) -> Audit:
    """Return an audit without timing, unless the request names it. `options` are the audit's."""
    target = native(library, operation.symbol, operation.args(backend, fixed), name=name)
    edges = tuple(operation.fixed.values())
    return Audit(target, request, is_timed=False, is_vetted=True, edge_cases=edges, **options)


def of_controls(library: Path, request: Request, method: str, **labels: Any) -> Iterator[Audit]:
    """Yield an audit of each control that the method must catch."""
    request = request._replace(methods=(method,))
    for control in CONTROLS:
        if method in control.caught_by:
            marked = {**labels, "control": True}
            yield of_operation(library, control, request, control.name, labels=marked)
