"""The curves of prime order, for ECDSA and ECDH. Each is one declaration in CURVES."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial

from .._params.backends import IMPLEMENTATIONS
from ..errors import InvalidInput
from ..limbs.emit.c import CModule
from ..limbs.formulas.weierstrass import Formulas
from ..limbs.strategies import BitFolding, Folded, Montgomery, Unsaturated, UnsaturatedMontgomery
from ..limbs.strategies.field import Field
from .backends import module_for, scanning_for
from .prime_fields import complete
from .prime_order_suites import add_suite
from .weierstrass_points import Comb, Curve, add_comb, add_points

Layout = Callable[[int, int], Field]  # of a prime and a word size


@dataclass(frozen=True)
class Profile:
    """The sizes of tables.

    `comb` is for secret multiples of the generator, and `window` for those of other points.
    `naf_width` is for public multiples of the generator, and stores 2^(naf_width - 2) points.
    """

    comb: Comb
    window: int = 5
    naf_width: int = 10

    def __post_init__(self) -> None:
        if not 2 <= self.window <= 6:
            raise InvalidInput(f"window must be 2 to 6, not {self.window}")
        if not 2 <= self.naf_width <= 15:
            raise InvalidInput(f"naf_width must be 2 to 15, not {self.naf_width}")


@dataclass(frozen=True)
class Recipe:
    """`layouts` has the field of coordinates for each implementation on which measurement found a better
    one than Montgomery's. The scalars always use that."""

    name: str
    curve: Curve
    fast: Profile
    small: Profile
    layouts: Mapping[str, Layout]

    def __post_init__(self) -> None:
        if self.curve.p.bit_length() != self.curve.order.bit_length():
            raise InvalidInput(f"the prime and the order of {self.name} must have the same size")
        if not self.curve.contains(self.curve.generator):
            raise InvalidInput(f"the generator of {self.name} is not on the curve")


def _hex(*parts: str) -> int:
    return int("".join(parts), 16)


def _small(teeth: int, spacing: int) -> Profile:
    return Profile(Comb(teeth, spacing), window=4, naf_width=6)


def _limbs(strategy: Callable[[int, int, int], Field], count: int) -> Layout:
    return lambda prime, word: strategy(prime, count, word)


_SEPARATED = partial(Montgomery, scanning="separated")
_BELOW_2P = partial(Montgomery, redundant=True)

