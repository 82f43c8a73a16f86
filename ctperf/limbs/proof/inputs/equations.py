"""Solving for one operand: modulo p, and modulo a power of two."""

from ...._params.number_theory import square_root


def solve_quadratic(a: int, b: int, c: int, prime: int) -> int | None:
    """Return a root of a x^2 + b x + c modulo an odd prime; None if it has none or is constant."""
    if a % prime == 0:
        return -c * pow(b, -1, prime) % prime if b % prime else None
    root = square_root((b * b - 4 * a * c) % prime, prime)
    return None if root is None else (root - b) * pow(2 * a, -1, prime) % prime


def dyadic_quotient(product: int, factor: int, bits: int) -> int:
    """Return x with factor * x = product modulo 2^bits.

    If the factor is even, the low bits of the product that it cannot reach are ignored.
    """
    factor %= 1 << bits
    if factor == 0:
        return 0
    shift = (factor & -factor).bit_length() - 1
    modulus = 1 << (bits - shift)
    return (product >> shift) * pow(factor >> shift, -1, modulus) % modulus


def dyadic_root(square: int, bits: int) -> int:
    """Return a square root modulo 2^bits, after setting the low bits of `square` to 001.

    Every odd square ends in those bits. Newton's iteration y <- y (3 - square y^2) / 2 converges to
    1 / sqrt(square), nearly doubling the correct bits each time (Hensel lifting).
    """
    square, inverse = (square & ~7) | 1, 1
    for _ in range(bits.bit_length() + 1):
        inverse = inverse * ((3 - square * inverse * inverse) // 2) % (2 << bits)
    return square * inverse % (1 << bits)
