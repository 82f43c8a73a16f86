"""Running benchmarks and printing them, for `ctperf bench` and for `make bench`."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict
from pathlib import Path

from .. import catalogue, output
from .._params.backends import requested
from .._table import tabulate
from .._units import time_cell
from ..catalogue.benchmarking import BenchmarkResult, benchmark
from ..toolchain import host


def run(
    operations: Sequence[catalogue.Operation],
    *,
    rounds: int,
    json: Path | None,
    markdown: bool,
    peers: Mapping[str, Path] | None = None,
) -> list[BenchmarkResult]:
    """Print each operation's table as it is measured."""
    default = catalogue.default_backend()
    backends = [default] if requested() else None
    print(
        f"{host.cpu()}. Medians of {rounds} interleaved rounds, with the quartiles of each ratio."
    )
    results: list[BenchmarkResult] = []
    for operation in operations:
        measured = benchmark(operation, backends, peers, rounds)
        results += measured
        name = f"`{operation.name}`" if markdown else operation.name
        print(f"\n{name}: {operation.summary}\n")
        print(tabulate(_details(measured), markdown), flush=True)
    if json:
        output.write_results(json, map(asdict, results))
    return results


def _details(measured: Sequence[BenchmarkResult]) -> Iterator[tuple[str, ...]]:
    yield "Code", "Time", f"Ratio to {measured[0].against}", "Quartiles"
    for result in sorted(measured, key=lambda result: result.ratio):
        name = result.backend if result.is_peer else f"ctperf {result.backend}"
        yield name, time_cell(result.ns), *ratio_cells(result)


def ratio_cells(result: BenchmarkResult) -> tuple[str, str]:
    low, high = result.ratio_quartiles
    spread = "" if result.backend == result.against else f"{low:.2f} to {high:.2f}"
    return f"{result.ratio:.2f}", spread
