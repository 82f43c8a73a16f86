"""Time calls from Python: against other packages, and on two threads against one."""

import os
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from random import Random
from statistics import median, quantiles

import nacl.bindings
import nacl.signing
import py_arkworks_bls12381 as arkworks
from cryptography.hazmat.primitives import hashes
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey
from cryptography.hazmat.primitives.asymmetric.x25519 import X25519PrivateKey

from ctperf._rounds import shuffled_rounds
from ctperf._table import tabulate
from ctperf._units import time_cell
from ctperf.catalogue.benchmarking import ROUNDS, WrongResult, summarise
from ctperf.cli._benchmarks import ratio_cells
from ctperf.crypto import curves, ecdsa, ed25519, pbrsa, x25519

Calls = dict[str, Callable[[], object]]

SEED, TEXT = bytes(range(32)), bytes(range(64))
NUMBER = int.from_bytes(SEED)
TURN_SECONDS, THREAD_SECONDS = 0.005, 0.1


def agree(operation: str, *results: object) -> None:
    if any(result != results[0] for result in results):
        raise WrongResult(f"the packages disagree on {operation}")


def curve25519() -> Iterator[tuple[str, Calls]]:
    ours, sodium = ed25519.PrivateKey.from_bytes(SEED), nacl.signing.SigningKey(SEED)
    openssl = Ed25519PrivateKey.from_private_bytes(SEED)
    signature, keys = ours.sign(TEXT), (ours.public_key(), sodium.verify_key, openssl.public_key())
    agree("Ed25519", signature, sodium.sign(TEXT).signature, openssl.sign(TEXT))
    signers = {"ctperf": ours, "PyNaCl": sodium, "cryptography": openssl}
    yield "Ed25519 sign", {name: lambda key=key: key.sign(TEXT) for name, key in signers.items()}
    calls: Calls = {
        "ctperf": lambda: keys[0].verify(signature, TEXT),
        "PyNaCl": lambda: keys[1].verify(TEXT, signature),
        "cryptography": lambda: keys[2].verify(signature, TEXT),
    }
    yield "Ed25519 verify", calls

    private = X25519PrivateKey.from_private_bytes(SEED)
    public = private.public_key()
    raw = public.public_bytes_raw()
    calls = {
        "ctperf": lambda: x25519.exchange(SEED, raw),
        "PyNaCl": lambda: nacl.bindings.crypto_scalarmult(SEED, raw),
        "cryptography": lambda: private.exchange(public),
    }
    agree("X25519", *(call() for call in calls.values()))
    yield "X25519", calls


def p256() -> Iterator[tuple[str, Calls]]:
    ours = ecdsa.PrivateKey.from_int("P-256", NUMBER)
    theirs = ec.derive_private_key(NUMBER, ec.SECP256R1())
    scheme = ec.ECDSA(hashes.SHA256(), deterministic_signing=True)
    calls: Calls = {
        "ctperf": lambda: ours.sign(TEXT, hash="sha256"),
        "cryptography": lambda: theirs.sign(TEXT, scheme),
    }
    agree("ECDSA", *(call() for call in calls.values()))
    yield "P-256 sign", calls
    signature, keys = ours.sign(TEXT, hash="sha256"), (ours.public_key(), theirs.public_key())
    calls = {
        "ctperf": lambda: keys[0].verify(signature, TEXT, hash="sha256"),
        "cryptography": lambda: keys[1].verify(signature, TEXT, scheme),
    }
    yield "P-256 verify", calls


def bls381() -> Iterator[tuple[str, Calls]]:
    curve, scalar = curves.get("BLS12-381"), arkworks.Scalar(NUMBER)
    P, Q, k = curve.G1.generator * NUMBER, curve.G2.generator * NUMBER, curve.Fr(NUMBER)
    p, q = arkworks.G1Point() * scalar, arkworks.G2Point() * scalar
    agree("G1", (P * k).to_bytes(), bytes((p * scalar).to_compressed_bytes()))
    agree("G2", Q.to_bytes(), bytes(q.to_compressed_bytes()))
    agree("bilinearity", curve.pairing(P, Q), curve.pairing(P * k, curve.G2.generator))
    yield "BLS12-381 G1 multiple", {"ctperf": lambda: P * k, "py_arkworks": lambda: p * scalar}
    calls: Calls = {
        "ctperf": lambda: curve.pairing(P, Q),
        "py_arkworks": lambda: arkworks.GT.pairing(p, q),
    }
    yield "BLS12-381 pairing", calls


def seconds(call: Callable[[], object], count: int) -> float:
    start = time.perf_counter()
    for _ in range(count):
        call()
    return time.perf_counter() - start


def nanoseconds(calls: Calls) -> dict[str, list[float]]:
    """Return the time of each package's call, in each round."""
    count = 1 + int(TURN_SECONDS * 10 / seconds(calls["ctperf"], 10))
    return shuffled_rounds(
        calls, lambda n: seconds(calls[n], count) / count * 1e9, ROUNDS, Random(0)
    )


def beside_packages() -> Iterator[tuple[str, ...]]:
    yield "From Python", "ctperf", "Others", "Ratio to the fastest", "Quartiles"
    for name, calls in (*curve25519(), *p256(), *bls381()):
        ours, *others = summarise(name, nanoseconds(calls), list(calls)[1:])
        theirs = ", ".join(f"{each.backend} {time_cell(each.ns)}" for each in others)
        yield name, time_cell(ours.ns), theirs, *ratio_cells(ours)


def long_calls() -> Calls:
    issuer, curve = pbrsa.PrivateKey.generate(2048), curves.get("BLS12-381")
    blinded, _ = issuer.public_key().blind(TEXT, info=b"tier=gold")
    signer = issuer.derive(info=b"tier=gold")
    signers = [ed25519.PrivateKey.generate() for _ in range(64)]
    batch = [key.public_key() for key in signers], [key.sign(TEXT) for key in signers], [TEXT] * 64
    P, Q = curve.G1.generator * NUMBER, curve.G2.generator * NUMBER
    return {
        "partially blind signing, with one key": lambda: signer.blind_sign(blinded),
        "BLS12-381 pairing": lambda: curve.pairing(P, Q),
        "Ed25519 batch of 64": lambda: ed25519.verify_batch(*batch),
    }


def on_two_threads() -> Iterator[tuple[str, ...]]:
    yield "Call", "Work of two threads over one's", "Quartiles"
    with ThreadPoolExecutor(2) as pool:

        def elapsed(call: Callable[[], object], count: int, threads: int) -> float:
            start = time.perf_counter()
            list(pool.map(seconds, [call] * threads, [count] * threads))
            return time.perf_counter() - start

        for name, call in long_calls().items():
            count = 1 + int(THREAD_SECONDS * 5 / seconds(call, 5))
            gains = [2 * elapsed(call, count, 1) / elapsed(call, count, 2) for _ in range(ROUNDS)]
            low, _, high = quantiles(gains, n=4, method="inclusive")
            yield name, f"{median(gains):.2f}", f"{low:.2f} to {high:.2f}"


if __name__ == "__main__":
    print(tabulate(beside_packages(), markdown=True), end="\n\n", flush=True)
    if len(os.sched_getaffinity(0)) > 1:
        print(tabulate(on_two_threads(), markdown=True))
