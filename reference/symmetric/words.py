"""Words and byte strings."""

from collections.abc import Iterable
from typing import Literal

Order = Literal["big", "little"]


def pieces(data: bytes, size: int) -> list[bytes]:
    return [data[i : i + size] for i in range(0, len(data), size)]


def to_words(data: bytes, size: int, order: Order) -> list[int]:
    return [int.from_bytes(piece, order) for piece in pieces(data, size)]


def from_words(words: Iterable[int], size: int, order: Order) -> bytes:
    return b"".join(word.to_bytes(size, order) for word in words)


def rotate_left(x: int, count: int, bits: int) -> int:
    """Rotate a word left, or right if the count is negative."""
    x, count = x % (1 << bits), count % bits
    return ((x << count) | (x >> (bits - count))) % (1 << bits)


def xor(data: bytes, mask: bytes) -> bytes:
    """XOR data with a mask, which may be longer."""
    return bytes(a ^ b for a, b in zip(data, mask[: len(data)], strict=True))
