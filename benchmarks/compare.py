"""`make bench`: build the peers, and time them beside ctperf in one run."""

import sys
from pathlib import Path
from typing import Annotated

import peers
import summary
import typer

from ctperf import Error, catalogue, output
from ctperf._table import tabulate
from ctperf.catalogue.benchmarking import ROUNDS
from ctperf.cli import EXIT_BAD_INPUT, _benchmarks, bench


def main(
    text: bench.Filter = None,
    json: bench.Json = None,
    rounds: bench.Rounds = ROUNDS,
    markdown: bench.Markdown = False,
    without: Annotated[
        list[str] | None, typer.Option(metavar="PEER", help="Leave a peer out; may be repeated.")
    ] = None,
    only: Annotated[
        list[str] | None,
        typer.Option(metavar="PEER", help="Benchmark only this peer; may be repeated."),
    ] = None,
    builds: Annotated[
        Path, typer.Option(envvar="CTPERF_PEERS", help="Where the peers are built and kept.")
    ] = peers.HERE.parent / "build" / "peers",
) -> None:
    """Time ctperf beside other libraries."""
    operations = catalogue.select(text, catalogue.BENCHMARKS)
    if unknown := {*(without or ()), *(only or ())} - set(peers.PEERS):
        raise Error(f"no peer is called {min(unknown)!r}; there are {', '.join(peers.PEERS)}")
    if json:
        output.check_writable(json)
    libraries = {}
    for name in only or peers.PEERS:
        if name not in (without or ()):
            print(f"Building {name}", file=sys.stderr)
            # A missing peer would flatter the ratios, so it is never dropped unasked.
            try:
                libraries[name] = peers.build(name, builds.absolute())
            except Error as error:
                raise Error(f"{error}. To go on without it, pass --without {name!r}") from error
    results = _benchmarks.run(
        operations, rounds=rounds, json=json, markdown=markdown, peers=libraries
    )
    backend = catalogue.default_backend()
    print(f"\nctperf on {backend}, beside the fastest peer; (V) marks variable time on secrets\n")
    print(tabulate(summary.rows(results, backend), markdown))


if __name__ == "__main__":
    try:
        typer.run(main)
    except Error as error:
        print(f"bench: {error}", file=sys.stderr)
        sys.exit(EXIT_BAD_INPUT)
