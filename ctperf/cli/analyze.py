"""`ctperf analyze`."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Option


def command(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="A CSV or .npy file of timings.")],
    unit: Annotated[
        str | None, Option(help="ps, ns, us, ms, s or cycles. [default: from the header]")
    ] = None,
    clock: Annotated[
        str | None, Option(metavar="HZ", help="Turns cycles into time, as in 168MHz.")
    ] = None,
    baseline: Annotated[
        str | None, Option(metavar="CLASS", help="The class that the others are compared with.")
    ] = None,
    class_column: Annotated[
        str | None,
        Option(
            metavar="COLUMN",
            help="The column of classes, by name or number from 1; none if each class has its own.",
        ),
    ] = None,
    time_column: Annotated[
        list[str] | None, Option(metavar="COLUMN", help="A column of times. Repeat it for several.")
    ] = None,
    group_by: Annotated[
        list[str] | None,
        Option(metavar="COLUMN", help="Give each of its values its own result; none pools them."),
    ] = None,
    decimal: Annotated[
        str | None, Option(metavar=".|,", help="The decimal mark, where 1,234 is ambiguous.")
    ] = None,
    paired: Annotated[
        bool | None,
        Option(
            "--paired/--unpaired",
            help="With a column for each class: was each row measured together?",
            show_default=False,
        ),
    ] = None,
    comments: Annotated[
        bool | None,
        Option(
            "--comments/--no-comments",
            help="Are rows that start with # comments, although they look like data?",
            show_default=False,
        ),
    ] = None,
    alpha: Annotated[float, Option(help="The chance of a false leak in the whole file.")] = 1e-6,
    tolerance_ns: Annotated[
        float | None, Option(metavar="NS", help="A difference that is too small to matter.")
    ] = None,
    json: Annotated[Path | None, Option(metavar="FILE", help="Write the results as JSON.")] = None,
    html: Annotated[Path | None, Option(metavar="FILE", help="Write a report with plots.")] = None,
) -> None:
    """Judge timings taken elsewhere: a class and a time in each row, or a column for each class.

    The exit status is 1 for a leak, 2 for bad input, 3 if inconclusive and 0 if clean.
    """
    from ..leaks.recorded import analyze
    from ._results import Outputs

    outputs = Outputs(json=json, html=html, inputs={file: "the timings"})
    results = analyze(
        file,
        unit=unit,
        clock=clock,
        baseline=baseline,
        class_column=class_column,
        time_column=time_column,
        group_by=group_by or None,
        decimal=decimal,
        paired=paired,
        comments=comments,
        alpha=alpha,
        tolerance_ns=tolerance_ns,
    )
    outputs.finish(results)
