"""Partially blind RSA, step by step as in draft-irtf-cfrg-partially-blind-rsa-01.

Each step is that of RFC 9474, under a key that is derived from `info` and on a framed message.
"""

from . import blind_rsa
from ._sage import ZZ, Element
from .blind_rsa import HASH, Blinded, Variant, prepare
from .hkdf import HKDF
from .rsa import I2OSP, OS2IP, Failure, PrivateKey, PublicKey

__all__ = [
    "VARIANTS",
    "blind",
    "blind_sign",
    "derive_key_pair",
    "derive_public_key",
    "finalize",
    "frame",
    "is_safe_prime",
    "key",
    "prepare",
    "verify",
]

VARIANTS = {name.replace("RSAB", "RSAPB"): variant for name, variant in blind_rsa.VARIANTS.items()}


def is_safe_prime(p: Element) -> bool:
    return bool(ZZ(p).is_pseudoprime() and ZZ(p // 2).is_pseudoprime())


def key(p: Element, q: Element) -> PrivateKey:
    """Return the key that KeyGen makes from these primes."""
    sk = PrivateKey(ZZ(p), ZZ(q))
    k = sk.public.k
    if k & (k - 1):
        raise Failure("modulus length is not a power of two")
    if p == q:
        raise Failure("primes are equal")
    if not (is_safe_prime(p) and is_safe_prime(q)):
        raise Failure("prime is not safe")
    return sk


def derive_public_key(pk: PublicKey, info: bytes) -> PublicKey:
    lambda_len = pk.k // 2
    expanded = HKDF(b"key" + info + b"\x00", I2OSP(pk.n, pk.k), b"PBRSA", lambda_len + 16, HASH)
    b = bytearray(expanded[:lambda_len])
    b[0] &= 0x3F
    b[lambda_len - 1] |= 0x01
    return PublicKey(pk.n, OS2IP(bytes(b)))


def derive_key_pair(sk: PrivateKey, info: bytes) -> PrivateKey:
    return sk._replace(e=derive_public_key(sk.public, info).e)


def frame(input_msg: bytes, info: bytes) -> bytes:
    return b"msg" + I2OSP(len(info), 4) + info + input_msg


def blind(pk: PublicKey, input_msg: bytes, info: bytes, salt: bytes, r: Element) -> Blinded:
    return blind_rsa.blind(derive_public_key(pk, info), frame(input_msg, info), salt, r)


def blind_sign(sk: PrivateKey, blind_msg: bytes, info: bytes) -> bytes:
    return blind_rsa.blind_sign(derive_key_pair(sk, info), blind_msg)


def finalize(
    variant: Variant, pk: PublicKey, input_msg: bytes, info: bytes, blind_sig: bytes, inv: Element
) -> bytes:
    pk_derived = derive_public_key(pk, info)
    return blind_rsa.finalize(variant, pk_derived, frame(input_msg, info), blind_sig, inv)


def verify(variant: Variant, pk: PublicKey, input_msg: bytes, info: bytes, sig: bytes) -> bool:
    return blind_rsa.verify(variant, derive_public_key(pk, info), frame(input_msg, info), sig)
