"""Compare each headline operation with a lower bound: the time of its field multiplications.

Callgrind counts the MULX instructions of a call on the adx back end. Dividing by the count in one
field multiplication gives an equivalent number of multiplications, in which a square or a lazily
reduced sum counts for less than one. That, times their measured throughput, is the "floor".
"""

import pickle
import re
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path
from random import Random
from shutil import which

from ctperf import catalogue, limbs
from ctperf._table import tabulate
from ctperf._units import time_cell
from ctperf.catalogue import Operation, native
from ctperf.catalogue.benchmarking import benchmark
from ctperf.limbs import primes
from ctperf.limbs.emit import x86
from ctperf.limbs.strategies.field import Field
from ctperf.limbs.strategies.logjump import LogjumpMontgomery

CALLS = 4
TURNS = 9  # The product and the operation are timed apart, so each counts at its least disturbed.
CURVE25519 = limbs.Folded(2**255 - 19)
P256 = limbs.Montgomery(primes.parse("P-256"))
BLS381 = LogjumpMontgomery(primes.parse("BLS12-381"))
FIELDS: dict[str, Field] = {
    "ed25519_sign": CURVE25519,
    "ed25519_verify_with_decode": CURVE25519,
    "x25519": CURVE25519,
    "p256_sign": P256,
    "p256_verify": P256,
    "bls381_g1_mul": BLS381,
    "bls381_pairing": BLS381,
}

# It imports next to nothing, since all of it runs under Valgrind.
CALLER = """\
import ctypes, pickle, sys
library, symbol, size, backend, calls = pickle.load(sys.stdin.buffer)
entry = ctypes.CDLL(library)[symbol]
for secret, public in calls:
    entry(ctypes.create_string_buffer(size), secret, public, backend)
"""


def executed(operation: Operation) -> Counter[tuple[str, int]]:
    """How often CALLS calls execute each instruction of the library, by function and address."""
    assert operation.workload
    calls = [call[:2] for call in operation.workload(operation, Random(0)).timed[:CALLS]]
    library, backend = str(native.library().resolve()), native.backend_number("adx")
    job = library, operation.symbol, operation.out_bytes, backend, (calls * CALLS)[:CALLS]
    with tempfile.NamedTemporaryFile("r") as report:
        options = ["--dump-instr=yes", "--dump-line=no", "--compress-pos=no"]
        options += ["--compress-strings=no"]
        command = ["valgrind", "-q", "--tool=callgrind", f"--callgrind-out-file={report.name}"]
        python = [sys.executable, "-S", "-c", CALLER]
        subprocess.run([*command, *options, *python], input=pickle.dumps(job), check=True)
        lines = iter(Path(report.name).read_text().splitlines())
    counts: Counter[tuple[str, int]] = Counter()
    place = {"ob": "", "fn": ""}
    for line in lines:
        key, _, value = line.partition("=")
        if key in place:
            place[key] = value
        elif key == "calls":
            next(lines)  # the callee's total
        elif line.startswith("0x") and place["ob"] == library:
            address, count = line.split()
            counts[place["fn"].partition("'")[0], int(address, 16)] += int(count)
    return counts


def timed(operation: Operation) -> tuple[float, float]:
    """Return the nanoseconds of one product in its field, and of the operation."""
    figures = limbs.costs(FIELDS[operation.name], on=["native"], of=["mul"])
    (result,) = benchmark(operation, ["adx"])
    return figures.least(kind="measured", quantity="throughput", code="assembly").value, result.ns


def row(operation: Operation, multiplications: set[int]) -> tuple[str, ...]:
    field, counts = FIELDS[operation.name], executed(operation)
    in_one = sum(line.startswith("mulx") for line in x86.function(field.program("mul"), "mul"))
    products = sum(n for (_, at), n in counts.items() if at in multiplications) / in_one / CALLS
    unit, whole = map(min, zip(*(timed(operation) for _ in range(TURNS)), strict=True))
    shares: Counter[str] = Counter()
    for (function, _), count in counts.items():
        shares[function] += count
    profile = (f"`{name}` {n / shares.total():.0%}" for name, n in shares.most_common(3))
    floor = products * unit
    times = time_cell(unit), time_cell(floor), time_cell(whole), f"{whole / floor:.2f}"
    return operation.name, f"{products:,.0f}", *times, ", ".join(profile)


def main() -> None:
    if "adx" not in native.backends() or not which("valgrind"):
        print("Floors need the adx back end and Valgrind.")
        return
    listing = subprocess.check_output(["objdump", "-d", native.library()], text=True)
    found = re.findall(r"^ *([0-9a-f]+):.*\tmulx ", listing, re.MULTILINE)
    multiplications = {int(address, 16) for address in found}
    operations = [each for each in catalogue.BENCHMARKS if each.name in FIELDS]
    heading = "Operation", "Products", "Each", "Floor", "Time", "Ratio", "Most instructions in"
    print(tabulate([heading, *(row(each, multiplications) for each in operations)], markdown=True))


if __name__ == "__main__":
    main()
