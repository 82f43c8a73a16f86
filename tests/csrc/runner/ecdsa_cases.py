"""The vectors of the prime-order curves, as cases for ECDSA, ECDH and the groups."""

import hashlib
import os
from functools import cache

from cryptography.hazmat.primitives.asymmetric import ec

from support import nist

SUITES = ("ecdsa",)
HASHES = ("sha1", "sha224", "sha256", "sha384", "sha512")
CURVES = {
    "P-192": ec.SECP192R1(),
    "P-224": ec.SECP224R1(),
    "P-256": ec.SECP256R1(),
    "P-384": ec.SECP384R1(),
    "P-521": ec.SECP521R1(),
    "secp256k1": ec.SECP256K1(),
}
G1 = b"\1"

# The values of ctp_ecdsa_status.
(
    OK,
    BAD_KEY,
    BAD_NONCE,
    LENGTH,
    PREFIX,
    INFINITY,
    NOT_CANONICAL,
    OFF_CURVE,
    BAD_R,
    BAD_S,
    MISMATCH,
) = (bytes([number]) for number in range(11))
ERRORS = {
    "length": LENGTH,
    "prefix": PREFIX,
    "not canonical": NOT_CANONICAL,
    "not on the curve": OFF_CURVE,
}


def _bytes(curve, *integers):
    return b"".join(integer.to_bytes(-(-CURVES[curve].key_size // 8)) for integer in integers)


@cache
def _xy(curve, encoding):
    """Both coordinates of a point of SEC 1, or nothing for infinity."""
    if encoding == b"\0":
        return b""
    point = ec.EllipticCurvePublicKey.from_encoded_point(CURVES[curve], encoding).public_numbers()
    return _bytes(curve, point.x, point.y)


def _point_out(curve, xy):
    return bytes([bool(xy)]) + (xy or _bytes(curve, 0, 0))


def _verdict(curve, signature, valid):
    order, half = CURVES[curve].group_order, len(signature) // 2
    for status, part in ((BAD_R, signature[:half]), (BAD_S, signature[half:])):
        if not 0 < int.from_bytes(part) < order:
            return status
    return OK if valid else MISMATCH


def _decode(curve, c):
    zeros = _bytes(curve, 0, 0)
    if hasattr(c, "error"):
        yield "ecdsa_decode", curve, c.encoding, ERRORS[c.error] + zeros
        yield "group_decode", curve, G1, c.encoding, b"\xff" + zeros
        return
    xy, compressed = c.point[1:], bytes([c.encoding != c.point])
    yield "ecdsa_decode", curve, c.encoding, OK + xy if xy else INFINITY + zeros
    yield "group_decode", curve, G1, c.encoding, _point_out(curve, xy)
    yield "group_encode", curve, G1, xy, compressed, c.encoding
    if xy:
        yield "ecdsa_encode", curve, xy, compressed, bytes([len(c.encoding)]) + c.encoding


def _add(curve, c):
    a, b, total = (_xy(curve, point) for point in (c.a, c.b, c.sum))
    yield "group_add", curve, G1, a, b, _point_out(curve, total)


def _public_key(curve, c):
    generator = ec.derive_private_key(1, CURVES[curve]).public_key().public_numbers()
    base, public = _bytes(curve, generator.x, generator.y), _xy(curve, c.public)
    yield "ecdsa_public_key", curve, c.private, OK + public
    yield "group_mul", curve, G1, base, c.private, _point_out(curve, public)


def _exchange(curve, c):
    yield "ecdh", curve, c.private, _xy(curve, c.public), OK + c.shared


def _sign(curve, c):
    number = bytes([HASHES.index(c.hash)])
    yield "ecdsa_sign", curve, c.private, number, c.digest, c.extra, OK + c.signature


def _verify(curve, c):
    verdict = _verdict(curve, c.signature, c.valid)
    yield "ecdsa_verify", curve, _xy(curve, c.public), c.signature, c.digest, verdict


def cases(name, group, c, suite):
    groups = (_decode, _add, _public_key, _exchange, _sign, _verify)
    return {function.__name__[1:]: function for function in groups}[group](c.curve, c)


def _limits(curve):
    """Inputs out of range, and multiples that are infinity."""
    order = CURVES[curve].group_order
    zero, one, zeros = _bytes(curve, 0), _bytes(curve, 1), _bytes(curve, 0, 0)
    point = ec.derive_private_key(2, CURVES[curve]).public_key().public_numbers()
    xy, infinity = _bytes(curve, point.x, point.y), _point_out(curve, b"")
    for bad in (zero, _bytes(curve, order), b"\xff" * len(zero)):
        yield "ecdsa_public_key", curve, bad, BAD_KEY + zeros
        yield "ecdsa_sign", curve, bad, b"\2", b"digest", b"", BAD_KEY + zeros
        yield "ecdsa_sign_with_nonce", curve, one, bad, b"digest", BAD_NONCE + zeros
        yield "ecdh", curve, bad, xy, BAD_KEY + zero
    for bad, status in ((zeros, OFF_CURVE), (b"\xff" * len(xy), NOT_CANONICAL)):
        yield "ecdh", curve, one, bad, status + zero
        yield "ecdsa_verify", curve, bad, one + one, b"", status
    # This digest is -r, so that s is 0 for the key 1 and the nonce 2.
    digest = _bytes(curve, -point.x % order << -order.bit_length() % 8)
    yield "ecdsa_sign_with_nonce", curve, one, _bytes(curve, 2), digest, BAD_NONCE + zeros
    yield "group_mul", curve, G1, xy, zero, infinity
    yield "group_mul", curve, G1, b"", _bytes(curve, 5), infinity
    yield "group_mul_integer", curve, G1, xy, (order**3 + 1).to_bytes(200), _point_out(curve, xy)


def _published(curve):
    """A share of the CAVP files keeps emulated runs short. The tests have them all."""
    for c in nist.rfc6979(curve):
        number, digest = bytes([HASHES.index(c.hash)]), hashlib.new(c.hash, c.message).digest()
        signature = _bytes(curve, c.r, c.s)
        yield "ecdsa_sign", curve, _bytes(curve, c.d), number, digest, b"", OK + signature
    for c in nist.cavp("SigGen.txt", curve)[::5]:
        inputs = _bytes(curve, c.d), _bytes(curve, c.k), hashlib.new(c.hash, c.Msg).digest()
        yield "ecdsa_sign_with_nonce", curve, *inputs, OK + _bytes(curve, c.R, c.S)
    for c in nist.cavp("SigVer.rsp", curve)[::5]:
        signature, digest = _bytes(curve, c.R, c.S), hashlib.new(c.hash, c.Msg).digest()
        verdict = _verdict(curve, signature, c.Result.startswith("P"))
        yield "ecdsa_verify", curve, _bytes(curve, c.Qx, c.Qy), signature, digest, verdict
    for c in nist.cavp("KAS_ECC_CDH_PrimitiveTest.txt", curve)[::5]:
        keys = _bytes(curve, c.dIUT), _bytes(curve, c.QCAVSx, c.QCAVSy)
        yield "ecdh", curve, *keys, OK + _bytes(curve, c.ZIUT)


def standalone(backend):
    for curve in CURVES:
        yield from _limits(curve)
        if curve in nist.NIST and os.environ.get("CTPERF_CONFORMANCE"):
            yield from _published(curve)
