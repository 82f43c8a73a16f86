"""The group ristretto255 (RFC 9496), from its definition.

It is 2E/E[4]: the even points of edwards25519, where two are the same element if they differ by
a point of order 4 or less. The RFC's straight-line formulas share one square root between several
steps; here each step stands alone, in affine coordinates.
"""

from . import edwards25519, f25519
from ._sage import Element
from .edwards import Point
from .edwards25519 import curve, identity
from .f25519 import absolute, is_negative, p, sqrt, sqrt_m1, sqrt_ratio

d = curve.d
generator = edwards25519.base
four_torsion = edwards25519.torsion[::2]
sqrt_ad_minus_one = -sqrt(curve.a * d - 1)


def equal(P: Point, Q: Point) -> bool:
    return P - Q in four_torsion


def _is_representative(P: Point) -> bool:
    """Return whether this is the one point, of an element's four, that is encoded."""
    return P.y not in (0, -1) and not is_negative(P.x) and not is_negative(P.x * P.y)


def encode(P: Point) -> bytes:
    """Write the coordinate s of the representative on the Jacobi quartic."""
    (Q,) = (P + T for T in four_torsion if _is_representative(P + T))
    return f25519.to_bytes(sqrt((1 - Q.y) / (1 + Q.y)))


def decode(encoding: bytes) -> Point:
    """Invert `encode`. Raises ValueError for any bytes that it does not write."""
    if len(encoding) != 32 or int.from_bytes(encoding, "little") >= p:
        raise ValueError("s is not a canonical field element")
    s = f25519.from_bytes(encoding)
    if is_negative(s):
        raise ValueError("s is negative")
    if s**2 == -1:
        raise ValueError("y is infinite")
    y = (1 - s**2) / (1 + s**2)
    if not curve.x_squared(y).is_square():
        raise ValueError("x^2 is not a square")
    P = curve(sqrt(curve.x_squared(y)), y)
    if not _is_representative(P):
        raise ValueError("y is zero" if y == 0 else "x*y is negative")
    return P


def elligator(r0: Element) -> Point:
    """Map a field element to (s, t) on the Jacobi quartic, and from there by an isogeny."""
    r = sqrt_m1 * r0**2
    D = (-1 - d * r) * (r + d)
    if D == 0:
        return identity
    is_square, root = sqrt_ratio((r + 1) * (1 - d**2), D)
    s, c = (root, -1) if is_square else (-absolute(root * r0), r)
    t = c * (r - 1) * (d - 1) ** 2 / D - 1
    return curve(2 * s / (t * sqrt_ad_minus_one), (1 - s**2) / (1 + s**2))


def derive(uniform: bytes) -> Point:
    """Map 64 uniform bytes to a uniform element. One half alone would reach only some."""
    r0, r1 = f25519.from_low_bits(uniform[:32]), f25519.from_low_bits(uniform[32:])
    return elligator(r0) + elligator(r1)
