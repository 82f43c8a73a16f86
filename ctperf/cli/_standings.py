"""Running benchmarks and printing them, for `ctperf bench` and for `make bench`."""

import os
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict
from pathlib import Path

from .. import catalogue, output
from .._table import tabulate
from .._units import time_cell
from ..catalogue.race import Standing, race
from ..toolchain import host


def run(
    operations: Sequence[catalogue.Operation],
    *,
    rounds: int,
    json: Path | None,
    markdown: bool,
    peers: Mapping[str, Path] | None = None,
) -> list[Standing]:
    """Print each operation's table as it is measured."""
    default = catalogue.default_backend()
    backends = [default] if os.environ.get("CTPERF_BACKEND") else None
    print(
        f"{host.cpu()}. Medians of {rounds} interleaved rounds, with the quartiles of each ratio."
    )
    results: list[Standing] = []
    for operation in operations:
        standings = race(operation, backends, peers, rounds)
        results += standings
        name = f"`{operation.name}`" if markdown else operation.name
        print(f"\n{name}: {operation.summary}\n")
        print(tabulate(_details(standings), markdown), flush=True)
    if json:
        output.write_results(json, map(asdict, results))
    return results


def _details(standings: Sequence[Standing]) -> Iterator[tuple[str, ...]]:
    yield "Code", "Time", f"Ratio to {standings[0].against}", "Quartiles"
    for standing in sorted(standings, key=lambda standing: standing.ratio):
        name = standing.backend if standing.is_peer else f"ctperf {standing.backend}"
        yield name, time_cell(standing.ns), *ratio_cells(standing)


def ratio_cells(standing: Standing) -> tuple[str, str]:
    low, high = standing.ratio_quartiles
    spread = "" if standing.backend == standing.against else f"{low:.2f} to {high:.2f}"
    return f"{standing.ratio:.2f}", spread
