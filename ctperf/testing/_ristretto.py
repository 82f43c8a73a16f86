"""Finds elements of ristretto255 in Python integers, without Sage."""

from itertools import count

from .._params.curves import D25519, P25519
from .._params.number_theory import even_root, is_square

RISTRETTO_GENERATOR_S = 0x762D8DE04559A6B68DDD82A56A0BE3585F5100C561A984A8714EBC6A0AAEF2E2


def _edwards_x_squared(y: int) -> int:
    return (y * y - 1) * pow(D25519 * y * y + 1, -1, P25519) % P25519


def lift_ristretto(start: int) -> bytes:
    """Return the first encoding of a ristretto255 element from about `start` on."""
    p = P25519
    for s in (n % (p + 1) for n in count(start - start % 2, 2)):
        if (1 + s * s) % p and (y := (1 - s * s) * pow(1 + s * s, -1, p) % p):
            x_squared = _edwards_x_squared(y)
            if is_square(x_squared, p) and even_root(x_squared, p) * y % p % 2 == 0:
                break
    return s.to_bytes(32, "little")
