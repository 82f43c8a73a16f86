"""SHA-1 and SHA-2 (FIPS 180-4)."""

from functools import cache

from .._sage import ZZ
from .words import from_words, pieces, rotate_left, to_words

NAMES = ("sha1", "sha224", "sha256", "sha384", "sha512", "sha512_224", "sha512_256")
_PRIMES = [n for n in range(410) if ZZ(n).is_prime()]

# For each word size: the rotations of Sigma, and the two rotations and the shift of sigma.
_AMOUNTS = {
    32: ((2, 13, 22), (6, 11, 25), (7, 18, 3), (17, 19, 10)),
    64: ((28, 34, 39), (14, 18, 41), (1, 8, 7), (19, 61, 6)),
}


@cache
def root(n: int, degree: int, bits: int) -> int:
    """Return a root of n, times 2^bits and rounded down."""
    return int(ZZ(n << (degree * bits)).nth_root(degree, truncate_mode=True)[0])


def _blocks(message: bytes, size: int) -> list[list[int]]:
    """Pad, and split into blocks of 16 words of this many bytes."""
    zeros = -(len(message) + 1 + 2 * size) % (16 * size)
    padded = message + b"\x80" + bytes(zeros) + (8 * len(message)).to_bytes(2 * size)
    return [to_words(block, size, "big") for block in pieces(padded, 16 * size)]


def _choose(x: int, y: int, z: int) -> int:
    return x & y ^ ~x & z


def _majority(x: int, y: int, z: int) -> int:
    return x & y ^ x & z ^ y & z


def _parity(x: int, y: int, z: int) -> int:
    return x ^ y ^ z


def sha1(message: bytes) -> bytes:
    H = to_words(bytes.fromhex("0123456789abcdef fedcba9876543210 f0e1d2c3"), 4, "little")
    for W in _blocks(message, 4):
        for t in range(16, 80):
            W.append(rotate_left(W[t - 3] ^ W[t - 8] ^ W[t - 14] ^ W[t - 16], 1, 32))
        a, b, c, d, e = H
        for t in range(80):
            f, n = ((_choose, 2), (_parity, 3), (_majority, 5), (_parity, 10))[t // 20]
            T = (rotate_left(a, 5, 32) + f(b, c, d) + e + root(n, 2, 30) + W[t]) % 2**32
            a, b, c, d, e = T, a, rotate_left(b, 30, 32), c, d
        H = [(old + new) % 2**32 for old, new in zip(H, (a, b, c, d, e), strict=True)]
    return from_words(H, 4, "big")


def sha2(H: list[int], message: bytes, w: int) -> bytes:
    """Return the whole state after hashing from the start H, with words of w bits."""

    def Sigma(i: int, x: int) -> int:
        return _parity(*(rotate_left(x, -n, w) for n in _AMOUNTS[w][i]))

    def sigma(i: int, x: int) -> int:
        first, second, shift = _AMOUNTS[w][2 + i]
        return rotate_left(x, -first, w) ^ rotate_left(x, -second, w) ^ (x >> shift)

    rounds = 64 if w == 32 else 80
    for W in _blocks(message, w // 8):
        for t in range(16, rounds):
            W.append((sigma(1, W[t - 2]) + W[t - 7] + sigma(0, W[t - 15]) + W[t - 16]) % 2**w)
        a, b, c, d, e, f, g, h = H
        for t in range(rounds):
            T1 = h + Sigma(1, e) + _choose(e, f, g) + root(_PRIMES[t], 3, w) + W[t]
            T2 = Sigma(0, a) + _majority(a, b, c)
            a, b, c, d, e, f, g, h = (T1 + T2) % 2**w, a, b, c, (d + T1) % 2**w, e, f, g
        H = [(old + new) % 2**w for old, new in zip(H, (a, b, c, d, e, f, g, h), strict=True)]
    return from_words(H, w // 8, "big")


def digest(name: str, message: bytes) -> bytes:
    if name == "sha1":
        return sha1(message)
    bits, fractions = int(name[-3:]), [root(p, 2, 64) % 2**64 for p in _PRIMES[:16]]
    if name.startswith("sha512_"):
        changed = [x ^ 0xA5A5A5A5A5A5A5A5 for x in fractions[:8]]
        H, w = to_words(sha2(changed, b"SHA-512/%d" % bits, 64), 8, "big"), 64
    else:
        H, w = {
            224: ([x % 2**32 for x in fractions[8:]], 32),
            256: ([x >> 32 for x in fractions[:8]], 32),
            384: (fractions[8:], 64),
            512: (fractions[:8], 64),
        }[bits]
    return sha2(H, message, w)[: bits // 8]
