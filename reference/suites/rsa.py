"""RSA vectors: every hash, the extremes of the salt, awkward moduli, and malformed encodings."""

import hashlib
from collections.abc import Iterator
from itertools import count
from typing import Any

from .. import rsa
from .._sage import Element
from ..rsa import I2OSP, OS2IP, PrivateKey
from .inputs import Cases, Stream, Suite
from .rsa_primes import ORDINARY

# At 2049 bits a PSS encoding is a byte shorter than the modulus. The last has p longer than q.
KEYS = (
    PrivateKey(*ORDINARY[1024]),
    PrivateKey(ORDINARY[1024][0], ORDINARY[1025][0]),
    PrivateKey(*ORDINARY[1536]),
    PrivateKey(*ORDINARY[2048]),
    PrivateKey(ORDINARY[1025][0], ORDINARY[1024][1], e=2**64 + 13),
)


def suites() -> dict[str, Suite]:
    return {"rsa": {"keys": map(key_fields, KEYS), "sign": _sign(), "verify": _verify()}}


def shortest(x: Element) -> bytes:
    return I2OSP(x, (int(x).bit_length() + 7) // 8)


def key_fields(sk: PrivateKey) -> dict[str, Any]:
    return {name: shortest(getattr(sk, name)) for name in "pqned"}


def malformed_pss(sk: PrivateKey, M: bytes, hash: str, salt: bytes) -> Iterator[tuple[str, bytes]]:
    """Yield true roots of encodings with one fault each, and other spellings of a signature."""
    pk, emBits = sk.public, sk.public.bits - 1
    EM, hLen = OS2IP(rsa.pss_encode(M, emBits, hash, salt)), hashlib.new(hash).digest_size
    separator = 8 * (1 + hLen + len(salt))
    for note, bit in (
        ("trailer is not bc", 0),
        ("seed changed", 8),
        ("separator is 0", separator),
        ("separator is 3", separator + 1),
        ("last byte of padding is not 0", separator + 8),
        ("first bit of padding is not 0", emBits - 1),
    ):
        yield note, rsa.sign_encoding(sk, I2OSP(int(EM) ^ (1 << bit), pk.k))
    S = rsa.sign_encoding(sk, I2OSP(EM, pk.k))
    yield from (("a byte short", S[1:]), ("a zero in front", b"\0" + S))
    yield from (("zero", bytes(pk.k)), ("the modulus", I2OSP(pk.n, pk.k)))


def beyond_the_top(sk: PrivateKey, M: bytes, hash: str, salt: bytes) -> dict[str, bytes]:
    """Return the forgeries that need room above a valid value, where this message leaves it."""
    pk, found = sk.public, {}
    EM = OS2IP(rsa.pss_encode(M, pk.bits - 1, hash, salt))
    if (high := EM + 2 ** (pk.bits - 1)) < pk.n:
        found["top bit of the encoding is set"] = I2OSP(rsa.RSASP1(sk, high), pk.k)
    if (unreduced := rsa.RSASP1(sk, EM) + pk.n) < 256**pk.k:
        found["signature plus the modulus"] = I2OSP(unreduced, pk.k)
    return found


def _sign() -> Cases:
    stream = Stream("rsa/sign")
    for index, sk in enumerate(KEYS):
        for hash in rsa.DIGEST_INFO if index == 0 else ("sha256",):
            hLen, M = hashlib.new(hash).digest_size, stream.take(stream.below(70))
            case = {"key": index, "hash": hash, "msg": M}
            yield {**case, "padding": "pkcs1v15", "sig": rsa.pkcs1_sign(sk, M, hash)}
            longest = (sk.public.bits + 6) // 8 - hLen - 2
            for sLen, mask_hash in ((0, hash), (longest, hash), (hLen, "sha1")):
                salt = stream.take(sLen)
                sig = rsa.pss_sign(sk, M, hash, salt, mask_hash)
                yield {**case, "padding": "pss", "mask_hash": mask_hash, "salt": salt, "sig": sig}


def _verify() -> Cases:
    stream, hash = Stream("rsa/verify"), "sha256"
    for index, sk in enumerate(KEYS[:2]):
        salt, M = stream.take(32), stream.take(20)
        honest = ("honest", rsa.pss_sign(sk, M, hash, salt))
        rows = [(note, M, S) for note, S in (honest, *malformed_pss(sk, M, hash, salt))]
        other = next(M for i in count() if len(beyond_the_top(sk, M := b"%d" % i, hash, salt)) == 2)
        rows += [(note, other, S) for note, S in beyond_the_top(sk, other, hash, salt).items()]
        common = {"key": index, "hash": hash}
        for note, msg, S in rows:
            valid = rsa.pss_verify(sk.public, msg, S, hash, len(salt))
            case = {"padding": "pss", "salt_length": len(salt), "msg": msg, "sig": S}
            yield {"note": note, **common, **case, "valid": valid}
        for note, EM in _pkcs1_encodings(M, sk.public.k, hash):
            S = rsa.sign_encoding(sk, EM)
            case = {"padding": "pkcs1v15", "msg": M, "sig": S}
            yield {"note": note, **common, **case, "valid": rsa.pkcs1_verify(sk.public, M, S, hash)}


def _pkcs1_encodings(M: bytes, k: int, hash: str) -> Iterator[tuple[str, bytes]]:
    EM = rsa.pkcs1_encode(M, k, hash)
    T = EM[EM.index(0, 2) + 1 :]

    def padded(content: bytes) -> bytes:
        return b"\0\1" + (b"\0" + content).rjust(k - 2, b"\xff")

    yield "honest", EM
    yield "block type 2", b"\0\2" + EM[2:]
    yield "a byte of padding is fe", EM[:9] + b"\xfe" + EM[10:]
    yield "bytes after the digest", padded(T + bytes(8))
    yield "no NULL parameter", padded(b"\x30\x2f\x30\x0b" + T[4:15] + T[17:])
    yield "a length in long form", padded(b"\x30\x81" + T[1:])
    yield "identifier of another hash", padded(T[:14] + b"\x06" + T[15:])
    yield "no DigestInfo", padded(T[-32:])
