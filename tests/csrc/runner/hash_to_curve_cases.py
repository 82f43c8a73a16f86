"""The vectors of RFC 9380's expanders and maps, as cases for the runner."""

SUITES = ("hash_to_curve",)
HASHES = ("shake_128", "shake_256", "sha256", "sha384", "sha512")
G1, FINITE = b"\1", b"\1"


def cases(name, group, c, suite):
    if group == "expand":
        number = bytes([HASHES.index(c.hash)])
        yield "expand_message", number, c.message, c.dst, c.length.to_bytes(2), c.sha256
    elif group == "map":
        yield "group_map", c.curve, G1, c.u, FINITE + c.point[1:]
    elif group == "hash":
        for uniform, point in ((b"\1", c.RO), (b"\0", c.NU)):
            yield "group_hash", c.curve, G1, c.message, c.dst, uniform, FINITE + point[1:]
    else:
        yield "hash_to_25519", c.message, c.dst, bytes([c.uniform]), c.edwards25519 + c.curve25519
