"""`ctperf bench`."""

from pathlib import Path
from typing import Annotated

import typer
from typer.models import OptionInfo

from ..catalogue.benchmarking import FEWEST_ROUNDS, ROUNDS

Filter = Annotated[
    str | None, typer.Argument(metavar="[FILTER]", help="Only operations whose name contains it.")
]
Json = Annotated[Path | None, typer.Option(metavar="FILE", help="Also write the results as JSON.")]
Rounds = Annotated[
    int, typer.Option(min=FEWEST_ROUNDS, help="How many turns each implementation gets.")
]
Markdown = Annotated[bool, typer.Option("--markdown", help="Print the tables as Markdown.")]
Size = Annotated[
    bool, typer.Option("--size", help="Bytes of code, tables and stack; by default on armv7.")
]


def _list(text: str) -> OptionInfo:
    option: OptionInfo = typer.Option(metavar="LIST", help=text)
    return option


def command(
    text: Filter = None,
    json: Json = None,
    rounds: Rounds = ROUNDS,
    markdown: Markdown = False,
    size: Size = False,
    target: Annotated[str | None, _list("Count instructions on these architectures.")] = None,
    profile: Annotated[str | None, _list("Table profiles: fast, small.")] = None,
    cc: Annotated[str | None, _list("Compilers for the targets.")] = None,
    opt: Annotated[str | None, _list("Levels for the targets; by default O2.")] = None,
    checkout: Annotated[Path, typer.Option(metavar="DIR", help="ctperf's sources.")] = Path(),
) -> None:
    """Time the library's operations on each back end, or on the one in CTPERF_BACKEND.

    With --size or --target, build the library from its sources and count under emulation instead.
    """
    from .. import catalogue, output
    from ..errors import InvalidInput

    emulated = size or target is not None
    if not emulated and (profile, cc, opt) != (None, None, None):
        raise InvalidInput("--profile, --cc and --opt need --size or --target")
    among = catalogue.BENCHMARKS
    if emulated:  # Some benchmarks take an hour to emulate, so they must be named.
        among = catalogue.OPERATIONS if text else tuple(each for each in among if each.headline)
    operations = catalogue.select(text, among)
    if json:
        output.check_writable(json)
    if emulated:
        from ..toolchain.configurations import configurations
        from . import _footprints

        profiles, compilers, levels, targets = (
            None if names is None else names.split(",") for names in (profile, cc, opt, target)
        )
        configs = configurations(compilers, levels, targets or ["armv7"])
        builds = _footprints.builds(checkout, configs, profiles, operations, size=size)
        _footprints.run(builds, operations, json=json, markdown=markdown)
    else:
        from . import _benchmarks

        _benchmarks.run(operations, rounds=rounds, json=json, markdown=markdown)
