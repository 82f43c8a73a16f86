"""`ctperf gate`."""

from pathlib import Path
from typing import Annotated

import typer


def command(
    only: Annotated[
        str | None, typer.Argument(help="Parts of operations' names, with commas. By default, all.")
    ] = None,
    without: Annotated[
        str | None, typer.Option(metavar="LIST", help="Parts of the names of those to leave out.")
    ] = None,
    checkout: Annotated[Path, typer.Option(metavar="DIR", help="ctperf's sources.")] = Path(),
    cc: Annotated[
        str | None,
        typer.Option(metavar="LIST", help="By default gcc,clang; installed is this very library."),
    ] = None,
    opt: Annotated[str | None, typer.Option(metavar="LIST", help="By default a release.")] = None,
    target: Annotated[str | None, typer.Option(metavar="LIST", help="Architectures.")] = None,
    full: Annotated[bool, typer.Option("--full", help="More levels and architectures.")] = False,
    matrix: Annotated[
        bool, typer.Option("--matrix", help="The shorter operations on other CPUs, at O2 and Os.")
    ] = False,
    small: Annotated[bool, typer.Option("--small", help="Build the small profile.")] = False,
    json: Annotated[Path | None, typer.Option(metavar="FILE", help="Write the results.")] = None,
    html: Annotated[Path | None, typer.Option(metavar="FILE", help="Write a report.")] = None,
) -> None:
    """Build ctperf's C library with each compiler, and audit it without a clock.

    Exit status: 1 leak, 2 bad input, a missing tool or an error, 3 inconclusive, 0 clean.
    """
    from .. import catalogue
    from ..catalogue import gate
    from ..errors import InvalidInput
    from ._results import Outputs

    if matrix and full:
        raise InvalidInput("give --matrix or --full, not both: --full includes the matrix")
    outputs = Outputs(json=json, html=html)
    left_out = catalogue.select(without) if without else ()
    operations = [each for each in catalogue.select(only) if each not in left_out]
    lists = [text.split(",") if text else None for text in (cc, opt, target)]
    configs = (
        gate.matrix_configurations(*lists) if matrix else gate.configurations(*lists, full=full)
    )
    if matrix and not only:
        operations = gate.matrix_operations(operations)
    with outputs.progress() as progress:
        results = gate.run(
            checkout,
            configs,
            operations,
            small=small,
            effort=None if full else gate.EFFORT,
            progress=progress,
        )
    outputs.finish(gate.condense(results))
