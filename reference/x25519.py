"""X25519 (RFC 7748): what it means, as a multiple of a point, and how it is computed."""

from . import f25519
from ._sage import Element
from .edwards import montgomery_curve
from .f25519 import F

A = F(486662)
base = f25519.to_bytes(9)

# Every u belongs to a point of B*v^2 = u^3 + A*u^2 + u with B = 1, or with the non-square B = 2.
curve, twist = montgomery_curve(A, F(1)), montgomery_curve(A, F(2))


def clamp(private: bytes) -> int:
    """Return a multiple of 8 in [2^254, 2^255)."""
    return 2**254 + int.from_bytes(private, "little") % 2**254 // 8 * 8


def multiply(k: int, u: Element) -> Element:
    """Return the u coordinate of k times a point at u. Infinity is written as 0."""
    right = u**3 + A * u**2 + u
    B, E = (1, curve) if right.is_square() else (2, twist)
    v = f25519.sqrt(right / B)
    Q = k * E.point([B * u, B**2 * v, F(1)], check=False)
    return F(0) if Q.is_zero() else Q[0] / B


def ladder(k: int, u: Element) -> Element:
    """Compute `multiply` for even k with Montgomery's ladder, which never needs v."""

    def double(X: Element, Z: Element) -> tuple[Element, Element]:
        return (X**2 - Z**2) ** 2, 4 * X * Z * (X**2 + A * X * Z + Z**2)

    def add(X: Element, Z: Element, X1: Element, Z1: Element) -> tuple[Element, Element]:
        return (X * X1 - Z * Z1) ** 2, u * (X * Z1 - Z * X1) ** 2

    # These are [n]P and [n + 1]P, where n is the part of k that has been read.
    low, high = (F(1), F(0)), (u, F(1))
    for i in reversed(range(255)):
        middle = add(*low, *high)
        low, high = (middle, double(*high)) if (k >> i) & 1 else (double(*low), middle)
    return low[0] * f25519.inverse(low[1])


def exchange(private: bytes, public: bytes) -> bytes:
    """The function X25519. Its result is zero just when the point has small order."""
    return f25519.to_bytes(multiply(clamp(private), f25519.from_low_bits(public)))


def public_key(private: bytes) -> bytes:
    return exchange(private, base)


def small_order_coordinates() -> list[int]:
    """Return each u whose point, on the curve or its twist, is sent to infinity by 8."""
    return sorted(int(u) for u in curve.division_polynomial(8).roots(multiplicities=False))
