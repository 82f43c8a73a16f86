"""The catalogue's operations for the encodings of RSA signatures, at 2048 bits with SHA-384."""

from hashlib import sha384

from .operation import Operation

_INFO = b"metadata"


def _encoding_of_zeros() -> bytes:
    """Return the PSS encoding of a digest and a salt that are all zeros."""
    seed = sha384(bytes(8 + 48 + 48)).digest()
    mask = b"".join(sha384(seed + i.to_bytes(4)).digest() for i in range(5))[:207]
    masked = (int.from_bytes(mask) ^ (1 << (8 * 48))) % (1 << (8 * 207 - 1))
    return masked.to_bytes(207) + seed + b"\xbc"


OPERATIONS = (
    Operation(
        "pss_encode",
        "frame, hash and encode a client's message",
        covers=("ctp_pbrsa_frame", "ctp_pss_encode"),
        out_bytes=256,
        secret_bytes=64 + 48,
        public=_INFO,
    ),
    Operation(
        "pss_verify",
        "check an encoding that is still secret",
        covers=("ctp_pss_verify",),
        out_bytes=1,
        secret_bytes=256 + 48,
        edges={"valid": _encoding_of_zeros() + bytes(48)},
    ),
    Operation(
        "pss_salt_length",
        "find the salt of a public encoding",
        covers=("ctp_pss_salt_length_vartime",),
        out_bytes=1,
        public=_encoding_of_zeros(),
    ),
    Operation(
        "pkcs1_encode",
        "pad a digest as in PKCS#1 v1.5",
        covers=("ctp_pkcs1_encode",),
        out_bytes=256,
        secret_bytes=48,
    ),
    Operation(
        "pbrsa_exponent",
        "derive the public exponent from metadata",
        covers=("ctp_pbrsa_exponent",),
        out_bytes=128,
        secret_bytes=len(_INFO),
        public=b"\xff" * 256,
    ),
)
