"""Signatures in DER, with `cryptography` as the witness."""

from cryptography.hazmat.primitives import hashes
from cryptography.hazmat.primitives.asymmetric import ec, utils
from ecdsa_cases import CURVES

# Values of ctp_der_status.
OK, CUT_SHORT, TRAILING_BYTES, TOO_LARGE = b"\0", b"\2", b"\3", b"\7"


def standalone(backend):
    for size in (20, 32, 61, 66):
        top = 256**size
        for r, s in ((0, 1), (127, 128), (top // 2 - 1, top // 2), (top - 1, top - 1)):
            fixed, der = r.to_bytes(size) + s.to_bytes(size), utils.encode_dss_signature(r, s)
            yield "der_encode", fixed, bytes([len(der)]) + der
            yield "der_decode", bytes([size]), der, OK + fixed
        for length in range(len(der)):
            yield "der_decode", bytes([size]), der[:length], CUT_SHORT
        yield "der_decode", bytes([size]), der + b"\0", TRAILING_BYTES
        yield "der_decode", bytes([size - 1]), der, TOO_LARGE
    scheme = ec.ECDSA(hashes.SHA256(), deterministic_signing=True)
    for name, curve in CURVES.items():
        d = curve.group_order // 3
        signature = ec.derive_private_key(d, curve).sign(b"message", scheme)
        if name == "secp256k1":
            r, s = utils.decode_dss_signature(signature)
            signature = utils.encode_dss_signature(r, min(s, curve.group_order - s))
        yield "ecdsa_message", name, d.to_bytes(-(-curve.key_size // 8)), b"message", signature
