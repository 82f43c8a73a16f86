"""The catalogue's operation for ECDSA on a whole message. All curves share it, so one suffices."""

from . import native
from .operation import Operation

_ON_A_MESSAGE = Operation(
    "p256_message",
    "hash a message, sign it on P-256 with hedging, and write DER",
    covers=("ctp_ecdsa_sign_message",),
    out_bytes=141,
    secret_bytes=96,
    shares_code=True,
    headline=False,
)
OPERATIONS = (_ON_A_MESSAGE,) if native.has_entry(_ON_A_MESSAGE.name) else ()
