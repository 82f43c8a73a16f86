"""The catalogue's operations for AES, Salsa20, UMAC and XOR."""

from collections.abc import Callable
from random import Random

from .operation import Inputs, Operation, Samples, random_publics

_BULK = 16384
_UMAC_KEY_BYTES = 1616
# Under a key of zeros, NH of this chunk is at least 2^64 - 2^32, so layer 2 needs its marker.
_MARKED = (b"\xff\xff\xff\xff\0\0\1\0".ljust(16, b"\0") * 2).ljust(1024, b"\0")

_AES_EXPAND = Operation(
    "aes128_expand",
    "expand a key",
    covers=("ctp_aes_expand",),
    out_bytes=176,
    secret_bytes=16,
    headline=False,
)
_UMAC_EXPAND = Operation(
    "umac_expand",
    "expand a key",
    covers=("ctp_umac_expand",),
    out_bytes=_UMAC_KEY_BYTES,
    secret_bytes=16,
    headline=False,
)


def _under_one_key(expand: Operation) -> Callable[[Operation, Random], Samples]:
    """Return a workload with one key, expanded beforehand, and fresh data and nonces."""

    def workload(operation: Operation, rng: Random) -> Samples:
        key = rng.randbytes(16)
        expanded = expand.run(key)
        calls = [Inputs(b"", rng.randbytes(_BULK + 16) + expanded) for _ in range(128)]
        return Samples(calls, key=key)

    return workload


OPERATIONS = (
    Operation(
        "aes128_block",
        "expand a key and encrypt one block",
        covers=("ctp_aes_expand", "ctp_aes_encrypt"),
        out_bytes=16,
        secret_bytes=32,
    ),
    _AES_EXPAND,
    Operation(
        "aes_blocks",
        "encrypt 19 blocks with AES-192, and decrypt them with AES-256",
        covers=("ctp_aes_encrypt", "ctp_aes_decrypt"),
        out_bytes=304,
        secret_bytes=32 + 304,
        headline=False,
    ),
    Operation(
        "aes_ctr",
        "encrypt 400 bytes with AES-256 in two pieces, while the counter wraps",
        covers=("ctp_aes_ctr_init", "ctp_aes_ctr_update"),
        out_bytes=400,
        secret_bytes=32 + 400,
        public=(2**128 - 20).to_bytes(16),
        headline=False,
    ),
    Operation(
        "aes128ctr_16k",
        "encrypt 16 KiB with a key that is already expanded",
        covers=(),
        out_bytes=_BULK,
        public=bytes(_BULK + 16 + 176),
        workload=_under_one_key(_AES_EXPAND),
    ),
    Operation(
        "salsa20",
        "encrypt 1300 bytes in two pieces",
        covers=("ctp_salsa20_init", "ctp_salsa20_update"),
        out_bytes=1300,
        secret_bytes=32 + 1300,
        public=bytes(8),
    ),
    Operation(
        "salsa20_16k",
        "encrypt 16 KiB",
        covers=(),
        out_bytes=_BULK,
        public=bytes(_BULK + 64),
        workload=random_publics(128),
    ),
    _UMAC_EXPAND,
    Operation(
        "umac",
        "make and check tags of UMAC-128, with each of its polynomials",
        covers=("ctp_umac_init", "ctp_umac_update", "ctp_umac_final", "ctp_umac_verify"),
        out_bytes=33,
        secret_bytes=_UMAC_KEY_BYTES + 2100,
        public=bytes(8),
        edges={"marker": bytes(_UMAC_KEY_BYTES) + (_MARKED * 3)[:2100]},
    ),
    Operation(
        "umac128_16k",
        "authenticate 16 KiB with a key that is already expanded",
        covers=(),
        out_bytes=16,
        public=bytes(_BULK + 16 + _UMAC_KEY_BYTES),
        workload=_under_one_key(_UMAC_EXPAND),
    ),
    Operation(
        "xor_blocks",
        "XOR 301 bytes",
        covers=("ctp_xor",),
        out_bytes=301,
        secret_bytes=602,
        headline=False,
    ),
    Operation(
        "xor_16k",
        "XOR 16 KiB",
        covers=(),
        out_bytes=_BULK,
        public=bytes(2 * _BULK),
        workload=random_publics(64),
    ),
)
