"""AES (FIPS 197), and counter mode (SP 800-38A). Byte 4c + r of a block is in row r, column c."""

from functools import cache, reduce

from .._sage import GF, Element, PolynomialRing
from .words import pieces, rotate_left, xor

_x = PolynomialRing(GF(2), "x").gen()
_MODULUS = _x**8 + _x**4 + _x**3 + _x + 1


def _element(byte: int) -> Element:
    return _x.parent()([(byte >> i) & 1 for i in range(8)])


def _byte(element: Element) -> int:
    return sum(int(bit) << i for i, bit in enumerate(element % _MODULUS))


@cache
def times(a: int, b: int) -> int:
    return _byte(_element(a) * _element(b))


def _substitute(byte: int) -> int:
    inverse = _byte(_element(byte).inverse_mod(_MODULUS)) if byte else 0
    return reduce(int.__xor__, (rotate_left(inverse, n, 8) for n in range(5)), 0x63)


SBOX = bytes(map(_substitute, range(256)))
INVERSE_SBOX = bytes(map(SBOX.index, range(256)))


@cache
def round_keys(key: bytes) -> list[bytes]:
    assert len(key) in (16, 24, 32)
    w, Nk = pieces(key, 4), len(key) // 4
    for i in range(Nk, 4 * (Nk + 7)):
        last = w[-1]
        if i % Nk == 0:
            constant = bytes([_byte(_x ** (i // Nk - 1)), 0, 0, 0])
            last = xor((last[1:] + last[:1]).translate(SBOX), constant)
        elif Nk == 8 and i % Nk == 4:
            last = last.translate(SBOX)
        w.append(xor(w[i - Nk], last))
    return pieces(b"".join(w), 16)


def _shift_rows(state: bytes, direction: int) -> bytes:
    return bytes(state[(i + 4 * direction * (i % 4)) % 16] for i in range(16))


def _mix_columns(state: bytes, row: tuple[int, int, int, int]) -> bytes:
    """Multiply each column by the circulant matrix with this first row."""
    return bytes(
        reduce(int.__xor__, (times(row[j - r], column[j]) for j in range(4)))
        for column in pieces(state, 4)
        for r in range(4)
    )


def encrypt(key: bytes, block: bytes) -> bytes:
    first, *middle, last = round_keys(key)
    state = xor(block, first)
    for round_key in middle:
        state = xor(_mix_columns(_shift_rows(state.translate(SBOX), 1), (2, 3, 1, 1)), round_key)
    return xor(_shift_rows(state.translate(SBOX), 1), last)


def decrypt(key: bytes, block: bytes) -> bytes:
    first, *middle, last = round_keys(key)
    state = _shift_rows(xor(block, last), -1).translate(INVERSE_SBOX)
    for round_key in reversed(middle):
        state = _mix_columns(xor(state, round_key), (14, 11, 13, 9))
        state = _shift_rows(state, -1).translate(INVERSE_SBOX)
    return xor(state, first)


def ctr(key: bytes, counter_block: bytes, data: bytes) -> bytes:
    start = int.from_bytes(counter_block)
    return b"".join(
        xor(piece, encrypt(key, ((start + i) % 2**128).to_bytes(16)))
        for i, piece in enumerate(pieces(data, 16))
    )
