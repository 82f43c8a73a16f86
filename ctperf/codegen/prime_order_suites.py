"""Generates the constants for hashing to a curve of prime order (RFC 9380, section 8)."""

from .._params.curves import Curve
from ..limbs.emit.c import CModule
from . import maps


def add_suite(module: CModule, curve: Curve) -> None:
    """Emit what csrc/lib/ec/prime_order/hashing.h needs, if the curve has a suite."""
    if suite := curve.suite:
        A, B = suite.isogenous or (curve.a, curve.b)
        isogeny = _isogeny(A, B, curve.p) if suite.isogenous else None
        module.write(f"#define SUITE_HASH ctp_hash_{suite.hash}")
        maps.add_sswu(module, "ec", A=A, B=B, Z=suite.Z, isogeny=isogeny, security=suite.security)


def _isogeny(A: int, B: int, p: int) -> maps.Isogeny:
    """Return the 3-isogeny from y^2 = x^3 + Ax + B to a curve with a = 0.

    It is Velu's for the kernel at x = -k, followed by (x, y) -> (x/9, y/27). The image has a = A -
    5v = 0, so k^2 = -3A/10, and the 3-division polynomial then gives k.
    """
    k = -253 * A * A * pow(1200 * B, -1, p) % p
    v, u = 2 * (3 * k * k + A), 4 * (B - k**3 - A * k)
    square, cube = [k * k, 2 * k, 1], [k**3, 3 * k * k, 3 * k, 1]
    x_num = [v * k + u, k * k + v, 2 * k, 1]
    y_num = [k**3 - v * k - 2 * u, 3 * k * k - v, 3 * k, 1]
    return maps.Isogeny(
        [c * pow(9, -1, p) for c in x_num], square, [c * pow(27, -1, p) for c in y_num], cube
    )
