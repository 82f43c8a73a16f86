"""Jubjub and Bandersnatch: twisted Edwards curves over the scalar field of BLS12-381."""

from functools import cached_property
from math import isqrt

from ._sage import GF, Element
from .edwards import Curve, Point
from .lattices import Lattice
from .pairing.named import BLS12_381

p = BLS12_381.order
F = GF(p, proof=False)


class Group:
    """The subgroup of prime order. Points are those of `curve`, and may lie outside it."""

    def __init__(self, name: str, curve: Curve, order: int, generator_y: int, odd_x: bool) -> None:
        self.name, self.curve, self.order = name, curve, order
        self.identity = curve.identity
        self.generator = self.lift(F(generator_y), odd_x)
        assert self.contains(self.generator)
        # Only one multiple of so large an order lies in Hasse's interval.
        self.cofactor = (p + 1 + 2 * isqrt(p) + 2) // order

    def lift(self, y: Element, odd_x: bool) -> Point:
        """Return a point with this y. Raises ValueError if there is none."""
        if self.curve.a == self.curve.d * y**2 or not self.curve.x_squared(y).is_square():
            raise ValueError("the point is not on the curve")
        x = self.curve.x_squared(y).sqrt()
        return self.curve(x if int(x) % 2 == odd_x else -x, y)

    def contains(self, P: Point) -> bool:
        return bool((self.order * self.curve.to_weierstrass(P)).is_zero())

    def clear_cofactor(self, P: Point) -> Point:
        return P * self.cofactor

    def encode(self, P: Point) -> bytes:
        """Write y in little-endian order, with the low bit of x in the top bit."""
        return (int(P.y) + 2**255 * (int(P.x) % 2)).to_bytes(32, "little")

    def decode(self, encoding: bytes) -> Point:
        """Invert `encode`. Raises ValueError for any bytes that it does not write (ZIP 216)."""
        if len(encoding) != 32:
            raise ValueError("the encoding has the wrong length")
        odd_x, y = divmod(int.from_bytes(encoding, "little"), 2**255)
        if y >= p or self.encode(P := self.lift(F(y), bool(odd_x))) != encoding:
            raise ValueError("the encoding is not canonical")
        return P


class GroupWithEndomorphism(Group):
    """A curve with complex multiplication by the root of -2 (ePrint 2021/1152).

    The endomorphism is an isogeny of degree 2, whose kernel is (0, 1) and (0, -1).
    """

    @cached_property
    def psi_constants(self) -> tuple[Element, Element]:
        """The endomorphism's b and c. Fixing the identity makes b^2 + 2b = 1; one root has a valid
        c.
        """
        x, y = self.generator.x, self.generator.y
        choices = []
        for b in (-1 + F(2).sqrt(), -1 - F(2).sqrt()):
            c_squared = (
                self.curve.x_squared(b * (y**2 + b) / (y**2 - b)) * (x * y / (1 - y**2)) ** 2
            )
            for c in c_squared.sqrt(all=True, extend=False):
                if _psi(self.generator, b, c) == self.generator * self.lattice.eigenvalue:
                    choices.append((b, c))
        (constants,) = choices
        return constants

    @cached_property
    def lattice(self) -> Lattice:
        roots = GF(self.order, proof=False)(-2).sqrt(all=True)
        return Lattice.plane(self.order, max(map(int, roots)))

    def psi(self, P: Point) -> Point:
        return _psi(P, *self.psi_constants)


def _psi(P: Point, b: Element, c: Element) -> Point:
    x, y = P.x, P.y
    if x == 0:
        return P.curve.identity
    return P.curve(c * (1 - y**2) / (x * y), b * (y**2 + b) / (y**2 - b))


# The generators of gnark-crypto 0.12.
JUBJUB = Group(
    "Jubjub",
    Curve(a=F(-1), d=F(-10240) / 10241),
    order=0xE7DB4EA6533AFA906673B0101343B00A6682093CCC81082D0970E5ED6F72CB7,
    generator_y=0x56F168560E13820F1312A53C8338679B15F8E764499F87033728C334CC269CFB,
    odd_x=False,
)
BANDERSNATCH = GroupWithEndomorphism(
    "Bandersnatch",
    Curve(
        a=F(-5),
        d=F(138827208126141220649022263972958607803) / 171449701953573178309673572579671231137,
    ),
    order=0x1CFB69D4CA675F520CCE760202687600FF8F87007419047174FD06B52876E7E1,
    generator_y=0x2A6C669EDA123E0F157D8B50BADCD586358CAD81EEE464605E3167B6CC974166,
    odd_x=False,
)
GROUPS = {group.name: group for group in (JUBJUB, BANDERSNATCH)}
