"""Print the manual's tables of which method catches which leak: `make corpus-table`."""

import ctperf
from ctperf import toolchain
from ctperf.leaks.targets.source import build
from ctperf.toolchain.configurations import Configuration

from . import ARGS, COMPILER_MADE, KNOWN, MADE_BY, WRITTEN

METHODS = ("proof", "timing", "taint", "trace")
SECONDS = 2  # for timing


def caught(case, method):
    """Timing needs a telling fixed class, so it gets two: zeros, and the public argument."""
    timed = method == "timing"
    for args in (ARGS, ARGS.replace("secret:32", f"secret:32={KNOWN.hex()}"))[: 1 + timed]:
        built = build(case.target(args=args), Configuration("gcc", "O2", toolchain.host.arch()))
        result = ctperf.audit(built, method=method, seed=1, seconds=SECONDS if timed else None)
        if result.verdict == "leak":
            return "yes"
    return ""


def row(*cells):
    print("|", " | ".join(cells), "|", flush=True)


def header(*titles):
    row(*titles)
    row(*("---" for _ in titles))


header("Leak", "Kind", *map(str.capitalize, METHODS))
for case in WRITTEN:
    row(case.description, case.kind, *(caught(case, method) for method in METHODS))

print()
header("Source", "Becomes a", "With")
for name, case in COMPILER_MADE.items():
    results = [
        ctperf.audit(case.target(), method="trace", cc=cc, opt=opt, arch=arch)
        for cc, opt, arch in MADE_BY[name]
    ]
    leaking = (f"{r.extra['compiler']} -{r.opt} {r.arch}" for r in results if r.verdict == "leak")
    row(case.description, case.kind, "; ".join(leaking))
