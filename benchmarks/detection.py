"""How soon the timing audit catches planted leaks, and how often it raises a false alarm.

Run it on an idle machine: python benchmarks/detection.py [--repeats 5] [--null-runs 200]
"""

import argparse
import statistics
import sys
from collections import Counter
from pathlib import Path

import ctperf
from ctperf import leaks, toolchain
from ctperf._table import tabulate
from ctperf.toolchain import host

SECONDS = 5
LEAKS = {
    "early_exit": "early exit in a 16-byte comparison",
    "two_cycles": "2 extra cycles in 500",
    "unequal_spread": "equal means, unequal spread",
    "rare_delay": "a long delay in 1 call of 1,000",
}


def audits(symbol: str, count: int) -> list[leaks.Result]:
    library = toolchain.build([Path(__file__).with_suffix(".c")])
    target = leaks.native(library, symbol, "secret:16")
    return [ctperf.audit(target, method="timing", seconds=SECONDS) for _ in range(count)]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--repeats", type=int, default=5)
    parser.add_argument("--null-runs", type=int, default=200)
    options = parser.parse_args()

    print(f"{host.cpu()}; at most {SECONDS} s a run; medians of the runs caught\n")
    rows = [("Leak", "Caught", "Measurements to detect", "Seconds, with sizing", "Effect (ns)")]
    missed = 0
    for symbol, title in LEAKS.items():
        caught = [r.to_json() for r in audits(symbol, options.repeats) if r.verdict == "leak"]
        missed += options.repeats - len(caught)
        formats = {"detected_after": ",.0f", "seconds": ".2f", "effect_ns": ".2f"}
        cells = (
            format(statistics.median(run[key] for run in caught), spec) if caught else ""
            for key, spec in formats.items()
        )
        rows.append((title, f"{len(caught)}/{options.repeats}", *cells))
    print(tabulate(rows, markdown=True), flush=True)

    verdicts = Counter(result.verdict for result in audits("identical", options.null_runs))
    print(
        f"\nOf {options.null_runs} runs on constant-time code, {verdicts['leak']} gave leak, "
        f"{verdicts['clean']} clean and {verdicts['inconclusive']} inconclusive."
    )
    return int(bool(missed or verdicts["leak"]))


if __name__ == "__main__":
    sys.exit(main())
