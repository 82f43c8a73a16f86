"""Measure how time and memory grow with a tenfold input, and how soon a huge one is refused.

Each call runs in its own child process, so that its peak memory is measured separately.
"""

import os
import re
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from multiprocessing import get_context
from pathlib import Path
from random import Random

from ctperf import InvalidInput, leaks, limbs
from ctperf._table import tabulate
from ctperf._units import time_cell
from ctperf.crypto import bls, ciphers, curves, ed25519, hashes, rsa
from ctperf.leaks import suppressions

KEY = ed25519.PrivateKey.from_bytes(bytes(32))


def batch(count):
    columns = [KEY.public_key()], [KEY.sign(b"")], [b""]
    return partial(ed25519.verify_batch, *(column * count for column in columns))


def aggregate(count):
    key, messages = bls.PrivateKey.from_seed(bytes(32)), [i.to_bytes(4) for i in range(count)]
    signature = bls.aggregate(map(key.sign, messages))
    return partial(bls.verify_aggregate, [key.public_key()] * count, signature, messages)


def multiples(count):
    group, rng = curves.get("BLS12-381").G1, Random(0)
    points = [group.generator * rng.getrandbits(64) for _ in range(1000)] * (count // 1000)
    return partial(group.msm_vartime, points, [rng.getrandbits(255) for _ in points])


def padded_pem(lines):
    return partial(KEY.from_pem, b"a line of text before the key\n" * lines + KEY.to_pem())


def written(lines):
    with Path("input").open("w") as file:
        file.writelines(lines)
    return "input"


def timings(count):
    rng = Random(0)
    rows = (f"{rng.choice(('fixed', 'random'))},{rng.gauss(900, 9):.1f}\n" for _ in range(count))
    return partial(leaks.analyze, written(rows))


def suppression_file(count):
    entries = (f'[[suppress]]\nfunction = "f{i}"\nreason = "public"\n' for i in range(count))
    return partial(suppressions.load, written(entries))


def target(args):
    Path("f.c").write_text("void f(void) {}")
    return partial(leaks.native, "f.c", "f", args=args)


GROWING = {
    "bytes to sign": (10**7, lambda size: partial(KEY.sign, os.urandom(size))),
    "bytes to encrypt": (10**7, lambda n: partial(ciphers.salsa20, bytes(32), bytes(8), b"a" * n)),
    "bytes from SHAKE": (10**7, lambda size: partial(hashes.shake_128().digest, size)),
    "Ed25519 signatures in a batch": (10**4, batch),
    "BLS messages in an aggregate": (200, aggregate),
    "points to sum": (10**4, multiples),
    "lines before a PEM block": (3000, padded_pem),
    "timings in a file": (10**6, timings),
    "suppressions in a file": (1000, suppression_file),
}
REFUSED = {
    "a prime, as 9^9^9": lambda: partial(limbs.explore, "9^9^9"),
    "a prime, in 10 MB of text": lambda: partial(limbs.explore, "1+" * 5_000_000 + "1"),
    "a prime of 10^7 bits": lambda: partial(limbs.explore, 2**10**7 - 1),
    "--args, with a million": lambda: target(",".join(["secret:1"] * 10**6)),
    "--args, with a terabyte": lambda: target(f"secret:{10**12}"),
    "10 MB of PEM": lambda: padded_pem(333_333),
    "10 MB of DER": lambda: partial(KEY.from_der, b"\x30" * 10**7),
    "a modulus of 10^7 bits": lambda: partial(rsa.PublicKey.from_numbers, 2**10**7 - 1, 3),
    "a terabyte from SHAKE": lambda: partial(hashes.shake_128().digest, 10**12),
}


def cost(name, *size):
    """Return a call's CPU time in nanoseconds, and the bytes by which it raised peak memory."""
    call = GROWING[name][1](*size) if size else REFUSED[name]()
    Path("/proc/self/clear_refs").write_text("5")  # forgets the peak so far
    before, start = peak(), time.process_time_ns()
    try:
        call()
    except InvalidInput:
        if size:
            raise
    else:
        if not size:
            raise AssertionError(f"{name} was not refused")
    return time.process_time_ns() - start, peak() - before


def peak():
    return 1024 * int(re.findall(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[0])


def in_child(*job):
    with ProcessPoolExecutor(1, get_context("fork")) as child:
        return child.submit(cost, *job).result()


def main():
    rows = [("Input", "Size", "Time", "At ten times", "Memory", "At ten times")]
    for name, (size, _) in GROWING.items():
        times, peaks = zip(in_child(name, size), in_child(name, 10 * size), strict=True)
        rows.append(
            (name, f"{size:,}", *map(time_cell, times), *(f"{n / 1e6:.0f} MB" for n in peaks))
        )
    print(tabulate(rows, markdown=True), end="\n\n")
    refusals = [(name, time_cell(in_child(name)[0])) for name in REFUSED]
    print(tabulate([("Input", "Refused in"), *refusals], markdown=True))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        main()
