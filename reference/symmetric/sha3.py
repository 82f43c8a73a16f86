"""SHA-3 and SHAKE (FIPS 202)."""

from itertools import product

from .._sage import GF, PolynomialRing
from .words import from_words, pieces, rotate_left, to_words, xor

NAMES = ("sha3_224", "sha3_256", "sha3_384", "sha3_512", "shake_128", "shake_256")
_LANES = [(x, y) for y, x in product(range(5), repeat=2)]


def _round_constants() -> list[int]:
    x = PolynomialRing(GF(2), "x").gen()
    rc = [int((x**t % (x**8 + x**6 + x**5 + x**4 + 1))[0]) for t in range(7 * 24)]
    return [sum(rc[7 * i + j] << (2**j - 1) for j in range(7)) for i in range(24)]


def _offsets() -> dict[tuple[int, int], int]:
    offsets, x, y = {(0, 0): 0}, 1, 0
    for t in range(24):
        offsets[x, y] = (t + 1) * (t + 2) // 2
        x, y = y, (2 * x + 3 * y) % 5
    return offsets


ROUND_CONSTANTS, OFFSETS = _round_constants(), _offsets()


def permute(state: bytes) -> bytes:
    """Keccak-f[1600]. The five lines of a round are theta, rho, pi, chi and iota."""
    A = dict(zip(_LANES, to_words(state, 8, "little"), strict=True))
    for constant in ROUND_CONSTANTS:
        C = [A[x, 0] ^ A[x, 1] ^ A[x, 2] ^ A[x, 3] ^ A[x, 4] for x in range(5)]

        A = {(x, y): A[x, y] ^ C[x - 1] ^ rotate_left(C[(x + 1) % 5], 1, 64) for x, y in _LANES}
        A = {lane: rotate_left(A[lane], OFFSETS[lane], 64) for lane in _LANES}
        A = {(x, y): A[(x + 3 * y) % 5, x] for x, y in _LANES}
        A = {(x, y): A[x, y] ^ ~A[(x + 1) % 5, y] & A[(x + 2) % 5, y] for x, y in _LANES}
        A[0, 0] ^= constant
    return from_words((A[lane] for lane in _LANES), 8, "little")


def sponge(rate: int, message: bytes, suffix: int, length: int) -> bytes:
    """Absorb and squeeze. The suffix byte has the domain bits, then the first padding bit."""
    padded = bytearray(message + bytes([suffix]) + bytes(-(len(message) + 1) % rate))
    padded[-1] |= 0x80
    state = bytes(200)
    for block in pieces(bytes(padded), rate):
        state = permute(xor(state, block.ljust(200, b"\0")))
    output = state[:rate]
    while len(output) < length:
        state = permute(state)
        output += state[:rate]
    return output[:length]


def digest(name: str, message: bytes, length: int | None = None) -> bytes:
    size = int(name[-3:]) // 8
    if name.startswith("sha3"):
        return sponge(200 - 2 * size, message, 0b110, size)
    assert length is not None, "SHAKE needs a length"
    return sponge(200 - 2 * size, message, 0b11111, length)