CURVES = {
    "p192": Recipe(
        "P-192",
        Curve(
            p=2**192 - 2**64 - 1,
            a=-3,
            b=0x64210519E59C80E70FA7E9AB72243049FEB8DEECC146B9B1,
            order=0xFFFFFFFFFFFFFFFFFFFFFFFF99DEF836146BC9B1B4D22831,
            generator=(
                0x188DA80EB03090F67CBF20EB43A18800F4FF0AFD82FF1012,
                0x07192B95FFC8DA78631011ED6B24CDD573F977A11E794811,
            ),
        ),
        fast=Profile(Comb(6, 4), window=4),
        small=_small(5, 3),
        layouts=dict.fromkeys(("adx", "aarch64", "w64"), _SEPARATED),
    ),
    "p224": Recipe(
        "P-224",
        Curve(
            p=2**224 - 2**96 + 1,
            a=-3,
            b=0xB4050A850C04B3ABF54132565044B0B7D7BFD8BA270B39432355FFB4,
            order=0xFFFFFFFFFFFFFFFFFFFFFFFFFFFF16A2E0B8F03E13DD29455C5C2A3D,
            generator=(
                0xB70E0CBD6BB4BF7F321390B94A03C1D356C21122343280D6115C1D21,
                0xBD376388B5F723FB4C22DFE6CD4375A05A07476444D5819985007E34,
            ),
        ),
        fast=Profile(Comb(6, 2)),
        small=_small(5, 5),
        layouts={"adx": _BELOW_2P, "aarch64": _BELOW_2P, "w64": _limbs(UnsaturatedMontgomery, 4)},
    ),
    "p256": Recipe(
        "P-256",
        Curve(
            p=2**256 - 2**224 + 2**192 + 2**96 - 1,
            a=-3,
            b=0x5AC635D8AA3A93E7B3EBBD55769886BC651D06B0CC53B0F63BCE3C3E27D2604B,
            order=0xFFFFFFFF00000000FFFFFFFFFFFFFFFFBCE6FAADA7179E84F3B9CAC2FC632551,
            generator=(
                0x6B17D1F2E12C4247F8BCE6E563A440F277037D812DEB33A0F4A13945D898C296,
                0x4FE342E2FE1A7F9B8EE7EB4A7C0F9E162BCE33576B315ECECBB6406837BF51F5,
            ),
        ),
        fast=Profile(Comb(6, 1)),
        small=_small(5, 4),
        layouts={"aarch64": _SEPARATED, "w64": partial(Montgomery, scanning="product")},
    ),
    "p384": Recipe(
        "P-384",
        Curve(
            p=2**384 - 2**128 - 2**96 + 2**32 - 1,
            a=-3,
            b=_hex(
                "B3312FA7E23EE7E4988E056BE3F82D19181D9C6EFE814112",
                "0314088F5013875AC656398D8A2ED19D2A85C8EDD3EC2AEF",
            ),
            order=2**384 - 0x389CB27E0BC8D220A7E5F24DB74F58851313E695333AD68D,
            generator=(
                _hex(
                    "AA87CA22BE8B05378EB1C71EF320AD746E1D3B628BA79B98",
                    "59F741E082542A385502F25DBF55296C3A545E3872760AB7",
                ),
                _hex(
                    "3617DE4A96262C6F5D9E98BF9292DC29F8F41DBD289A147C",
                    "E9DA3113B5F0B8C00A60B1CE1D7E819D7A431D7C90EA0E5F",
                ),
            ),
        ),
        fast=Profile(Comb(6, 4)),
        small=_small(5, 11),
        layouts={"aarch64": _SEPARATED},
    ),
    "p521": Recipe(
        "P-521",
        Curve(
            p=2**521 - 1,
            a=-3,
            b=_hex(
                "051953EB9618E1C9A1F929A21A0B68540EEA2DA725B99B315F3B8B489918EF109E",
                "156193951EC7E937B1652C0BD3BB1BF073573DF883D2C34F1EF451FD46B503F00",
            ),
            order=2**521 - 0x5AE79787C40D069948033FEB708F65A2FC44A36477663B851449048E16EC79BF7,
            generator=(
                _hex(
                    "0C6858E06B70404E9CD9E3ECB662395B4429C648139053FB521F828AF606B4D3DB",
                    "AA14B5E77EFE75928FE1DC127A2FFA8DE3348B3C1856A429BF97E7E31C2E5BD66",
                ),
                _hex(
                    "11839296A789A3BC0045C8A5FB42C7D1BD998F54449579B446817AFBD17273E662",
                    "C97EE72995EF42640C550B9013FAD0761353C7086A272C24088BE94769FD16650",
                ),
            ),
        ),
        fast=Profile(Comb(6, 8)),
        small=_small(5, 21),
        layouts={
            "adx": BitFolding,
            "aarch64": BitFolding,
            "umaal": partial(Folded, scanning="strips"),
            "w64": _limbs(Unsaturated, 9),
            "w32": _limbs(Unsaturated, 19),
        },
    ),
    "secp256k1": Recipe(
        "secp256k1",
        Curve(
            p=2**256 - 2**32 - 977,
            a=0,
            b=7,
            order=0xFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFEBAAEDCE6AF48A03BBFD25E8CD0364141,
            generator=(
                0x79BE667EF9DCBBAC55A06295CE870B07029BFCDB2DCE28D959F2815B16F81798,
                0x483ADA7726A3C4655DA4FBFC0E1108A8FD17B448A68554199C47D08FFB10D4B8,
            ),
        ),
        fast=Profile(Comb(6, 4)),
        small=_small(5, 4),
        layouts={"adx": Folded, "aarch64": Folded, "w64": Folded},
    ),
}


def modules(curve: str, implementation: str) -> dict[str, CModule]:
    return generate(CURVES[curve], implementation)


def generate(recipe: Recipe, implementation: str) -> dict[str, CModule]:
    """The headers of csrc/lib/ec/prime_order/implementation.c, for any recipe."""
    word, curve = IMPLEMENTATIONS[implementation].word, recipe.curve
    default = partial(
        Montgomery, scanning="wide" if implementation == "w32" else scanning_for(implementation)
    )
    scalars = complete(module_for(implementation, default(curve.order, word), "fr"))
    field = recipe.layouts.get(implementation, default)(curve.p, word)
    points = complete(module_for(implementation, field, "fp"))

    order = ", ".join(map(hex, curve.order.to_bytes(field.bytes)))
    points.write(f'#define CURVE_NAME "{recipe.name}"\n#define CURVE_ORDER {order}')
    formulas = add_points(points, "ec", curve)
    for directive, profile in (("#if CTP_SMALL", recipe.small), ("#else", recipe.fast)):
        points.write(directive)
        _add_profile(points, formulas, curve, profile)
    points.write("#endif")
    add_suite(points, recipe.name, curve)
    return {"prime_order_points.h": points, "prime_order_scalars.h": scalars}


def _add_profile(module: CModule, formulas: Formulas, curve: Curve, profile: Profile) -> None:
    module.define("ec_window", profile.window)
    module.define("GENERATOR_NAF_WIDTH", profile.naf_width)
    multiples = curve.odd_multiples(1 << profile.naf_width - 2)
    module.table("GENERATOR_MULTIPLES", formulas.affine, multiples)
    add_comb(module, formulas, curve, profile.comb)
