"""The files of each pairing curve, with its cases for GT; and BLS signatures."""

from math import prod

from ..pairing import ate, bls
from ..pairing.curve import Curve
from ..pairing.named import CURVES
from .curve_constants import pairing_curve
from .curve_groups import Weierstrass, big_endian, xy
from .inputs import Cases, Stream, Suite


def suites() -> dict[str, Suite]:
    files = {name: suite for curve in CURVES.values() for name, suite in of_curve(curve).items()}
    return files | {"bls": {"sign": _signatures()}}


def of_curve(curve: Curve) -> dict[str, Suite]:
    return {
        f"curve_{curve.identifier}": pairing_curve(curve),
        f"{curve.identifier}_g1": Weierstrass(curve, "G1").suite(),
        f"{curve.identifier}_g2": Weierstrass(curve, "G2").suite(),
        f"{curve.identifier}_gt": _target(curve),
    }


def _target(curve: Curve) -> Suite:
    """Return the cases for GT. A product names its pairs by their position in `pairs`."""
    stream, r = Stream(f"{curve.name}/GT"), curve.order
    G, H = curve.G1.generator, curve.G2.generator
    P, Q = stream.below(r) * G, stream.below(r) * H
    pairs = [(P, Q), (-P, Q), (G, H), (0 * G, H), (G, 0 * H)]
    loops = [ate.miller_loop(curve, *pair) for pair in pairs]
    members = ([0], [0, 1], [0, 3, 0, 4, 2])
    values = [ate.final_exponentiation(curve, prod(loops[i] for i in each)) for each in members]
    k = stream.below(r)
    written = [big_endian(curve.tower.flatten(e), curve.p) for e in (*values, values[0] ** k)]
    return {
        "curve": curve.name,
        "pairs": ({"g1": xy(A), "g2": xy(B)} for A, B in pairs),
        "product": ({"members": m, "value": e} for m, e in zip(members, written, strict=False)),
        "pow": iter([{"base": 0, "scalar": big_endian([k], r), "value": written[-1]}]),
    }


def _signatures() -> Cases:
    stream = Stream("bls")
    for group, tag in ((group, tag) for group in ("G2", "G1") for tag in ("POP", "NUL", "AUG")):
        scheme, seed, message = bls.Scheme(tag, group), stream.take(32), stream.take(20)
        key = bls.key_gen(seed)
        case = {"scheme": f"{group}_{tag}", "seed": seed, "private": key.to_bytes(32, "big")}
        case |= {"public": scheme.public_key(key), "message": message}
        case |= {"signature": scheme.sign(key, message)}
        yield case | {"proof": scheme.prove(key)} if tag == "POP" else case
