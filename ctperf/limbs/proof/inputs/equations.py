"""Solving for one operand: modulo p, and modulo a power of two."""

from ...._params.number_theory import square_root


def solve_quadratic(a: int, b: int, c: int, prime: int) -> int | None:
    """A root of a x^2 + b x + c modulo an odd prime, if it has one and is not constant."""
    if a % prime == 0:
        return -c * pow(b, -1, prime) % prime if b % prime else None
    root = square_root((b * b - 4 * a * c) % prime, prime)
    return None if root is None else (root - b) * pow(2 * a, -1, prime) % prime


def dyadic_quotient(product: int, factor: int, bits: int) -> int:
    """An x with factor * x = product modulo 2^bits, but for the low bits that an even factor
    cannot reach.
    """
    factor %= 1 << bits
    if factor == 0:
        return 0
    shift = _twos(factor)
    modulus = 1 << bits - shift
    return (product >> shift) * pow(factor >> shift, -1, modulus) % modulus


def dyadic_root(square: int, bits: int) -> int:
    """An x whose square has the same low `bits` bits, but for the lowest three: those are 001."""
    square, inverse = square & ~7 | 1, 1
    for _ in range(bits.bit_length() + 1):
        inverse = inverse * ((3 - square * inverse * inverse) // 2) % (2 << bits)
    return square * inverse % (1 << bits)


def _twos(number: int) -> int:
    return (number & -number).bit_length() - 1
