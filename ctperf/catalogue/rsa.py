"""The catalogue's operations for big integers and RSA.

csrc/python/catalogue/bignum.c and rsa.c define the layouts of their inputs.
"""

import hashlib
import hmac
from collections.abc import Callable
from functools import partial
from random import Random

from .operation import Inputs, Operation, Samples

# Two safe primes. This key protects nothing.
P = int(
    "d7364eb754b5d3cc234afeec6deb2371b957c2d7e896d11eb0af6f5a121d064f47d42c3ebb5de1e6666f36"
    "075679ee2a0932c17e297d54b9d7b53a4b39661bc17ab380968ce328c1a2dc047b7d4c83790fe1f41f54c3"
    "57a02ac1dd802e9de56ff2e7e92bf252c8c6b860762213385ec81bee6680ede37911d8b0ac80ed71c34b",
    16,
)
Q = int(
    "c930d3243cf995605cd987b2aa9d0ffc89821d502cbdff0f5c6aa21a1622e171a8a80ce55240d94c3f0846"
    "a1298a88c2325bcb3b843e09220998054ad6172da993e97a883f26389c3f40437ce8415d51d85329e88c6d"
    "90715920412f18337841d448ca2466a5bda9819ddbdb32066fa910d293ef8774e6d7076e0cccc24461e3",
    16,
)
N, ORDER, E = P * Q, (P - 1) * (Q - 1) // 2, 65537
D = pow(E, -1, ORDER)

# The exponent derived from this is prime, so it has an inverse whatever an audit takes for p and q.
INFO = (335).to_bytes(16)
_SPLITTING_SEED = (1).to_bytes(32)
_LUCKY_SEEDS = (8857).to_bytes(32) + (25144).to_bytes(32)
_SHORT_SAFE_PRIMES = (
    0xFFCBCC31739BFFB06C1BB0CDDA09F3E8952EEC06BD80380BD750AAC39A88047F,
    0xECA1E37B435D7BF4C544C6CBEA7AEE4FD1CD340DB3F6D7DD8E22E6F2D563B8E3,
)

_CRT = (P, Q, pow(Q, -1, P), D % (P - 1), D % (Q - 1))
_CALLS = 8
_SUCCESS = b"\0"

# The hashes within them differ between further back ends, but have operations of their own.
_operation = partial(Operation, shares_code=True)


def _join(length: int, *values: int) -> bytes:
    return b"".join(value.to_bytes(length) for value in values)


def _context(info: bytes = INFO, message: bytes = bytes(64), signature: int = 0) -> bytes:
    return N.to_bytes(256) + info + message + signature.to_bytes(256)


def _signing(x: int, seed: bytes = bytes(32)) -> bytes:
    return _join(128, *_CRT) + x.to_bytes(256) + seed


def _pkcs1_key() -> bytes:
    from asn1crypto.keys import RSAPrivateKey  # slow to import, and only benchmarks need it

    key = RSAPrivateKey()
    for index, number in enumerate((0, N, E, D, P, Q, *_CRT[3:], _CRT[2])):
        key[index] = number
    return bytes(key.dump())


def _derived_exponent(info: bytes) -> int:
    key = hmac.digest(N.to_bytes(256), b"key" + info + b"\0", "sha384")
    block = stream = b""
    for counter in (1, 2, 3):
        block = hmac.digest(key, block + b"PBRSA" + bytes([counter]), "sha384")
        stream += block
    return int.from_bytes(stream[:128]) % 2**1022 | 1


def _root(x: int, e: int) -> int:
    at_p, at_q = (pow(x, pow(e, -1, prime - 1), prime) for prime in (P, Q))
    return at_q + Q * ((at_p - at_q) * _CRT[2] % P)


def _pkcs1_encoding(message: bytes) -> int:
    digest_info = bytes.fromhex("3031300d060960864801650304020105000420")
    tail = b"\0" + digest_info + hashlib.sha256(message).digest()
    return int.from_bytes(b"\1" + tail.rjust(254, b"\xff"))


def _pss_encoding(info: bytes, message: bytes, salt: bytes) -> int:
    framed = b"msg" + len(info).to_bytes(4) + info + message
    digest = hashlib.sha384(bytes(8) + hashlib.sha384(framed).digest() + salt).digest()
    mask = b"".join(hashlib.sha384(digest + i.to_bytes(4)).digest() for i in range(5))
    block = (int.from_bytes(b"\1" + salt) ^ int.from_bytes(mask[:207])) % 2 ** (8 * 207 - 1)
    return int.from_bytes(block.to_bytes(207) + digest + b"\xbc")


def _plain_signing(rng: Random) -> Inputs:
    """Return a call whose input encodes a known message, for peers that lack raw RSA."""
    message = rng.randbytes(64)
    x = _pkcs1_encoding(message)
    signature = _root(x, E).to_bytes(256)
    return Inputs(_signing(x, rng.randbytes(32)), _context(message=message), _SUCCESS + signature)


