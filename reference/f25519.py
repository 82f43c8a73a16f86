"""The field of p = 2^255 - 19, with the sign and square-root conventions of RFC 9496."""

from ._sage import GF, Element

p = 2**255 - 19
F = GF(p)


def is_negative(x: Element) -> bool:
    """Return whether x is negative, which RFC 9496 defines as having an odd representative."""
    return int(x) % 2 == 1


def absolute(x: Element) -> Element:
    return -x if is_negative(x) else x


def sqrt(x: Element) -> Element:
    """Return the non-negative root of a square."""
    return absolute(x.sqrt(extend=False))


# As p = 5 (mod 8), -1 is a square and its root is not.
sqrt_m1 = sqrt(F(-1))
assert not sqrt_m1.is_square()


def inverse(x: Element) -> Element:
    """Return 1/x, or 0 for 0."""
    return x ** (p - 2)


def sqrt_ratio(u: Element, v: Element) -> tuple[bool, Element]:
    """Return True and the root of u/v, or else False and the root of sqrt(-1) * u/v."""
    if v == 0:
        return bool(u == 0), F(0)
    if (u / v).is_square():
        return True, sqrt(u / v)
    return False, sqrt(sqrt_m1 * u / v)


def from_bytes(data: bytes) -> Element:
    """Read a little-endian integer and reduce it."""
    return F(int.from_bytes(data, "little"))


def from_low_bits(data: bytes) -> Element:
    """Read the low 255 bits of 32 bytes and reduce them."""
    return F(int.from_bytes(data, "little") % 2**255)


def to_bytes(x: Element) -> bytes:
    """Write an element, or any integer below 2^256, as 32 little-endian bytes."""
    return int(x).to_bytes(32, "little")
