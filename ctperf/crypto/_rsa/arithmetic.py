"""Wraps <ctperf/rsa.h>: checks every length, and turns each failure status into an exception."""

import hmac
import math
import os
from typing import Self, TypeAlias

from ..._checks import integer, wrong_type
from ..._core import ffi, lib
from ...errors import InvalidInput
from .._errors import MalformedSignature, SigningFailure
from .._memory import Buffer, CData, drain, frozen, view, wiped

Number: TypeAlias = int | Buffer
"""An integer, or its big-endian bytes. Only bytes are read in constant time."""

MIN_BITS: int = lib.CTP_RSA_MIN_BITS
MAX_BITS: int = lib.CTP_RSA_MAX_BITS
MAX_BYTES: int = lib.CTP_BIGNUM_MAX_BYTES
SIZES = f"{MIN_BITS} to {MAX_BITS} bits"

new_integer = wiped(f"uint8_t[{MAX_BYTES}]")
_new_key = wiped("ctp_rsa_key *")
_new_exponents = wiped("ctp_rsa_exponents *")
_BYTES = ffi.typeof("uint8_t[]")
_PUBLIC_KEY = ffi.typeof("ctp_rsa_public_key *")
_SCRATCH = ffi.typeof("ctp_bignum_scratch *")

_CAUSES = {
    lib.CTP_RSA_MODULUS_SIZE: f"the modulus must have {SIZES}",
    lib.CTP_RSA_MODULUS_EVEN: "the modulus is even",
    lib.CTP_RSA_MODULUS_SMALL_FACTOR: "the key is weak: its modulus has a small factor",
    lib.CTP_RSA_MODULUS_POWER: "the key is weak: its modulus is a perfect power",
    lib.CTP_RSA_MODULUS_PRIME: "the key is weak: its modulus is prime, so anyone can sign",
    lib.CTP_RSA_PRIME_SIZE: "p and q must both be above 1",
    lib.CTP_RSA_PRIMES_LOPSIDED: (
        "the key is weak: p and q are lopsided, and one is too small; their sizes may differ by "
        "at most a sixteenth of that of the modulus"
    ),
    lib.CTP_RSA_PRIMES_CLOSE: (
        "the key is weak: p and q are too close together; they must differ within their top "
        "100 bits"
    ),
    lib.CTP_RSA_PRIMES_NOT_COPRIME: "p and q are equal, or share a factor",
    lib.CTP_RSA_EXPONENT_NO_INVERSE: "e has no inverse: it shares a factor with p - 1 or q - 1",
    lib.CTP_RSA_EXPONENT_MISMATCH: "the key is inconsistent: d does not undo e",
    lib.CTP_RSA_NOT_FACTORED: "the key is inconsistent: n is not a product of two primes",
    lib.CTP_RSA_OUT_OF_RANGE: (
        "message representative out of range: the value to sign is not below the modulus"
    ),
    lib.CTP_RSA_MESSAGE_NOT_COPRIME: (
        "invalid input: the encoded message shares a factor with the modulus, "
        "so the key is suspect; fetch it again before you retry"
    ),
    lib.CTP_RSA_BLIND_NOT_COPRIME: (
        "blinding error: the random blind shares a factor with the modulus; "
        "retry, and distrust the key if it happens again"
    ),
}


def check(status: int) -> None:
    if status == lib.CTP_RSA_FAULT:
        raise SigningFailure(
            "signing failure: the result did not pass its check and was withheld; "
            "the machine, or the key in its memory, is faulty"
        )
    if status != lib.CTP_RSA_OK:
        raise InvalidInput(_CAUSES.get(status, f"the key was refused with status {status}"))


def check_size(bits: int) -> None:
    if not MIN_BITS <= bits <= MAX_BITS:
        raise InvalidInput(f"the modulus has {bits} bits; it must have {SIZES}")


def new_scratch() -> CData:
    return ffi.new(_SCRATCH)


def seed() -> bytes:
    return os.urandom(32)


def public_number(name: str, value: Number) -> int:
    if isinstance(value, bytes | bytearray | memoryview):
        return int.from_bytes(frozen(name, value))
    number = integer(name, value)
    if number < 0:
        raise InvalidInput(f"{name} is negative")
    return number


