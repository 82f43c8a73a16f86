"""Cases for dsa.c: our vectors, and those of RFC 6979."""

import os

from support import dsa

SUITES = ("dsa",)


def cases(name, group, c, suite):
    if group == "keys":
        return
    key = suite["keys"][c.key]
    if group == "sign":
        yield "dsa_sign", key.p, key.q, key.g, key.x, c.digest, key.y + c.signature
    valid = group == "sign" or c.valid
    yield "dsa_verify", key.p, key.q, key.g, key.y, c.signature, c.digest, bytes([valid])


def standalone(backend):
    if os.environ.get("CTPERF_CONFORMANCE"):
        suite = dsa.rfc6979()
        for case in suite["sign"]:
            yield from cases("dsa", "sign", case, suite)
