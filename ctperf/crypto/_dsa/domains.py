"""The parameters p, q and g: checking them, and finding new ones. All of this is public."""

import secrets
from functools import cache, lru_cache
from math import gcd, prod
from typing import NamedTuple

from ..._core import ffi, lib
from ...errors import InvalidInput
from .._memory import CData, export
from .._rsa.arithmetic import MAX_BITS, big_endian, new_scratch, seed

MIN_BITS = 1024
Q_BITS = (160, 224, 256)
_ROUNDS = 32  # of Miller-Rabin: a composite passes each with probability at most 1/4


class Domain(NamedTuple):
    p: int
    q: int
    g: int
    native: CData
    """Its `ctp_dsa_domain *`."""
    arrays: tuple[CData, ...]
    """What that points to."""

    @property
    def numbers(self) -> tuple[int, int, int]:
        return self.p, self.q, self.g


@lru_cache(maxsize=16)
def checked(p: int, q: int, g: int) -> Domain:
    """Return the domain with these parameters. Raises InvalidInput unless they are valid."""
    _check_size(p.bit_length())
    if q.bit_length() not in Q_BITS:
        raise InvalidInput(f"q has {q.bit_length()} bits; it must have 160, 224 or 256")
    if p % q != 1:
        raise InvalidInput("the parameters are inconsistent: q does not divide p - 1")
    for name, number in (("q", q), ("p", p)):
        if not _is_prime(number):
            raise InvalidInput(f"{name} is not prime")
    check_order("g", g, p, q)
    length = len(big_endian(p))
    encodings = big_endian(p), big_endian(q), g.to_bytes(length)
    arrays = tuple(ffi.new("uint8_t[]", list(encoding)) for encoding in encodings)
    return Domain(p, q, g, ffi.new("ctp_dsa_domain *", (*arrays, length, len(arrays[1]))), arrays)


def check_order(name: str, value: int, p: int, q: int) -> None:
    if not 1 < value < p:
        raise InvalidInput(f"{name} is out of range: it must be above 1 and below p")
    if _power(value, q, p) != 1:
        raise InvalidInput(f"{name} is outside the subgroup of order q")


def generate(bits: int) -> Domain:
    """Generate random parameters. There is no seed from which others could verify the choice."""
    _check_size(bits)
    q = 1
    while not _is_prime(q):
        q = _of_size(160 if bits < 2048 else 256) | 1
    p = 1
    while p.bit_length() != bits or not _is_prime(p):
        p = _of_size(bits) // (2 * q) * 2 * q + 1
    g = 1
    while g == 1:
        g = _power(1 + secrets.randbelow(p - 1), (p - 1) // q, p)
    return checked(p, q, g)


def _check_size(bits: int) -> None:
    if not MIN_BITS <= bits <= MAX_BITS:
        shown = f"{bits} bits" if abs(bits) < 10**9 else "an absurd size"
        raise InvalidInput(f"p has {shown}; it must have {MIN_BITS} to {MAX_BITS} bits")


def _of_size(bits: int) -> int:
    return secrets.randbits(bits) | (1 << (bits - 1))


@cache
def _multiple_of_small_primes() -> int:
    return prod(n for n in range(2, 4096) if n == 2 or pow(2, n - 1, n) == 1)


def _is_prime(number: int) -> bool:
    """Test a number that is 1 or above 4096, with the C library's Miller-Rabin.

    It is not `number_theory.is_prime`, because Python's integers are slow at these sizes.
    """
    if number == 1 or gcd(number, _multiple_of_small_primes()) != 1:
        return False
    digits = big_endian(number)
    status = lib.ctp_rsa_test_prime(digits, len(digits), False, _ROUNDS, seed(), new_scratch())
    return bool(status == lib.CTP_RSA_OK)


def _power(base: int, exponent: int, p: int) -> int:
    modulus, digits = big_endian(p), big_endian(exponent)
    length = len(modulus)
    out = ffi.new("uint8_t[]", length)
    lib.ctp_bignum_power(
        out, base.to_bytes(length), digits, len(digits), modulus, length, new_scratch()
    )
    return int.from_bytes(export(out))