def _partially_blind_signing(rng: Random) -> Inputs:
    x, info = rng.getrandbits(2047), rng.randbytes(16)
    signature = _root(x, _derived_exponent(info)).to_bytes(256)
    return Inputs(_signing(x, rng.randbytes(32)), _context(info), _SUCCESS + signature)


def _blinding(rng: Random) -> Inputs:
    info, message, salt = rng.randbytes(16), rng.randbytes(64), rng.randbytes(48)
    r = rng.getrandbits(2047) | 1
    blinded = _pss_encoding(info, message, salt) * pow(r, _derived_exponent(info), N) % N
    expected = _SUCCESS + _join(256, blinded, pow(r, -1, N))
    return Inputs(message + salt + r.to_bytes(256), _context(info), expected)


def _verification(rng: Random, *, forged: bool = False) -> Inputs:
    info, message = rng.randbytes(16), rng.randbytes(64)
    signature = _root(_pss_encoding(info, message, rng.randbytes(48)), _derived_exponent(info))
    return Inputs(b"", _context(INFO if forged else info, message, signature), bytes([not forged]))


def _workload(call: Callable[[Random], Inputs]) -> Callable[[Operation, Random], Samples]:
    def workload(operation: Operation, rng: Random) -> Samples:
        forgeries = [] if operation.handles_secrets else [_verification(rng, forged=True)]
        return Samples([call(rng) for _ in range(_CALLS)], forgeries, _pkcs1_key())

    return workload


def _signer(name: str, summary: str, call: Callable[[Random], Inputs]) -> Operation:
    derives = ("ctp_rsa_derive",) if call is _partially_blind_signing else ()
    return _operation(
        name,
        summary,
        covers=("ctp_rsa_private", *derives),
        out_bytes=257,
        secret_bytes=len(_signing(0)),
        public=_context(),
        edges={"key": _signing(Q)},
        workload=_workload(call),
    )


OPERATIONS = (
    _operation(
        "bignum_arithmetic",
        "a product, a power and two inverses, modulo secret integers of 512 bits",
        covers=("ctp_bignum_multiply", "ctp_bignum_power", "ctp_bignum_invert"),
        out_bytes=256,
        secret_bytes=192,
    ),
    _operation(
        "rsa_key_from_primes",
        "set up a key, derive its exponents and check d",
        covers=("ctp_rsa_key_from_primes", "ctp_rsa_derive", "ctp_rsa_check_exponent"),
        out_bytes=258,
        secret_bytes=256,
        public=(P // 2).to_bytes(128),
    ),
    _operation(
        "rsa_key_from_exponents",
        "recover the primes from d",
        covers=("ctp_rsa_key_from_exponents",),
        out_bytes=129,
        secret_bytes=2,
        public=_join(256, N, D, ORDER) + _SPLITTING_SEED,
    ),
    _operation(
        "rsa_test_prime",
        "one round of the test for a safe prime of 256 bits",
        covers=("ctp_rsa_test_prime",),
        out_bytes=1,
        secret_bytes=33,
        public=_join(32, *_SHORT_SAFE_PRIMES),
    ),
    _operation(
        "rsa_search_prime",
        "the last step of a search for a safe prime of 256 bits",
        covers=("ctp_rsa_search_prime",),
        out_bytes=33,
        secret_bytes=1,
        public=_LUCKY_SEEDS,
    ),
    _operation(
        "rsa_unblind",
        "unblind a signature, and raise it to the power 65537",
        covers=("ctp_rsa_unblind", "ctp_rsa_public_vartime"),
        out_bytes=257,
        secret_bytes=512,
        public=N.to_bytes(256),
    ),
    _signer("rsa2048_private", "the private operation, with its check", _plain_signing),
    _signer("rsa2048_private_no_ifma", "the same without AVX-512", _plain_signing),
    _signer("rfc9474_blind_sign", "the same with base blinding", _plain_signing),
    _signer(
        "pbrsa_blind_sign",
        "derive a key from metadata and sign, with base blinding and the check",
        _partially_blind_signing,
    ),
    _signer(
        "pbrsa_blind_sign_no_base_blinding", "the same without blinding", _partially_blind_signing
    ),
    _operation(
        "pbrsa_blind",
        "derive a public key from metadata, encode 64 bytes and blind them",
        covers=("ctp_rsa_blind",),
        out_bytes=513,
        secret_bytes=64 + 48 + 256,
        public=_context(),
        workload=_workload(_blinding),
    ),
    _operation(
        "pbrsa_verify",
        "derive a public key from metadata, and verify a signature on 64 bytes",
        covers=("ctp_rsa_public_vartime",),
        out_bytes=1,
        public=_verification(Random(0)).public,
        workload=_workload(_verification),
    ),
)
