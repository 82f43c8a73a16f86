"""Scalar vectors, around the multiples of l where a reduction's quotient changes."""

from math import isqrt

from .. import scalar25519
from ..f25519 import to_bytes
from ..scalar25519 import Scalar, order
from .inputs import Cases, Stream, Suite, around


def suites() -> dict[str, Suite]:
    return {
        "scalar25519": {"reduce": _reduce(), "muladd": _muladd(), "inv": _inv(), "split": _split()}
    }


def edges() -> list[int]:
    """Return the 256-bit integers at which code for scalars is most likely to slip."""
    centres = [0, 2**64, 2**128, order // 2, 2**252, order, 2 * order, 2**255, 8 * order]
    return around([*centres, 15 * order, 2**256], below=2**256)


def _reduce() -> Cases:
    stream = Stream("scalar25519/reduce")
    quotients = [0, 1, 2, 2**64, 2**128, order, 2**256, 2**512 // order, stream.below(2**259)]
    centres = [q * order for q in quotients] + [2**252, 2**256, 2**504, 2**511, 2**512]
    words = [sum(stream.choice([0, 2**64 - 1]) << (64 * i) for i in range(8)) for _ in range(8)]
    for n in around(centres, below=2**512) + words + [stream.below(2**512) for _ in range(4)]:
        yield {"input": n.to_bytes(64, "little"), "value": to_bytes(Scalar(n))}


def _muladd() -> Cases:
    stream = Stream("scalar25519/muladd")
    corners = (0, order - 1, 2**256 - 1)
    triples = [(a, b, c) for a in corners for b in corners for c in corners]
    triples += [(a, stream.choice(edges()), stream.choice(edges())) for a in edges()]
    for result in (0, 1, 2**252, order - 1):
        a, b = stream.below(2**256), stream.below(2**256)
        triples.append((a, b, (result - a * b) % order))
    for a, b, c in triples:
        inputs = {"a": to_bytes(a), "b": to_bytes(b), "c": to_bytes(c)}
        yield {**inputs, "value": to_bytes(Scalar(a) * b + c)}


def _inv() -> Cases:
    stream = Stream("scalar25519/inv")
    for a in edges() + [stream.below(order) for _ in range(4)]:
        yield {"a": to_bytes(a), "value": to_bytes(scalar25519.inverse(Scalar(a)))}


def _split() -> Cases:
    """Yield challenges that drive the lattice reduction into its rare cases. No hash gives them."""
    stream = Stream("scalar25519/split")
    challenges = edges() + around([2**126, 2**127, isqrt(order), order - 2**127], below=order)
    for bits in (2, 31, 32, 33, 63, 64, 65, 100, 125, 126):
        # Near a fraction of l with a small denominator, one quotient of Euclid's is huge.
        denominator = 2 ** (bits - 1) + stream.below(2 ** (bits - 1))
        challenges += [order // denominator, int(Scalar(stream.below(2**bits)) / denominator)]
    # With the golden ratio, every quotient is 1.
    challenges.append((isqrt(5 * order**2) - order) // 2)
    for k in challenges:
        yield {"k": to_bytes(k), "value": to_bytes(Scalar(k))}
