"""Points as bytes: x, then y unless compressed, each big-endian with c1 before c0.

Flags lie in the top bits of the first byte, which p leaves free. Where there are three, they are
Zcash's. Where there are two, they are gnark-crypto's, and zeros stand for uncompressed infinity.
"""

from .._sage import Element
from .groups import Group, is_larger, lift
from .tower import coefficients, from_coefficients

# The flags of (compressed, infinity, larger y).
_FLAGS = {
    3: {(0, 0, 0): 0b000, (0, 1, 0): 0b010, (1, 0, 0): 0b100, (1, 0, 1): 0b101, (1, 1, 0): 0b110},
    2: {(0, 0, 0): 0b00, (0, 1, 0): 0b00, (1, 0, 0): 0b10, (1, 0, 1): 0b11, (1, 1, 0): 0b01},
}


def coefficient_bytes(group: Group) -> int:
    return -(-group.p.bit_length() // 8)


def flag_bits(group: Group) -> int:
    return min(3, 8 * coefficient_bytes(group) - group.p.bit_length())


def encode(group: Group, P: Element, compressed: bool = True) -> bytes:
    X, Y = P.xy() if P else (group.field(0), group.field(0))
    numbers = [c for a in ([X] if compressed else [X, Y]) for c in reversed(coefficients(a))]
    body = b"".join(c.to_bytes(coefficient_bytes(group), "big") for c in numbers)
    flags = _FLAGS[flag_bits(group)][compressed, not P, compressed and is_larger(Y)]
    return bytes([body[0] | (flags << (8 - flag_bits(group)))]) + body[1:]


def decode(group: Group, encoding: bytes) -> Element:
    """Invert `encode`, with no subgroup test. Raises ValueError for bytes it does not write."""
    size, degree, bits = coefficient_bytes(group), int(group.field.degree()), flag_bits(group)
    if len(encoding) not in (degree * size, 2 * degree * size):
        raise ValueError("the encoding has the wrong length")
    compressed = len(encoding) == degree * size
    if encoding == encode(group, group.identity, compressed):
        return group.identity
    flags = encoding[0] >> (8 - bits)
    if flags not in {_FLAGS[bits][compressed, 0, larger] for larger in (0, compressed)}:
        raise ValueError("the flags do not suit the rest")
    body = bytes([encoding[0] % 2 ** (8 - bits)]) + encoding[1:]
    numbers = [int.from_bytes(body[at : at + size], "big") for at in range(0, len(body), size)]
    if max(numbers) >= group.p:
        raise ValueError("a coordinate is not canonical")
    X, Y = (from_coefficients(group.field, c[::-1]) for c in (numbers[:degree], numbers[-degree:]))
    if not compressed and X**3 + group.b != Y**2:
        raise ValueError("the point is not on the curve")
    P = group.E(lift(group.b, X, flags == _FLAGS[bits][1, 0, 1]) if compressed else (X, Y))
    if encode(group, P, compressed) != encoding:
        raise ValueError("the sign of y = 0 is not canonical")
    return P
