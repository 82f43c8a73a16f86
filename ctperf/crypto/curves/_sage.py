"""Conversion to and from Sage, which is imported on first use."""

from __future__ import annotations

from functools import cache
from importlib import import_module
from typing import TYPE_CHECKING, Any

from ..._checks import wrong_type
from ...errors import InvalidInput, MissingTool

if TYPE_CHECKING:
    from ._element import Element
    from ._field import Field
    from ._group import Group
    from ._point import Point


@cache
def _sage() -> Any:
    for name in ("sage.all", "sage.all__sagemath_schemes"):
        try:
            return import_module(name)
        except ImportError:
            continue
    raise MissingTool("Sage is missing; install it with: pip install 'ctperf[sage]'")


@cache
def _prime_field(p: int) -> Any:
    """Return GF(p), cached: Sage proves p prime on each call, which takes seconds at 761 bits."""
    return _sage().GF(p)


@cache
def _powers(field: Field) -> Any:
    """The matrix whose rows are g^0 to g^degree, for the g that this level of the tower adjoins."""
    assert field._below
    generator = field([int(i == field._below.degree) for i in range(field.degree)])
    rows = [(generator**i).coefficients() for i in range(field.degree + 1)]
    return _sage().matrix(_prime_field(field.p), rows)


def _polynomial(field: Field, coefficients: tuple[int, ...]) -> list[Any]:
    """Return the element as a polynomial in g: towers are too slow in Sage."""
    basis = _powers(field)[:-1]
    return list(basis.solve_left(_sage().vector(basis.base_ring(), coefficients)))


@cache
def finite_field(field: Field) -> Any:
    if field._below is None:
        return _prime_field(field.p)
    modulus = [*(-c for c in _polynomial(field, _powers(field)[-1])), 1]
    name = "w" if field.degree == 12 else "v" if field._below.degree > 1 else "u"
    return _sage().GF((field.p, field.degree), name, modulus=modulus)


def from_coefficients(field: Field, coefficients: tuple[int, ...]) -> Any:
    return finite_field(field)(
        _polynomial(field, coefficients) if field._below else coefficients[0]
    )


def to_coefficients(field: Field, element: Any) -> list[int]:
    parent = element.parent() if hasattr(element, "parent") else None
    if not (hasattr(parent, "characteristic") and hasattr(parent, "modulus")):
        raise TypeError(f"element must lie in a finite field of Sage, not {type(element).__name__}")
    if not _same_field(parent, finite_field(field)):
        raise InvalidInput(f"element lies in a field of Sage that is not {field.name}")
    if field._below is None:
        return [int(element)]
    terms = element.polynomial().padded_list(field.degree)
    return [int(c) for c in _sage().vector(terms) * _powers(field)[:-1]]


def _same_field(theirs: Any, ours: Any) -> bool:
    if theirs.order() != ours.order() or theirs.characteristic() != ours.characteristic():
        return False
    return bool(ours.degree() == 1 or list(theirs.modulus()) == list(ours.modulus()))


def _montgomery(group: Group) -> tuple[Element, Element]:
    """Return the Montgomery form B v^2 = u^3 + A u^2 + u of an Edwards curve.

    Sage's point is (B u, B^2 v).
    """
    a, d = group._equation["a"], group._equation["d"]
    return 2 * (a + d) / (a - d), 4 / (a - d)


def _invariants(group: Group) -> list[Element]:
    zero = group.field.zero
    if "b" in group._equation:
        return [zero, zero, zero, group._equation["a"], group._equation["b"]]
    A, B = _montgomery(group)
    return [zero, A * B, zero, B * B, zero]


@cache
def elliptic_curve(group: Group) -> Any:
    return _sage().EllipticCurve([value.to_sage() for value in _invariants(group)])


def from_point(point: Point) -> Any:
    group, curve = point.group, elliptic_curve(point.group)
    if point.is_identity():
        return curve(0)
    x, y = map(group.field, point.xy())
    if "d" in group._equation:
        if not x:
            return curve(0, 0)
        B, u = _montgomery(group)[1], (1 + y) / (1 - y)
        x, y = B * u, B * B * u / x
    return curve(x.to_sage(), y.to_sage())


def to_xy(group: Group, point: Any) -> tuple[Element, Element] | None:
    """Return the affine coordinates of a Sage point, or None for the identity."""
    if not (hasattr(point, "curve") and hasattr(point, "xy")):
        raise wrong_type("point", "a point of a Sage curve", point)
    curve, field = point.curve(), group.field
    same_field = _same_field(curve.base_ring(), finite_field(field))
    if not same_field or list(map(field.from_sage, curve.a_invariants())) != _invariants(group):
        raise InvalidInput(f"point lies on a curve of Sage that is not {group.name}")
    if point.is_zero():
        return None
    x, y = map(field.from_sage, point.xy())
    if "b" in group._equation:
        return x, y
    if not x:
        return x, -field.one
    if not y:
        raise InvalidInput(f"point is outside the subgroup, and at infinity on {group.name}")
    B = _montgomery(group)[1]
    return B * x / y, (x - B) / (x + B)
