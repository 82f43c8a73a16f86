"""ECDSA (FIPS 186-5, section 6.4) and ECDH (SEC 1, section 3.3.1) on a curve of prime order."""

from . import rfc6979
from ._sage import Element
from .weierstrass import Curve


def sign_with_nonce(curve: Curve, d: int, digest: bytes, k: int) -> tuple[int, int]:
    """Return (r, s). If either is zero, the nonce does not serve.

    On secp256k1, s is the lower of its two values, as BIP 146 demands.
    """
    e, r = rfc6979.bits2int(digest, curve.n), curve.Fn(int((k * curve.G)[0]))
    s = (e + r * d) / k
    return int(r), min(int(s), int(-s)) if curve.name == "secp256k1" else int(s)


def sign(curve: Curve, d: int, digest: bytes, hash: str, extra: bytes = b"") -> tuple[int, int]:
    nonces = rfc6979.nonces(curve.n, d, digest, hash, extra)
    return next(filter(all, (sign_with_nonce(curve, d, digest, k) for k in nonces)))


def verify(curve: Curve, Q: Element, digest: bytes, r: int, s: int) -> bool:
    if Q.is_zero() or not (0 < r < curve.n and 0 < s < curve.n):
        return False
    e, w = rfc6979.bits2int(digest, curve.n), 1 / curve.Fn(s)
    R = int(e * w) * curve.G + int(r * w) * Q
    return not R.is_zero() and int(R[0]) % curve.n == r


def exchange(curve: Curve, d: int, Q: Element) -> bytes:
    assert 0 < d < curve.n
    assert not Q.is_zero()
    return curve.to_bytes((d * Q)[0])
