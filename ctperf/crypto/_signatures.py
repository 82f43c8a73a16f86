"""The two forms of a signature (r, s) of ECDSA or DSA: strict DER, and the fixed width of P1363."""

from .._core import ffi, lib
from ._errors import MalformedSignature

FORMATS = ("der", "fixed")
_BYTES = ffi.typeof("uint8_t[]")
_CAUSES = {
    lib.CTP_DER_WRONG_TAG: "is not DER: it must be a SEQUENCE of two INTEGERs",
    lib.CTP_DER_CUT_SHORT: "is not DER: it is cut short",
    lib.CTP_DER_TRAILING_BYTES: "is not canonical DER: more bytes follow s",
    lib.CTP_DER_LENGTH_NOT_MINIMAL: "is not canonical DER: a length is padded or too long",
    lib.CTP_DER_INTEGER_NOT_MINIMAL: "is not canonical DER: r or s is empty or has a needless zero",
    lib.CTP_DER_NEGATIVE: "is out of range: r or s is negative, or lacks DER's leading zero",
    lib.CTP_DER_TOO_LARGE: "is out of range: r or s is longer than the order",
}


def encode(fixed: bytes) -> bytes:
    """Turn r and s, of equal width, into DER."""
    der = ffi.new(_BYTES, len(fixed) + lib.CTP_DER_OVERHEAD)
    length = lib.ctp_der_signature_encode_vartime(der, fixed, len(fixed) // 2)
    encoded: bytes = ffi.buffer(der, length)[:]
    return encoded


def decode(der: bytes, size: int) -> bytes:
    """Return r and s in `size` bytes each, or raise MalformedSignature with the cause."""
    fixed = ffi.new(_BYTES, 2 * size)
    if status := lib.ctp_der_signature_decode_vartime(fixed, size, der, len(der)):
        hint = '; for r and s side by side, pass format="fixed"' if len(der) == 2 * size else ""
        raise MalformedSignature(f"the signature {_CAUSES[status]}{hint}")
    decoded: bytes = ffi.buffer(fixed)[:]
    return decoded


def read(signature: bytes, format: str, order: int) -> bytes:
    """Return the fixed form, with r and s in [1, order), or raise MalformedSignature."""
    size = (order.bit_length() + 7) // 8
    if format == "der":
        signature = decode(signature, size)
    elif len(signature) != 2 * size:
        raise MalformedSignature(
            f"a signature of fixed width must be {2 * size} bytes, not {len(signature)}"
        )
    for name, digits in (("r", signature[:size]), ("s", signature[size:])):
        if not 0 < int.from_bytes(digits) < order:
            raise MalformedSignature(
                f"the signature is out of range: {name} must be above 0 and below the order"
            )
    return signature
