"""Feed every vector to the runner on each of its back ends, and see that wrong ones fail.

PYTHONPATH=tests python tests/csrc/runner/feed.py [EMULATOR...] RUNNER

Each *_cases.py yields rows of (operation, input..., expected): from `cases(name, group, case,
suite)` for the suites whose names match its SUITES, and from `standalone(backend)`.
"""

import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from fnmatch import fnmatch
from importlib import import_module
from pathlib import Path

from ctperf._params.backends import one_per_implementation
from support import suites

SUBJECTS = [import_module(path.stem) for path in sorted(Path(__file__).parent.glob("*_cases.py"))]


def _subject_of(name):
    for subject in SUBJECTS:
        if any(fnmatch(name, pattern) for pattern in getattr(subject, "SUITES", ())):
            return subject
    sys.exit(f"the runner has no cases for the suite {name}")


def cases(sources, backend):
    for subject in SUBJECTS:
        if hasattr(subject, "standalone"):
            yield from subject.standalone(backend.removesuffix("-ifma"))
    for source in sources:
        for name, suite in suites.load(source).items():
            if not name.startswith(("f25519_", "worst_")):
                subject = _subject_of(name)
                for group, rows in suite.items():
                    for case in rows:
                        yield from subject.cases(name, group, case, suite)


def _for_built_curves(rows, curves):
    """A row whose first input is text names a curve."""
    for operation, first, *rest in rows:
        if not isinstance(first, str):
            yield operation, first, *rest
        elif first in curves:
            yield operation, first.encode(), *rest


def _sample(rows, most):
    """At most so many cases of each operation on each curve, evenly spread."""
    groups = {}
    for row in rows:
        groups.setdefault(row[:2] if isinstance(row[1], str) else row[0], []).append(row)
    return [row for group in groups.values() for row in group[:: -(-len(group) // most)]]


def _expect(runner, rows, *, failures):
    text = "".join(f"{op} {' '.join(f.hex() or '-' for f in fields)}\n" for op, *fields in rows)
    done = subprocess.run(runner, input=text, capture_output=True, text=True)
    complete = done.stdout.endswith(f"{len(rows)} cases, {failures} failed\n")
    if done.returncode != bool(failures) or done.stderr or not complete:
        verdict = f"{runner[-1]}: expected {failures} of {len(rows)} cases to fail"
        sys.exit(f"{done.stdout}{done.stderr}{verdict}; exit status {done.returncode}")


def main(runner, *, label="", most=None):
    sources = ["ours", "pyca"]
    if os.environ.get("CTPERF_CONFORMANCE"):
        sources.append("rfc")
    else:
        print("CTPERF_CONFORMANCE is not set: the vectors of the RFCs are left out")
    backends = subprocess.run(runner, stdout=subprocess.PIPE, text=True, check=True).stdout.split()
    if not backends:
        sys.exit("the runner lists no back end")
    curves = subprocess.check_output([*runner, "curves"], text=True).split()
    # The curves' cases run once on each implementation, which several back ends may share.
    distinct = one_per_implementation(name for name in backends if name != "adx-ifma")
    if "adx" in backends and "adx-ifma" not in backends:
        print(f"{label}adx-ifma: skipped, as this CPU lacks AVX-512 IFMA")

    def check(backend, rows):
        rows = _sample(rows, most) if most else rows
        rows = list(_for_built_curves(rows, curves if backend in distinct else []))
        _expect([*runner, backend], rows, failures=0)
        one_of_each = {row[0]: row for row in reversed(rows)}.values()
        wrong = [(*row[:-1], row[-1][:-1] + bytes([row[-1][-1] ^ 1])) for row in one_of_each]
        _expect([*runner, backend], wrong, failures=len(wrong))
        verdict = f"{len(rows)} cases pass, and {len(wrong)} made wrong on purpose fail"
        print(f"{label}{backend}: {verdict}", flush=True)

    with ThreadPoolExecutor(os.cpu_count()) as pool:
        list(pool.map(check, backends, (list(cases(sources, name)) for name in backends)))


if __name__ == "__main__":
    main(sys.argv[1:] or sys.exit(__doc__))
