"""The RSA vectors as cases for the runner's hashes and encodings. bignum_cases has the powers."""

import hashlib
from functools import cache

SUITES = ("rsa", "blind_rsa", "pbrsa")
HASHES = ("sha1", "sha224", "sha256", "sha384", "sha512", "sha512_224", "sha512_256")
HASHES += ("sha3_224", "sha3_256", "sha3_384", "sha3_512")


@cache
def _opened(signature, e, n):
    return pow(*map(int.from_bytes, (signature, e, n))).to_bytes(len(n))


def _scheme(n, hash, mask_hash):
    mask = HASHES.index(mask_hash) if mask_hash else 255
    return int.from_bytes(n).bit_length().to_bytes(2) + bytes([HASHES.index(hash), mask])


def cases(name, group, c, suite):
    """Yield (operation, input..., expected). Other groups test the wrappers, not the C."""
    if group not in ("issue", "sign", "verify"):
        return
    key = suite["keys"][c.key]
    if group == "issue":
        signed = c.msg_prefix + c.msg
        if name == "pbrsa":
            prepared, signed = signed, b"msg" + len(c.info).to_bytes(4) + c.info + signed
            yield "pbrsa_exponent", key.n, c.info, c.eprime.ljust(256, b"\0")
            yield "pbrsa_digest", c.info, prepared, hashlib.sha384(signed).digest()
        inputs = _scheme(key.n, "sha384", "sha384"), signed, c.salt
        yield "rsa_encode", *inputs, c.encoded_msg.ljust(512, b"\0")
        yield "pss_verify", *inputs, c.encoded_msg, b"\1"
    elif group == "sign":
        scheme = _scheme(key.n, c.hash, getattr(c, "mask_hash", None))
        encoded = _opened(c.sig, key.e, key.n)
        yield "rsa_encode", scheme, c.msg, getattr(c, "salt", b""), encoded.ljust(512, b"\0")
    elif name == "rsa" and c.padding == "pss" and len(c.sig) == len(key.n) and c.sig < key.n:
        inputs = _scheme(key.n, c.hash, c.hash), c.msg, bytes(c.salt_length)
        yield "pss_verify", *inputs, _opened(c.sig, key.e, key.n), bytes([c.valid])