def big_endian(number: int) -> bytes:
    return number.to_bytes((number.bit_length() + 7) // 8)


def secret_number(name: str, value: Number) -> CData:
    """Copy a number into MAX_BYTES of wiped memory, with zeros in front."""
    if not isinstance(value, bytes | bytearray | memoryview):
        value = big_endian(public_number(name, value))
    memory = view(name, value).cast("B")
    surplus = max(len(memory) - MAX_BYTES, 0)
    if any(memory[:surplus]):
        raise InvalidInput(f"{name} is too large: a key has at most {MAX_BITS} bits")
    copy, length = new_integer(), len(memory) - surplus
    ffi.memmove(copy + (MAX_BYTES - length), memory[surplus:], length)
    return copy


def equal(first: CData, second: CData) -> bool:
    return hmac.compare_digest(ffi.buffer(first, MAX_BYTES), ffi.buffer(second, MAX_BYTES))


class Modulus:
    """A modulus with RSA's public operations.

    Exponents are big-endian bytes, and secret values are arrays from `new_integer`.
    """

    __slots__ = ("bits", "encoding", "length", "n", "native")

    def __init__(self, checked: CData) -> None:
        """Copy a ctp_rsa_public_key that C has made."""
        self.native = ffi.new(_PUBLIC_KEY, checked)
        self.bits: int = checked.bits
        self.length: int = checked.bytes
        self.encoding: bytes = ffi.buffer(checked.n)[: self.length]
        self.n = int.from_bytes(self.encoding)

    @classmethod
    def from_int(cls, n: int) -> Self:
        """Load and validate a modulus. That costs about one full-length exponentiation."""
        check_size(n.bit_length())
        native, encoding = ffi.new(_PUBLIC_KEY), big_endian(n)
        check(lib.ctp_rsa_public_key_from_bytes(native, encoding, len(encoding)))
        # One step of Fermat's method: if a^2 - n is a square b^2, then n = (a - b)(a + b).
        excess = (math.isqrt(n) + 1) ** 2 - n
        if math.isqrt(excess) ** 2 == excess:
            check(lib.CTP_RSA_PRIMES_CLOSE)
        return cls(native[0])

    def new_array(self) -> CData:
        """Return an unwiped array for one value: either a public one, or one passed to `drain`."""
        return ffi.new(_BYTES, self.length)

    def open(self, signature: Buffer, e: bytes) -> CData:
        """Return signature^e: the encoding that it claims to sign."""
        signature = frozen("signature", signature)
        if len(signature) != self.length:
            raise MalformedSignature(
                f"invalid signature: it must be {self.length} bytes, not {len(signature)}"
            )
        encoded = self.new_array()
        power = lib.ctp_rsa_public_vartime
        status = power(encoded, signature, self.native, e, len(e), new_scratch())
        if status == lib.CTP_RSA_OUT_OF_RANGE:
            raise MalformedSignature("invalid signature: it is not below the modulus")
        check(status)
        return encoded

    def blind(self, encoded: CData, r: bytes, e: bytes) -> tuple[bytes, CData] | None:
        """Return the blinded message and 1/r, or None if r is 0 or not below the modulus."""
        blinded, inverse, blind = self.new_array(), new_integer(), new_integer(r)
        blind[0] &= 0xFF >> (-self.bits % 8)
        status = lib.ctp_rsa_blind(
            blinded, inverse, encoded, blind, self.native, e, len(e), new_scratch()
        )
        if status == lib.CTP_RSA_BLIND_OUT_OF_RANGE:
            return None
        check(status)
        return drain(blinded), inverse

    def unblind(self, blind_signature: Buffer, inverse: CData) -> bytes:
        blind_signature = frozen("blind_signature", blind_signature)
        if len(blind_signature) != self.length:
            raise MalformedSignature(
                f"unexpected input size: blind_signature must be {self.length} bytes, "
                f"not {len(blind_signature)}"
            )
        if blind_signature >= self.encoding:
            raise MalformedSignature("invalid signature: blind_signature is not below the modulus")
        signature = self.new_array()
        if lib.ctp_rsa_unblind(signature, blind_signature, inverse, self.native) != lib.CTP_RSA_OK:
            raise InvalidInput("the blinding state is damaged: its secret is out of range")
        return drain(signature)


class Factors:
    """Two primes in C memory, with RSA's private operations."""

    __slots__ = ("modulus", "native")

    def __init__(self, native: CData) -> None:
        self.native, self.modulus = native, Modulus(native.public_key)

    @classmethod
    def from_primes(cls, p: CData, q: CData) -> Self:
        native = _new_key()
        status = lib.ctp_rsa_key_from_primes(native, p, MAX_BYTES, q, MAX_BYTES)
        if status == lib.CTP_RSA_MODULUS_SIZE:
            check_size(
                (reveal(p) * reveal(q)).bit_length()
            )  # no key is made: no secret is at stake
        check(status)
        return cls(native)

    @classmethod
    def from_exponents(cls, modulus: Modulus, e: bytes, d: CData) -> Self:
        native = _new_key()
        recover = lib.ctp_rsa_key_from_exponents
        check(recover(native, modulus.native, e, len(e), d, MAX_BYTES, seed(), new_scratch()))
        return cls(native)

    def invert(self, e: bytes) -> CData:
        """Return the private exponents that undo e."""
        exponents = _new_exponents()
        check(lib.ctp_rsa_derive(exponents, self.native, e, len(e)))
        return exponents

    def check_exponent(self, exponents: CData, d: CData) -> None:
        check(lib.ctp_rsa_check_exponent(self.native, exponents, d, MAX_BYTES))

    def root(self, value: CData, exponents: CData, e: bytes, base_blinding: bool) -> bytes:
        """Return the e-th root of a value as long as the modulus, if it passes its check."""
        if type(base_blinding) is not bool:
            raise wrong_type("base_blinding", "bool", base_blinding)
        root, blind = self.modulus.new_array(), seed() if base_blinding else ffi.NULL
        private = lib.ctp_rsa_private
        check(private(root, value, self.native, exponents, e, len(e), blind, new_scratch()))
        return drain(root)


def reveal(number: CData) -> int:
    """Copy MAX_BYTES out as an integer, which can neither be wiped nor used in constant time."""
    return int.from_bytes(ffi.buffer(number, MAX_BYTES))
