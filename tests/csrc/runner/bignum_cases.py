"""Cases for bignum.c, at sizes on and beside the edges of blocks, by Python's integers."""

from functools import cache
from math import gcd, lcm
from random import Random

from support.suites import cases

E = 65537
# Values of ctp_rsa_status.
SMALL_FACTOR, POWER, PRIME = b"\x14", b"\x15", b"\x16"


def _bytes(x, length=None):
    return x.to_bytes(length or (x.bit_length() + 7) // 8)


def standalone(backend):
    return _cases()


@cache
def _cases():
    rng, rows = Random(0), []
    for bits in (2, 64, 511, 512, 513, 1024, 1537, 2048, 3073, 4096):
        m, length = rng.getrandbits(bits) | 1 << bits - 1 | 1, (bits + 7) // 8
        a, b = rng.getrandbits(8 * length), rng.getrandbits(8 * length)
        results = a * b % m, pow(a, b, m), pow(a, -1, m) if gcd(a, m) == 1 else 0
        expected = b"".join(_bytes(x, 512) for x in results)
        rows.append(("bignum_arithmetic", *(_bytes(x, length) for x in (m, a, b)), expected))
    keys = [(int.from_bytes(k.p), int.from_bytes(k.q)) for k in cases("ours", "rsa", "keys")[:4]]
    for p, q in keys:
        n, d = p * q, pow(E, -1, lcm(p - 1, q - 1))
        message = rng.randrange(n)
        inputs = _bytes(p), _bytes(q), _bytes(E), _bytes(message, len(_bytes(n)))
        rows.append(("rsa_issue", *inputs, _bytes(pow(message, d, n), 512)))
    p, q = sorted(keys[1], reverse=True)
    for n, status in ((131071 * p * q, SMALL_FACTOR), (p**3, POWER), (2**2203 - 1, PRIME)):
        rows.append(("rsa_modulus", _bytes(n), status))
    d = pow(E, -1, lcm(p - 1, q - 1))
    rows.append(("rsa_recover", _bytes(p * q), _bytes(E), _bytes(d), _bytes(p, 512)))
    return [*rows, *(("rsa_safe_prime", bytes([bits]), b"\x01") for bits in (64, 129))]
