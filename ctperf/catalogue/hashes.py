"""The catalogue's operations for hash functions, HMAC and HKDF."""

from .operation import Operation, random_publics, random_secrets

OPERATIONS = (
    Operation(
        "sha512_stream",
        "hash 375 bytes in three uneven pieces",
        covers=("ctp_sha512_init", "ctp_sha512_update", "ctp_sha512_final"),
        out_bytes=64,
        secret_bytes=375,
    ),
    Operation(
        "sha512_16k",
        "hash 16 KiB",
        covers=("ctp_sha512",),
        out_bytes=64,
        secret_bytes=16384,
        workload=random_secrets(128),
    ),
    Operation(
        "hash_each",
        "hash 251 bytes with SHA-1 and with each of SHA-2",
        covers=("ctp_hash_init", "ctp_hash_update", "ctp_hash_final"),
        out_bytes=20 + 28 + 32 + 48 + 64 + 28 + 32,
        secret_bytes=251,
    ),
    Operation(
        "sha256", "hash 64 bytes", covers=("ctp_hash_digest",), out_bytes=32, secret_bytes=64
    ),
    Operation(
        "sha3_256_stream",
        "hash 420 bytes in two pieces",
        covers=("ctp_hash_init", "ctp_hash_update", "ctp_hash_final"),
        out_bytes=32,
        secret_bytes=420,
    ),
    Operation(
        "shake128",
        "squeeze 200 bytes in two pieces",
        covers=("ctp_shake_squeeze",),
        out_bytes=200,
        secret_bytes=32,
        headline=False,
    ),
    *(
        Operation(
            f"{name}_16k",
            "hash 16 KiB",
            covers=(),
            out_bytes=32,
            public=bytes(16384),
            workload=random_publics(128),
        )
        for name in ("sha256", "sha3_256")
    ),
    Operation(
        "hmac",
        "HMAC-SHA-256 with a long key",
        covers=("ctp_hmac_init", "ctp_hmac_update", "ctp_hmac_final"),
        out_bytes=32,
        secret_bytes=128,
    ),
    Operation(
        "hkdf",
        "derive 100 bytes with HKDF-SHA-384",
        covers=("ctp_hmac", "ctp_hkdf_expand"),
        out_bytes=100,
        secret_bytes=96,
    ),
)
