"""UMAC (RFC 4418), in the RFC's names."""

from functools import cache, lru_cache

from .._sage import ZZ
from . import aes
from .words import pieces, to_words, xor


@cache
def prime(bits: int) -> int:
    """Return the largest prime of this many bits."""
    return int(ZZ(2**bits).previous_prime())


@cache
def kdf(key: bytes, index: int, length: int) -> bytes:
    return aes.ctr(key, index.to_bytes(8) + (1).to_bytes(8), bytes(length))


def pdf(key: bytes, nonce: bytes, length: int) -> bytes:
    index = nonce[-1] % (16 // length)
    block = (nonce[:-1] + bytes([nonce[-1] ^ index])).ljust(16, b"\0")
    return aes.encrypt(kdf(key, 0, 16), block)[index * length :][:length]


@lru_cache(64)  # long test messages repeat their chunks
def l1_chunk(key: bytes, chunk: bytes) -> int:
    """NH of up to 1024 bytes, plus their length in bits."""
    padded = chunk + bytes(-len(chunk) % 32 if chunk else 32)
    pairs = zip(to_words(padded, 4, "little"), to_words(key, 4, "big"), strict=False)
    x = [(m + k) % 2**32 for m, k in pairs]
    return (sum(x[i] * x[i + 4] for i in range(len(x)) if i % 8 < 4) + 8 * len(chunk)) % 2**64


def poly(key: bytes, message: bytes) -> int:
    """The RFC's POLY hash. Its words are as long as its key."""
    bits = 8 * len(key)
    p, k = prime(bits), int.from_bytes(key) & int.from_bytes(b"\1\xff\xff\xff" * (bits // 32))
    offset, marker, y = 2**bits - p, p - 1, 1
    for m in to_words(message, len(key), "big"):
        for word in (marker, m - offset) if m >= 2**bits - 2 ** (bits - 32) else (m,):
            y = (k * y + word) % p
    return y


def l2(key: bytes, message: bytes) -> int:
    y, rest = poly(key[:8], message[: 2**17]), message[2**17 :]
    if rest:
        y = poly(key[8:], y.to_bytes(16) + rest + b"\x80" + bytes(-(len(rest) + 1) % 16))
    return y


def l3(key: bytes, pad: bytes, y: int) -> bytes:
    pairs = zip(to_words(y.to_bytes(16), 2, "big"), to_words(key, 8, "big"), strict=True)
    return xor((sum(m * k for m, k in pairs) % prime(36) % 2**32).to_bytes(4), pad)


def uhash(key: bytes, message: bytes, length: int) -> bytes:
    result, chunks = b"", pieces(message, 1024) or [b""]
    for i in range(length // 4):
        l1_key = kdf(key, 1, 1024 + 48)[16 * i :][:1024]
        A = b"".join(l1_chunk(l1_key, chunk).to_bytes(8) for chunk in chunks)
        B = l2(pieces(kdf(key, 2, 96), 24)[i], A) if len(chunks) > 1 else int.from_bytes(A)
        result += l3(pieces(kdf(key, 3, 256), 64)[i], pieces(kdf(key, 4, 16), 4)[i], B)
    return result


def tag(key: bytes, nonce: bytes, message: bytes, length: int) -> bytes:
    assert len(key) == 16
    assert 1 <= len(nonce) <= 16
    assert length in (4, 8, 12, 16)
    return xor(uhash(key, message, length), pdf(key, nonce, length))
