"""What the templates in ec/weierstrass/ need of a curve: its formulas, and tables of points."""

from collections.abc import Iterator
from dataclasses import dataclass

from ..errors import InvalidInput
from ..limbs.emit.c import CModule
from ..limbs.formulas.weierstrass import Formulas, formulas_of
from ..limbs.strategies.saturated import Reduced

Affine = tuple[int, int]

_MOST_MULTIPLES = 1 << 12  # of the order, that are tried for an exceptional addition


@dataclass(frozen=True)
class Curve:
    """y^2 = x^3 + ax + b modulo p, with a generator of prime order."""

    p: int
    a: int
    b: int
    order: int
    generator: Affine

    def neg(self, point: Affine) -> Affine:
        return point[0], -point[1] % self.p

    def contains(self, point: Affine) -> bool:
        x, y = point
        return (x**3 + self.a * x + self.b - y * y) % self.p == 0

    def add(self, first: Affine, second: Affine) -> Affine:
        """For public points whose sum is not infinity."""
        (x1, y1), (x2, y2) = first, second
        rise, run = (3 * x1 * x1 + self.a, 2 * y1) if first == second else (y2 - y1, x2 - x1)
        slope = rise * pow(run, -1, self.p) % self.p
        x3 = (slope * slope - x1 - x2) % self.p
        return x3, (slope * (x1 - x3) - y1) % self.p

    def odd_multiples(self, count: int) -> list[Affine]:
        multiples, stride = [self.generator], self.add(self.generator, self.generator)
        while len(multiples) < count:
            multiples.append(self.add(multiples[-1], stride))
        return multiples


@dataclass(frozen=True)
class Comb:
    """Hamburg's signed comb. Every bit of the scalar stands for +1 or -1. One addition takes
    `teeth` bits that lie `spacing` apart, from a block of 2^(teeth - 1) points.
    """

    teeth: int
    spacing: int

    def __post_init__(self) -> None:
        if not 1 <= self.teeth <= 10 or self.spacing < 1:
            raise InvalidInput(f"a comb has 1 to 10 teeth and a positive spacing, unlike {self}")

    def blocks(self, curve: Curve) -> int:
        return -(-curve.order.bit_length() // (self.teeth * self.spacing))

    def shape(self, curve: Curve) -> dict[str, int]:
        """The numbers that comb.h needs."""
        steps = self.distinct_steps(curve)
        return vars(self) | {"blocks": self.blocks(curve), "distinct_steps": steps}

    def rows(self, curve: Curve) -> Iterator[Affine]:
        """In each block the top tooth is +1, and bit i of the row is the sign of tooth i."""
        powers = [curve.generator]
        while len(powers) <= self.blocks(curve) * self.teeth * self.spacing:
            powers.append(curve.add(powers[-1], powers[-1]))
        for block in range(self.blocks(curve)):
            *lower, top = self._positions(block, column=0)
            rows = [powers[top]]
            for position in lower:
                rows[0] = curve.add(rows[0], curve.neg(powers[position]))
            for position in lower:
                rows += [curve.add(row, powers[position + 1]) for row in rows]
            yield from rows

    def distinct_steps(self, curve: Curve) -> int:
        """How many steps, from the first, meet no exceptional addition for any scalar.

        The steps go down the blocks of each column, and down the columns. An addition is
        exceptional if the sum or the difference of its points is infinity. Both are multiples of
        the generator by a sum of +-2^i, over the positions i that the steps have taken so far.
        """
        columns, blocks = reversed(range(self.spacing)), range(self.blocks(curve))
        steps = [(block, column) for column in columns for block in reversed(blocks)]
        taken = 0
        for count, step in enumerate(steps):
            taken += sum(1 << position for position in self._positions(*step))
            if _may_vanish(taken, curve.order):
                return max(count, 1)
        return len(steps)

    def _positions(self, block: int, column: int) -> list[int]:
        return [(block * self.teeth + i) * self.spacing + column for i in range(self.teeth)]


def _may_vanish(positions: int, order: int) -> bool:
    """Whether the order can divide a sum of these bits with signs: twice some of them, less all."""
    positions //= positions & -positions
    if positions // order > _MOST_MULTIPLES:
        return True
    multiples = range(order, positions + 1, 2 * order)  # The sum is odd, and its sign is free.
    return any((multiple + positions) // 2 & ~positions == 0 for multiple in multiples)


def formulas_for(module: CModule, prefix: str, curve: Curve) -> Formulas:
    halves_cheaply = isinstance(module.field.source, Reduced)
    return formulas_of(prefix, curve.a, curve.b, (curve.p + 1) // 2 if halves_cheaply else 0)


def add_points(module: CModule, prefix: str, curve: Curve) -> Formulas:
    """Emit what points.h needs. Assembly has the two busy formulas in one piece."""
    formulas = formulas_for(module, prefix, curve)
    module.add(formulas.double, f"{prefix}_double")
    module.add(formulas.add_distinct)
    for formula in (formulas.add_co_z, formulas.add_complete, formulas.right_side):
        module.add(formula, inline=False)
    module.write(f"enum {{ {prefix}_a = {curve.a} }};")
    module.table(f"{prefix}_generator", formulas.affine, [curve.generator])
    return formulas


def add_comb(module: CModule, formulas: Formulas, curve: Curve, comb: Comb) -> None:
    """Emit what comb.h needs."""
    name = f"{formulas.prefix}_comb"
    for key, value in comb.shape(curve).items():
        module.define(f"{name}_{key}", value)
    module.table(name, formulas.affine, comb.rows(curve))
