"""Generates the constants of RFC 9380's maps, for the templates in csrc/lib/ec/hash_to_curve/."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple, TypeAlias

from .._params.number_theory import Fp2Number, even_root, is_square, roots_of_unity
from ..errors import InvalidInput
from ..limbs.emit.c import CModule
from ..limbs.emit.c.calls import initialiser
from ..limbs.emit.c.roots import add_inverse_root

Value: TypeAlias = int | Sequence[int]


class Quadratic(NamedTuple):
    """The field Fp[i] / (i^2 - beta), and its C type, which has the members c0 and c1."""

    type: str
    beta: int


class Isogeny(NamedTuple):
    """An isogeny of prime degree, as four polynomials with the constant term first.

    The denominators are monic.
    """

    x_num: Sequence[Value]
    x_den: Sequence[Value]
    y_num: Sequence[Value]
    y_den: Sequence[Value]


def add_sswu(
    module: CModule,
    name: str,
    *,
    A: Value,
    B: Value,
    Z: Value,
    isogeny: Isogeny | None = None,
    extension: Quadratic | None = None,
    security: int = 128,
) -> None:
    """Emit the constants of the simplified SWU map (section 6.6.2).

    With an isogeny, A and B are those of the curve that it starts from.
    """
    constants = _Constants(module, name, extension)
    constants.shared(A, B, Z, security)
    module.define(f"{name}_isogeny_degree", len(isogeny.x_num) - 1 if isogeny else 1)
    if isogeny:
        x_num, x_den, y_num, y_den = ([*map(constants.element, part)] for part in isogeny)
        if len(x_num) == 3 and len(y_den) == 4:  # arkworks leaves a common factor in degree 2
            y_num, y_den = _quotient(y_num, x_den), _quotient(y_den, x_den)
        constants.emit("isogeny_x[]", *x_num)
        constants.emit("isogeny_y[]", *y_num)
        constants.emit("isogeny_kernel[]", *_quotient(y_den, x_den))


def add_svdw(
    module: CModule,
    name: str,
    *,
    A: Value,
    B: Value,
    Z: Value,
    extension: Quadratic | None = None,
    security: int = 128,
) -> None:
    """Emit the constants of the Shallue-van de Woestijne map (section 6.6.1)."""
    constants = _Constants(module, name, extension)
    constants.shared(A, B, Z, security)
    module.define(f"{name}_isogeny_degree", 1)
    a, b, z = map(constants.element, (A, B, Z))
    g, slope = z * z * z + a * z + b, z * z * 3 + a * 4
    constants.emit("map_c1", g)
    constants.emit("map_c2", z * pow(-2, -1, z.p))
    constants.emit("map_c3", (g * slope * -1).root())
    constants.emit("map_c4", g / slope * -4)


class _Constants:
    """Writes the constants of one map, whose C names start with `name`."""

    def __init__(self, module: CModule, name: str, extension: Quadratic | None) -> None:
        self.module, self.name, self.extension = module, name, extension
        self.p = module.field.prime

    def element(self, value: Value) -> Fp2Number:
        c0, c1 = (value, 0) if isinstance(value, int) else value
        return Fp2Number(self.p, self.extension.beta if self.extension else 0, c0, c1)

    def emit(self, declarator: str, *values: Fp2Number) -> None:
        def limbs(value: int) -> str:
            return initialiser(self.module.field.encode(value % self.p), self.module.field.word)

        if self.extension:
            kind, rows = self.extension.type, [f"{{{limbs(v.c0)}, {limbs(v.c1)}}}" for v in values]
        else:
            kind, rows = self.module.prefix, [limbs(v.c0) for v in values]
        body = "{\n    " + ",\n    ".join(rows) + ",\n}" if declarator.endswith("[]") else rows[0]
        self.module.write(f"static const {kind} {self.name}_{declarator} = {body};")

    def shared(self, A: Value, B: Value, Z: Value, security: int) -> None:
        """Emit what both maps need: the curve, Z, and the constants of the square root."""
        module, name, p = self.module, self.name, self.p
        add_inverse_root(module)
        module.define(f"{name}_map_uniform_bytes", -(-(p.bit_length() + security) // 8))
        a, b, z = map(self.element, (A, B, Z))
        for declarator, value in {"map_a": a, "map_b": b, "map_3b": b * 3, "map_z": z}.items():
            self.emit(declarator, value)

        # N is 1/g. SvdW's Z may be a square, but that map asks for no root of a non-square.
        g = roots_of_unity(p)[0]
        scaled = (z.norm() if self.extension else z.c0) * g
        module.constant(f"{name}_root_of_z", even_root(scaled, p) if is_square(scaled, p) else 0)
        if self.extension:
            beta = self.extension.beta
            swap = even_root(beta * g, p)
            module.constant(f"{name}_map_beta", beta % p)
            module.constants(f"{name}_root_swap", [swap, swap * pow(beta, -1, p) % p])


def _quotient(dividend: list[Fp2Number], divisor: list[Fp2Number]) -> list[Fp2Number]:
    """Divide by a monic polynomial that leaves no remainder."""
    rest, quotient = list(dividend), list[Fp2Number]()
    while len(rest) >= len(divisor):
        quotient.insert(0, lead := rest.pop())
        for at, coefficient in enumerate(divisor[:-1], len(rest) - len(divisor) + 1):
            rest[at] -= coefficient * lead
    if any(c.c0 or c.c1 for c in rest):
        raise InvalidInput("these polynomials are not those of an isogeny")
    return quotient
