"""Curve25519: its two fields on each back end, its formulas, constants and tables."""

from collections.abc import Callable, Iterable, Iterator
from functools import cache, partial
from typing import NamedTuple

from .._params.number_theory import even_root
from ..errors import InvalidInput
from ..limbs.emit.fused import FusedModule
from ..limbs.emit.lanes import LaneModule
from ..limbs.emit.module import Module
from ..limbs.formulas import edwards, in_lanes, ladder, powers
from ..limbs.formulas.edwards import Affine
from ..limbs.strategies import Folded, Montgomery, Preshifted, Unsaturated
from ..limbs.strategies.field import Field
from ..limbs.strategies.fused import Fused
from ..limbs.strategies.lanes import Lanes
from .tiers import TIERS, Tier

P = 2**255 - 19
ORDER = 2**252 + 27742317777372353535851937790883648493
A = 486662
D = -121665 * pow(121666, -1, P) % P
SQRT_M1 = pow(2, (P - 1) // 4, P)


class Copy(NamedTuple):
    """What tells one copy of the curve's code from the others."""

    tier: Tier
    layout: Callable[[int], Field]  # of the prime
    lanes: Callable[[], LaneModule] | None = None  # where the point formulas run, if not serially
    ladder_in_lanes: bool = False
    tables: tuple[str, ...] = ("BASE_WINDOWS", "BASE_HALVES")


BACKENDS = {
    "adx": Copy(TIERS["adx"], Folded),
    "4x64": Copy(TIERS["w64"], Folded),
    "5x51": Copy(TIERS["w64"], partial(Unsaturated, count=5)),
    "5x51_preshifted": Copy(TIERS["w64"], partial(Preshifted, count=5)),
    "10x25": Copy(TIERS["w32"], partial(Unsaturated, count=10, word=32)),
    "avx2": Copy(
        TIERS["w64"], partial(Unsaturated, count=5), lambda: LaneModule(Lanes(P, 10), "fe4")
    ),
    "aarch64": Copy(TIERS["aarch64"], Folded),
    "umaal": Copy(TIERS["umaal"], partial(Folded, word=32, scanning="strips")),
    # No back end: "adx" hands some operations to it.
    "ifma": Copy(
        TIERS["adx"],
        Folded,
        lambda: FusedModule(Fused(P, 5), "fe4"),
        ladder_in_lanes=True,
        tables=("BASE_HALVES",),
    ),
}

# Bits in a signed digit of a secret scalar: on the base point, and on any other point.
BASE_WINDOW = 5
POINT_WINDOW = 4


class Profile(NamedTuple):
    """The size of the base point's tables."""

    spacing: int  # digits of a secret scalar that share one table, with doublings between them
    naf_width: int  # bits in a digit of a public scalar


PROFILES = {"#if CTP_SMALL": Profile(spacing=13, naf_width=6), "#else": Profile(1, 8)}

CURVES = ("curve25519",)


def modules(curve: str, backend: str) -> dict[str, Module]:
    made = {f"{curve}_field.h": coordinates(backend), f"{curve}_scalar.h": scalars(backend)}
    if BACKENDS[backend].lanes:
        made[f"{curve}_vector.h"] = vector_points(backend)
    return made


def coordinates(backend: str) -> Module:
    copy = BACKENDS[backend]
    module = copy.tier.module(copy.layout(P), "fe", compact=False)
    if not copy.ladder_in_lanes:
        module.add(ladder.step_formula(A))
    for formula in (
        edwards.extended_from_xy,
        powers.power("fe_root_power", (P - 5) // 8),
        powers.pair_power("fe_root_powers", (P - 5) // 8),
    ):
        module.add(formula)
    for name, value in {
        "FE_ZERO": 0,
        "FE_ONE": 1,
        "FE_SQRT_M1": SQRT_M1,
        "EDWARDS_D": D,
        # RFC 9496 takes the odd root for the first of these, and the even one for the second.
        "SQRT_AD_MINUS_ONE": -even_root(-D - 1, P),
        "INVSQRT_A_MINUS_D": even_root(pow(-1 - D, -1, P), P),
        "ONE_MINUS_D_SQ": 1 - D**2,
        "D_MINUS_ONE_SQ": (D - 1) ** 2,
        "MONTGOMERY_A": A,
        "SQRT_MINUS_A_MINUS_2": even_root(-A - 2, P),
        "FE_TWO_TO_192": 2**192,
    }.items():
        module.constant(name, value)

    module.table("IDENTITY", edwards.Extended, [(0, 1, 1, 0)])
    if not copy.lanes:
        _add_points(module, copy)
    return module


def _add_points(module: Module, copy: Copy) -> None:
    for formula in (
        edwards.point_pack,
        edwards.point_unpack,
        edwards.point_double,
        edwards.point_add,
        edwards.point_add_affine,
        edwards.point_from_affine,
        edwards.addend_formula(D),
    ):
        module.add(formula)
    for name, rows in _each_table(module, copy):
        module.table(name, edwards.AffineAddend, rows)


def vector_points(backend: str = "avx2") -> Module:
    """What some copies have in place of the serial point formulas."""
    copy = BACKENDS[backend]
    if not copy.lanes:
        raise InvalidInput(f"{backend} has no points in lanes")
    module = copy.lanes()
    module.add(in_lanes.point_double)
    module.add(in_lanes.point_add)
    module.add(in_lanes.addend_formula(D))
    if copy.ladder_in_lanes:
        module.add(in_lanes.step_formula(A))
    module.packed_record("affine_addend")
    for name, rows in _each_table(module, copy):
        module.packed_table(name, "affine_addend", [(m, p, t, 1) for p, m, t in rows])
    return module


def scalars(backend: str) -> Module:
    tier = BACKENDS[backend].tier
    module = tier.module(Montgomery(ORDER, tier.word, tier.scanning), "sc")
    module.constant("SC_ZERO", 0)
    module.constant("SC_TWO_TO_256", 2**256)
    for name, width in (("BASE", BASE_WINDOW), ("POINT", POINT_WINDOW)):
        # With b = (k + offset) / 2, the digits 2 b_i - (2^width - 1) are odd and sum to k.
        digits = -(-ORDER.bit_length() // width)
        module.define(f"{name}_WINDOW", width)
        module.define(f"{name}_DIGITS", digits)
        module.constant(f"{name}_DIGIT_OFFSET", 2 ** (width * digits) - 1)
    module.constant("SC_HALF", pow(2, -1, ORDER))
    return module


@cache
def _base_times_power_of_two(exponent: int) -> Affine:
    if exponent:
        half = _base_times_power_of_two(exponent - 1)
        return edwards.affine_sum(half, half, -1, D, P)
    y = 4 * pow(5, -1, P) % P
    return even_root((y * y - 1) * pow(D * y * y + 1, -1, P), P), y


def _each_table(module: Module, copy: Copy) -> Iterator[tuple[str, list[tuple[int, int, int]]]]:
    """The tables for the caller to write, each under the condition of its profile."""
    for condition, profile in PROFILES.items():
        module.write(condition)
        module.define("BASE_SPACING", profile.spacing)
        module.define("BASE_NAF_WIDTH", profile.naf_width)
        yield from ((name, _tables(profile)[name]) for name in copy.tables)
    module.write("#endif")


@cache
def _tables(profile: Profile) -> dict[str, list[tuple[int, int, int]]]:
    starts = range(0, ORDER.bit_length(), BASE_WINDOW * profile.spacing)
    return {
        "BASE_WINDOWS": _rows(starts, 1 << BASE_WINDOW - 1),
        "BASE_HALVES": _rows((0, 128), 1 << profile.naf_width - 2),
    }


def _rows(exponents: Iterable[int], count: int) -> list[tuple[int, int, int]]:
    """For each exponent e, the first `count` odd multiples of 2^e B, as affine addends."""
    half = (P + 1) // 2
    multiples = (point for exponent in exponents for point in _odd_multiples(exponent, count))
    return [((y + x) * half, (y - x) * half, D * x * y) for x, y in multiples]


def _odd_multiples(exponent: int, count: int) -> Iterator[Affine]:
    point, stride = _base_times_power_of_two(exponent), _base_times_power_of_two(exponent + 1)
    for _ in range(count):
        yield point
        point = edwards.affine_sum(point, stride, -1, D, P)
