"""Symmetric vectors: the ends of blocks, counters that carry, and UMAC's rare words."""

from .. import symmetric
from ..symmetric import aes, salsa20, umac
from ..symmetric.words import from_words, to_words, xor
from .inputs import Cases, Stream, Suite

_BLOCK_BYTES = (64, 64, 64, 128, 128, 128, 128, 144, 136, 104, 72, 168, 136)


def suites() -> dict[str, Suite]:
    groups = (_digest, _aes_block, _aes_ctr, _salsa20, _umac, _xor)
    names = (group.__name__[1:] for group in groups)
    return {
        "symmetric": {n: g(Stream(f"symmetric/{n}")) for n, g in zip(names, groups, strict=True)}
    }


def _digest(stream: Stream) -> Cases:
    for name, size in zip(symmetric.HASHES, _BLOCK_BYTES, strict=True):
        last_fit = size - size // 8 - 1  # in SHA-1 and SHA-2, with the padding
        for length in (0, last_fit, last_fit + 1, size - 1, size, 3 * size + 1):
            message = stream.take(length)
            digest = symmetric.digest(name, message, length + 1)
            yield {"hash": name, "message": message, "digest": digest}


def _aes_block(stream: Stream) -> Cases:
    for size in (16, 24, 32):
        # Under a key of zeros, the first round of these blocks meets every entry of the S-box.
        inputs = [(bytes(size), bytes(range(256)))]
        inputs += [(stream.take(size), stream.take(16 * count)) for count in (1, 2, 3, 19)]
        for key, plaintext in inputs:
            blocks = (aes.encrypt(key, plaintext[i : i + 16]) for i in range(0, len(plaintext), 16))
            yield {"key": key, "plaintext": plaintext, "ciphertext": b"".join(blocks)}


def _aes_ctr(stream: Stream) -> Cases:
    for bits in (8, 32, 64, 96, 128):
        for size, before, length in ((16, 1, 33), (24, 5, 130), (32, 19, 400)):
            key, plaintext = stream.take(size), stream.take(length)
            counter = stream.take(16 - bits // 8) + (2**bits - before).to_bytes(bits // 8)
            ciphertext = aes.ctr(key, counter, plaintext)
            yield {"key": key, "counter": counter, "plaintext": plaintext, "ciphertext": ciphertext}


def _salsa20(stream: Stream) -> Cases:
    for bits in (32, 64):
        for size, before, length in ((16, 1, 65), (32, 3, 500), (32, 17, 1300)):
            key, nonce, plaintext = stream.take(size), stream.take(8), stream.take(length)
            yield {
                "key": key,
                "nonce": nonce,
                "counter": (2**bits - before).to_bytes(8),
                "plaintext": plaintext,
                "ciphertext": salsa20.encrypt(key, nonce, plaintext, 2**bits - before),
            }


def chunk_with_hash(key: bytes, target: int, length: int) -> bytes:
    """Return bytes that the first stream's layer 1 takes to `target`, in three products."""
    high, low = divmod((target - 8 * length) % 2**64, 2**32)
    sums = [high, high, low, 0, 2**32 - 1, 1, 1, 0] + [0] * (length // 4 - 8)
    l1_key = umac.kdf(key, 1, 1024 + 48)[:1024]
    words = ((s - k) % 2**32 for s, k in zip(sums, to_words(l1_key, 4, "big"), strict=False))
    chunk = from_words(words, 4, "little")
    assert umac.l1_chunk(l1_key, chunk) == target
    return chunk


def _umac(stream: Stream) -> Cases:
    """Yield UMAC's cases. A message is `pattern` taken `repeat` times, and then `suffix`."""
    key = stream.take(16)

    def case(note: str, pattern: bytes, repeat: int, suffix: bytes, size: int) -> dict[str, object]:
        nonce = stream.take(1 + stream.below(16))
        parts = {"pattern": pattern, "repeat": repeat, "suffix": suffix}
        tag = umac.tag(key, nonce, pattern * repeat + suffix, size)
        return {"note": note, "key": key, "nonce": nonce, **parts, "tag": tag}

    for length in (0, 1, 31, 32, 33, 1023, 1024, 1025, 2048, 2081):
        for size in (4, 8, 12, 16):
            repeat, rest = divmod(length, 37)
            yield case("length", stream.take(37), repeat, stream.take(rest), size)

    p, threshold = umac.prime(64), 2**64 - 2**32
    filler = stream.take(16)
    for word in (0, threshold - 1, threshold, threshold + 58, p - 1, p, 2**64 - 1):
        yield case("edge word", filler, 64, chunk_with_hash(key, word, 32), 4)
    # After two chunks the polynomial is k^2 + k m1 + m2, so the last chunk can steer it.
    l1_key, l2_key = umac.kdf(key, 1, 1024 + 48)[:1024], umac.kdf(key, 2, 96)[:8]
    without_last = umac.poly(l2_key, umac.l1_chunk(l1_key, filler * 64).to_bytes(8) + bytes(8))
    for result in (0, 1, 58, 59, p - 1):
        last = chunk_with_hash(key, (result - without_last) % p, 32)
        yield case("edge result", filler, 64, last, 4)

    for repeat, suffix in ((0, b""), (0, b"\1"), (64, b"\1"), (128, b"\1")):
        yield case("around 16 MiB", filler, 2**20 + repeat, suffix, 8)
    marked = chunk_with_hash(key, threshold, 1024)
    yield case("marker in a wide word", filler, 2**20, marked + chunk_with_hash(key, 0, 32), 4)


def _xor(stream: Stream) -> Cases:
    for length in (1, 7, 8, 127, 128, 301):
        a, b = stream.take(length), stream.take(length)
        yield {"a": a, "b": b, "xor": xor(a, b)}
