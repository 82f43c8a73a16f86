"""RFC 9380 beyond its own vectors: the limits of the expanders, and exceptional inputs of maps."""

from hashlib import sha256

from .. import edwards25519, f25519, hash_to_25519, nist
from ..hash_to_curve import expander
from .inputs import Cases, Stream, Suite


def suites() -> dict[str, Suite]:
    groups = {"expand": _expand(), "map": _map(), "hash": _hash(), "hash_25519": _hash_25519()}
    return {"hash_to_curve": groups}


def _expand() -> Cases:
    """Yield cases of the expanders. An output may be long, so a case holds its SHA-256."""
    stream = Stream("hash_to_curve/expand")
    longest = {"sha256": 255 * 32, "sha384": 255 * 48, "sha512": 255 * 64}
    for hash in (*longest, "shake_128", "shake_256"):
        for tag, length in ((1, 1), (16, 0), (255, 97), (256, 256), (8, longest.get(hash, 65535))):
            message, dst = stream.take(stream.below(40)), stream.take(tag)
            fingerprint = sha256(expander(hash)(message, dst, length)).digest()
            inputs = {"hash": hash, "message": message, "dst": dst, "length": length}
            yield inputs | {"sha256": fingerprint}


def _map() -> Cases:
    stream = Stream("hash_to_curve/map")
    for name in nist.SUITES:
        curve, to_curve = nist.CURVES[name], nist.suite(name).map
        ordinary = (1, 2, curve.p - 1, stream.below(curve.p), stream.below(curve.p))
        for u in (*to_curve.exceptional_inputs(), *ordinary):
            yield {"curve": name, "u": curve.to_bytes(u), "point": curve.encode(to_curve(u))}


def _inputs(stream: Stream) -> list[tuple[bytes, bytes]]:
    return [(stream.take(size), stream.take(tag)) for size, tag in ((0, 1), (64, 32), (9, 256))]


def _hash() -> Cases:
    stream = Stream("hash_to_curve/hash")
    for name in nist.SUITES:
        write, suite = nist.CURVES[name].encode, nist.suite(name)
        for message, dst in _inputs(stream):
            RO, NU = suite.hash(message, dst), suite.encode(message, dst)
            yield {"curve": name, "message": message, "dst": dst, "RO": write(RO), "NU": write(NU)}


def _hash_25519() -> Cases:
    suite = hash_to_25519.curve25519
    for message, dst in _inputs(Stream("hash_to_curve/hash_25519")):
        for uniform, P in ((True, suite.hash(message, dst)), (False, suite.encode(message, dst))):
            yield {
                "message": message,
                "dst": dst,
                "uniform": uniform,
                "curve25519": f25519.to_bytes(P[0]) + f25519.to_bytes(P[1]),
                "edwards25519": edwards25519.encode(hash_to_25519.to_edwards(P)),
            }
