"""Generates the fields, formulas and tables of Jubjub and Bandersnatch, for ec/edwards/."""

from collections.abc import Iterator
from types import SimpleNamespace
from typing import Any

from .._params import constants
from .._params.number_theory import is_square
from ..limbs.emit.c import CModule
from ..limbs.formulas import edwards, edwards_subgroup, twisted_edwards
from ..limbs.formulas.edwards import Affine
from ..limbs.formulas.formula import Formula
from .backends import montgomery_module
from .lattices import Lattice
from .prime_fields import complete

CURVES = constants.names("Edwards")

WINDOW = 4  # bits in a signed digit of a secret scalar
# How many digits share one table of the generator's multiples, by the value of CTP_SMALL.
SPACINGS = {0: 4, 1: 16}


def modules(curve: str, implementation: str) -> dict[str, CModule]:
    return {
        "edwards_field.h": _coordinates(curve, implementation),
        "edwards_scalar.h": _scalars(curve, implementation),
    }


def _coordinates(curve: str, implementation: str) -> CModule:
    c = constants.load(curve)
    module, a = complete(montgomery_module(implementation, c.p, "fp")), c.a - c.p
    has_infinity = not is_square(a, c.p)
    double, add, to_addend = twisted_edwards.group_law(a, c.d)
    for formula in (
        edwards.extended_from_xy,
        edwards.point_pack,
        edwards.point_unpack,
        double,
        add,
        to_addend,
        edwards_subgroup.torsion_pairings(c.p, a, c.d, c.order, c.cofactor),
    ):
        module.add(formula)
    if has_infinity:
        module.add(twisted_edwards.dual_law(a))
    if c.glv:
        module.add(twisted_edwards.endomorphism(c.glv.b, c.glv.c))
    module.write(f'#define EDWARDS_NAME "{c.name}"')
    module.define("EDWARDS_COFACTOR", c.cofactor)
    module.define("EDWARDS_HAS_INFINITY", int(has_infinity))
    module.constant("EDWARDS_A", a)
    module.constant("EDWARDS_D", c.d)
    for name, (x, y) in (("EDWARDS_IDENTITY", (0, 1)), ("EDWARDS_GENERATOR", c.generator)):
        module.table(name, edwards.Extended, [(x, y, 1, x * y)])
    _add_tables(module, c, to_addend)
    return module


def _scalars(curve: str, implementation: str) -> CModule:
    c = constants.load(curve)
    module = complete(montgomery_module(implementation, c.order, "fr"))
    module.write('#include "common/lattice.h"')
    module.write(_lattice(c).source("SPLIT"))
    return module


def _lattice(c: SimpleNamespace) -> Lattice:
    return Lattice(c.glv.basis if c.glv else [[c.order]], -(-c.order.bit_length() // 8))


def _add_tables(module: CModule, c: SimpleNamespace, to_addend: Formula[..., Any]) -> None:
    bases = [c.generator, *([_multiple(c, c.generator, c.glv.eigenvalue)] if c.glv else [])]
    module.define("WINDOW", WINDOW)
    for small, spacing in SPACINGS.items():
        blocks = -(-_lattice(c).largest_odd.bit_length() // (WINDOW * spacing))
        points = (point for base in bases for point in _rows(c, base, blocks, spacing))
        module.write(f"#if CTP_SMALL == {small}")
        module.define("GENERATOR_BLOCKS", blocks)
        module.define("GENERATOR_SPACING", spacing)
        rows = (to_addend.evaluate(x, y, 1, x, y) for x, y in points)
        module.table("GENERATOR_TABLES", to_addend.result.record, rows)
        module.write("#endif")


def _rows(c: SimpleNamespace, base: Affine, blocks: int, spacing: int) -> Iterator[Affine]:
    for _ in range(blocks):
        point, twice = base, _add(c, base, base)
        for _ in range(1 << (WINDOW - 1)):
            yield point
            point = _add(c, point, twice)
        base = _multiple(c, base, 1 << (WINDOW * spacing))


def _multiple(c: SimpleNamespace, point: Affine, factor: int) -> Affine:
    total = point
    for bit in f"{factor:b}"[1:]:
        total = _add(c, total, total)
        total = _add(c, total, point) if bit == "1" else total
    return total


def _add(c: SimpleNamespace, first: Affine, second: Affine) -> Affine:
    return edwards.affine_sum(first, second, c.a, c.d, c.p)
