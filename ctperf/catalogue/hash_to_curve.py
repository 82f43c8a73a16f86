"""The catalogue's operations for RFC 9380's expanders and its Curve25519 suites.

Hashing to the other curves is audited with their groups, in `curves`.
"""

from .operation import Operation

OPERATIONS = (
    Operation(
        "expand_message",
        "expand 32 bytes with SHA-256 and with SHAKE128",
        covers=("ctp_expand_message_xmd", "ctp_expand_message_xof"),
        out_bytes=300,
        secret_bytes=32,
        shares_code=True,
        headline=False,
    ),
    Operation(
        "hash_to_25519",
        "hash to edwards25519, and encode to curve25519",
        covers=("ctp_edwards25519_hash", "ctp_curve25519_hash"),
        out_bytes=96,
        secret_bytes=32,
        headline=False,
    ),
)
