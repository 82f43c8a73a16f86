"""Which mutants the committed worst-case vectors kill, beside random inputs. Prints Markdown."""

import argparse
from collections import Counter
from pathlib import Path

from ctperf._table import tabulate
from ctperf.codegen.witnesses import committed
from ctperf.limbs.witness import sampling

WITNESSES = Path(__file__).parents[1] / "reference" / "witnesses"
CARRY_COLUMNS = ("programs", "vectors", "witnessed", "impossible", "open")


def tally(name: str, trials: int) -> Counter[str]:
    witnesses = committed.read(WITNESSES / f"{name}.json")
    counts = Counter({"vectors": sum(map(len, witnesses.values()))})
    for coverage in committed.subjects()[name].assess(witnesses):
        counts.update(coverage.counts(), programs=1, mutants=len(coverage.verdicts))
        counts.update(verdict.outcome for verdict in coverage.verdicts)
        faulty = [v.mutant for v in coverage.verdicts if v.outcome != "equivalent"]
        kills = sampling.first_kills(coverage.program, faulty, trials=trials)
        counts.update(faulty=len(faulty), random=sum(kill is not None for kill in kills))
    return counts


def row(name: str, counts: Counter[str]) -> list[str]:
    cells = [f"{counts[key]:,}" for key in (*CARRY_COLUMNS, "mutants", "equivalent")]
    rates = [f"{counts[k]:,} ({counts[k] / counts['faulty']:.0%})" for k in ("killed", "random")]
    return [name, *cells, *rates]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("filter", nargs="?", default="", help="part of a layout's name")
    parser.add_argument("--trials", type=int, default=10**6, help="random inputs for each mutant")
    options = parser.parse_args()
    names = [name for name in committed.subjects() if options.filter in name]
    if not names:
        parser.error(f"no layout matches; there are {', '.join(committed.subjects())}")
    if options.trials < 1:
        parser.error("--trials must be positive")

    headings = ["Layout", "Programs", "Vectors", "Carries witnessed", "Impossible", "Open"]
    headings += ["Mutants", "Equivalent", "Killed by the vectors"]
    headings.append(f"By {options.trials:,} random inputs")
    counts = {f"`{name}`": tally(name, options.trials) for name in names}
    counts["All"] = sum(counts.values(), Counter())
    print(tabulate([headings, *map(row, counts, counts.values())], markdown=True))


if __name__ == "__main__":
    main()
