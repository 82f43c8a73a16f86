"""The vectors of the hashes, the ciphers and UMAC as cases for the runner."""

import os

from support import symmetric

SUITES = ("symmetric",)
WHOLE, PIECES = bytes(4), (37).to_bytes(4)


def _rows(group, c, piece):
    if group == "digest":
        yield "hash", c.hash.encode(), piece, c.message, c.digest
    elif group == "aes_ctr":
        yield "aes_ctr", c.key, c.counter, piece, c.plaintext, c.ciphertext
    elif group == "salsa20":
        yield "salsa20", c.key, c.nonce, c.counter, piece, c.plaintext, c.ciphertext
    elif group == "umac" and (piece == WHOLE or c.repeat < 2**20):
        yield "umac", c.key, c.nonce, piece, c.pattern, c.repeat.to_bytes(4), c.suffix, c.tag
    elif piece != WHOLE:
        return
    elif group == "aes_block":
        yield "aes_encrypt", c.key, c.plaintext, c.ciphertext
        yield "aes_decrypt", c.key, c.ciphertext, c.plaintext
    elif group == "salsa20_digest":
        yield "salsa20_digest", c.key, c.nonce, c.length.to_bytes(4), c.digest
    elif group == "xor":
        yield "xor", c.a, c.b, c.xor


def cases(name, group, case, suite):
    yield from _rows(group, case, WHOLE)
    yield from _rows(group, case, PIECES)


def standalone(backend):
    if os.environ.get("CTPERF_CONFORMANCE"):
        for group in symmetric.PUBLISHED_GROUPS:
            for case in symmetric.cases("published", group):
                yield from _rows(group, case, WHOLE)
