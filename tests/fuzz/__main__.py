"""Fuzz decoders: those in C with libFuzzer and the sanitizers, those in Python with Atheris.

Corpora and failing inputs are kept in build/fuzz/, so a later run goes on where this one stops.
"""

import gc
import os
import subprocess
import sys
from argparse import ArgumentParser
from hashlib import sha1
from itertools import count, takewhile
from types import FunctionType

from support import ROOT

FOLDER = ROOT / "build" / "fuzz"
IN_C = ("points", "signatures")
IN_PYTHON = ("keys", "primes", "args", "timings", "suppressions", "orders")
COVERED = ("ctperf", "asn1crypto", "tomllib")
SANITIZERS = ["-fsanitize=fuzzer-no-link,address,undefined", "-fno-sanitize-recover=all"]


def options(name, seeds, seconds):
    corpus = FOLDER / name
    corpus.mkdir(parents=True, exist_ok=True)
    for seed in seeds:
        (corpus / sha1(seed).hexdigest()).write_bytes(seed)
    limits = [f"-max_total_time={seconds}", "-timeout=20", "-max_len=4096", "-print_final_stats=1"]
    return [str(corpus), f"-artifact_prefix={corpus}-", *limits]


def point_seeds():
    from ctperf._core import ffi, lib
    from ctperf.crypto import curves, ristretto255

    for index, native in enumerate(takewhile(bool, map(lib.ctp_curve_at, count()))):
        curve = curves.get(ffi.string(native.name).decode())
        for kind, group in enumerate([curve.G1, curve.G2] if native.g2 else [curve]):
            for point in (group.generator, group.identity):
                for encoding in (point.to_bytes(), point.to_bytes(compressed=False)):
                    yield from (bytes([4 * index + each]) + encoding for each in (kind, 2))
    yield b"\x03" + ristretto255.generator.to_bytes()


def signature_seeds():
    from ctperf.crypto import ecdsa, ed25519

    for index, (curve, size) in enumerate({"P-192": 24, "P-224": 28, "P-521": 66}.items()):
        der = ecdsa.PrivateKey.from_int(curve, 5).sign(b"", hash="sha256")
        yield from (bytes([0, size - 1]) + der, bytes([1, index]) + der)
    yield b"\x02\x00" + ed25519.PrivateKey.from_bytes(bytes(32)).sign(b"")
    yield b"\x03\x01" + bytes(255) + b"\xbc"


def fuzz_c(name, seconds):
    from ctperf import catalogue, toolchain
    from ctperf.toolchain.projects import build_project

    # Assembly leaves the sanitizers just the C that decodes, and makes the square roots quick.
    backend = "adx" if "adx" in catalogue.backends() else "best"
    build_project(
        ROOT,
        FOLDER / "build",
        f"fuzz_{name}",
        compiler=toolchain.find_compiler("clang"),
        flags=["-O1", "-g1", *SANITIZERS],
        options={"CTPERF_BACKENDS": backend, "CTPERF_GENERATED": str(FOLDER.parent / "generated")},
    )
    seeds = point_seeds() if name == "points" else signature_seeds()
    program = FOLDER / "build" / "tests/fuzz/harnesses" / f"fuzz_{name}"
    os.execv(program, [program, *options(name, seeds, seconds)])


def fuzz_python(name, seconds):
    import atheris

    from fuzz.decoders import DECODERS

    decoder = DECODERS[name]
    seeds = decoder.seeds()
    for seed in seeds:
        decoder(seed)  # Some modules are imported only on use.
    # Atheris's import hook misses whatever an editable install loads, and would fuzz it blindly.
    for each in gc.get_objects():
        if type(each) is FunctionType and str(each.__module__).partition(".")[0] in COVERED:
            atheris.instrument_func(each)
    atheris.Setup([name, *options(name, seeds, seconds)], decoder)
    atheris.Fuzz()


def main():
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help=", ".join(IN_C + IN_PYTHON))
    parser.add_argument("--seconds", type=int, default=600, help="for each")
    given = parser.parse_args()
    if unknown := set(given.names) - {*IN_C, *IN_PYTHON}:
        parser.error(f"no decoder is called {min(unknown)!r}")
    if len(given.names) == 1:
        (fuzz_c if given.names[0] in IN_C else fuzz_python)(given.names[0], given.seconds)
    # A fuzzer ends its process, so each has its own.
    command = [sys.executable, "-m", "fuzz", f"--seconds={given.seconds}"]
    failed = [name for name in given.names or IN_C + IN_PYTHON if subprocess.call([*command, name])]
    sys.exit(f"Faults in: {', '.join(failed)}" if failed else 0)


if __name__ == "__main__":
    main()
