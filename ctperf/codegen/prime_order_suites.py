"""The suites of RFC 9380, section 8, for the curves of prime order that have one."""

from typing import NamedTuple

from ..limbs.emit.c import CModule
from . import maps
from .weierstrass_points import Curve


class Suite(NamedTuple):
    """`isogenous` has A and B of a 3-isogenous curve, for a curve with a = 0."""

    hash: str
    security: int
    Z: int
    isogenous: tuple[int, int] | None = None


SUITES = {
    "P-256": Suite("sha256", 128, Z=-10),
    "P-384": Suite("sha384", 192, Z=-12),
    "P-521": Suite("sha512", 256, Z=-4),
    "secp256k1": Suite(
        "sha256",
        128,
        Z=-11,
        isogenous=(0x3F8731ABDD661ADCA08A5558F0F5D272E953D363CB6F0E5D405447C01A444533, 1771),
    ),
}


def add_suite(module: CModule, name: str, curve: Curve) -> None:
    """Emit what csrc/lib/ec/prime_order/hashing.h needs, if the curve has a suite."""
    if suite := SUITES.get(name):
        A, B = suite.isogenous or (curve.a, curve.b)
        isogeny = _isogeny(A, B, curve.p) if suite.isogenous else None
        module.write(f"#define SUITE_HASH ctp_hash_{suite.hash}")
        maps.add_sswu(module, "ec", A=A, B=B, Z=suite.Z, isogeny=isogeny, security=suite.security)


def _isogeny(A: int, B: int, p: int) -> maps.Isogeny:
    """Velu's formulas for the kernel at x = -k, followed by (x, y) -> (x/9, y/27).

    The image has a = A - 5v = 0, so k^2 = -3A/10, and the 3-division polynomial then gives k.
    """
    k = -253 * A * A * pow(1200 * B, -1, p) % p
    v, u = 2 * (3 * k * k + A), 4 * (B - k**3 - A * k)
    square, cube = [k * k, 2 * k, 1], [k**3, 3 * k * k, 3 * k, 1]
    x_num = [v * k + u, k * k + v, 2 * k, 1]
    y_num = [k**3 - v * k - 2 * u, 3 * k * k - v, 3 * k, 1]
    return maps.Isogeny(
        [c * pow(9, -1, p) for c in x_num], square, [c * pow(27, -1, p) for c in y_num], cube
    )
