"""Time the proof beside taint, and see how its time and memory grow with the length of a call.

Each audit runs in a process of its own, so nothing is cached, and its time is that of the whole
command. Memory is the peak of the largest process. Needs Valgrind and libsodium.
"""

import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from ctperf import catalogue, toolchain

LOOP = """void loop(unsigned long *out, const unsigned long *secret, long turns) {
    for (unsigned long x = *secret; turns--; out[turns & 3] = x) x = (x ^ x >> 29) * 0x9e3779b9;
}"""


def audit(target: str, args: str, method: str) -> tuple[float, float, int]:
    """Return the seconds, the peak in MB, and the instructions of one call."""
    with tempfile.TemporaryDirectory() as folder:
        report, started = Path(folder, "report.json"), time.monotonic()
        options = ["--args", args, "--method", method, "--seed", "1", "--json", str(report)]
        command = [sys.executable, "-m", "ctperf", "audit", target, *options]
        process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        _, status, usage = os.wait4(process.pid, 0)
        if status:
            raise SystemExit(f"{target} is not clean by {method}")
        (result,) = json.loads(report.read_text())["results"]
    return time.monotonic() - started, usage.ru_maxrss / 1024, result["instructions"]


def own(name: str) -> tuple[str, str]:
    (operation,) = (each for each in catalogue.OPERATIONS if each.name == name)
    backend = catalogue.backends()[catalogue.default_backend()]
    return f"{catalogue.library()}:{operation.symbol}", operation.args(backend)


def main() -> None:
    sodium = "libsodium.so.23:crypto_"
    subjects = {
        "Ed25519 signing, ctperf": own("ed25519_sign"),
        "Ed25519 signing, libsodium": (
            f"{sodium}sign_ed25519_detached",
            "out:64,null,public:32,int:32,secret:64",
        ),
        "X25519, ctperf": own("x25519"),
        "X25519, libsodium": (f"{sodium}scalarmult_curve25519", "out:32,secret:32,public:32"),
        "RSA-2048 private operation, ctperf": own("rsa2048_private"),
    }
    print("| Operation | Instructions | Proof | Taint | Ratio | Proof's memory |")
    print("|---|--:|--:|--:|--:|--:|")
    for name, subject in subjects.items():
        (proof, memory, count), (taint, _, _) = audit(*subject, "proof"), audit(*subject, "taint")
        cells = f"{count:,} | {proof:.1f} s | {taint:.1f} s | {proof / taint:.2f} | {memory:.0f} MB"
        print(f"| {name} | {cells} |", flush=True)

    library = toolchain.build(toolchain.write_sources({"loop.c": LOOP}) / "loop.c")
    print("\n| Instructions | Proof | Memory |\n|--:|--:|--:|")
    for turns in (10**6, 10**7):
        seconds, memory, count = audit(f"{library}:loop", f"out:32,secret:8,int:{turns}", "proof")
        print(f"| {count:,} | {seconds:.1f} s | {memory:.0f} MB |", flush=True)


if __name__ == "__main__":
    main()
