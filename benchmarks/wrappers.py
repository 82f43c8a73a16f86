"""Measure the overhead that each Python wrapper of ctperf.crypto adds to its C function.

The C functions take a hundred times as long, so they are replaced by one that does nothing. Wiping
and allocation stay, and the cost of a real cffi call is added. Each figure is the best of many.
"""

import timeit
from types import SimpleNamespace

from ctperf._core import ffi, lib
from ctperf._table import tabulate
from ctperf._units import time_cell
from ctperf.crypto import curves, ecdsa, ed25519, hashes, ristretto255, x25519
from ctperf.crypto.curves import _field, _group, _gt, _pairing, _point

CALLS, RUNS = 500, 200


def curve_calls():
    c = curves.get("BLS12-381")
    P, Q, e, k = c.G1.generator * 5, c.G2.generator, c.GT.generator, c.Fr.random()
    encoding, number = P.to_bytes(), int(k)
    return {
        "curves point + point": lambda: P + P,
        "curves point * scalar": lambda: P * k,
        "curves point * int": lambda: P * number,
        "curves to_bytes": lambda: P.to_bytes(),
        "curves from_bytes": lambda: c.G1.from_bytes(encoding),
        "curves hash": lambda: c.G1.hash(encoding, dst=b"tag"),
        "curves pairing": lambda: c.pairing(P, Q),
        "curves GT ** scalar": lambda: e**k,
    }


def ecdsa_calls():
    key, text = ecdsa.PrivateKey.from_int("P-256", 5), bytes(64)
    public, signature = key.public_key(), key.sign(text)
    ecdsa._sign, ecdsa._verify = lambda *arguments: len(signature), "1".format
    ecdsa.lib = SimpleNamespace(ctp_ecdh="".format)
    return {
        "ecdsa sign": lambda: key.sign(text, hash="sha256"),
        "ecdsa verify": lambda: public.verify(signature, text, hash="sha256"),
        "ecdsa exchange": lambda: key.exchange(public),
    }


def main():
    seed, text = bytes(range(32)), bytes(64)
    signer, agreer = ed25519.PrivateKey.from_bytes(seed), x25519.PrivateKey.from_bytes(seed)
    public, peer, signature = signer.public_key(), agreer.public_key(), signer.sign(text)
    raw_peer, running = peer.to_bytes(), hashes.new("sha512")
    scalar, point = ristretto255.Scalar.from_int(3), ristretto255.generator * 5
    batch = [public] * 64, [signature] * 64, [text] * 64
    xor, stand_in, block = lib.ctp_xor, "1".format, ffi.new("uint8_t[1]")
    calls = {
        "ed25519 from_bytes": lambda: ed25519.PrivateKey.from_bytes(seed),
        "ed25519 sign": lambda: signer.sign(text),
        "ed25519 sign, with context": lambda: signer.sign(text, context=b"context"),
        "ed25519 verify": lambda: public.verify(signature, text),
        "ed25519 verify_batch, each of 64": lambda: ed25519.verify_batch(*batch),
        "x25519.exchange": lambda: x25519.exchange(seed, raw_peer),
        "x25519 key.exchange": lambda: agreer.exchange(peer),
        "ristretto255 element + element": lambda: point + point,
        "ristretto255 element * scalar": lambda: point * scalar,
        "ristretto255 scalar * scalar": lambda: scalar * scalar,
        "ristretto255 to_bytes": lambda: point.to_bytes(),
        "hashes.new": lambda: hashes.new("sha512", text),
        "hash update": lambda: running.update(text),
        "hash digest": lambda: running.digest(),
        "cffi": lambda: xor(block, text, text, 0),
        "stand-in": lambda: stand_in(block, text, text, 0),
        **ecdsa_calls(),
        **curve_calls(),
    }
    # "".format takes any arguments at almost no cost; "1" is true, which stands for success.
    idle = SimpleNamespace(**dict.fromkeys(dir(lib), "1".format))
    idle.ctp_ed25519_batch_scratch_bytes = lib.ctp_ed25519_batch_scratch_bytes
    idle.ctp_group_decode_vartime = "".format  # a status, for which false is success
    idle.ctp_group_encode = lambda *arguments: 48
    for module in (ed25519, hashes, ristretto255, x25519, _field, _group, _gt, _pairing, _point):
        module.lib = idle
    ed25519._verify = stand_in
    best = dict.fromkeys(calls, float("inf"))
    for _ in range(RUNS):
        for name, call in calls.items():
            each = 64 if "batch" in name else 1
            count = CALLS // each
            best[name] = min(best[name], timeit.timeit(call, number=count) / (count * each))
    crossing = best.pop("cffi") - best.pop("stand-in")
    shares = {name: crossing / 64 if "batch" in name else crossing for name in best}
    rows = [(name, time_cell((best[name] + shares[name]) * 1e9)) for name in best]
    print(tabulate([("Call", "Python adds"), *rows], markdown=True))


if __name__ == "__main__":
    main()
