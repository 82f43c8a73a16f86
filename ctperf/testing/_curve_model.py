"""The Sage model of each curve, behind one interface of plain integers and bytes."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from typing import Any, final

from .._checks import flag, integer, wrong_type
from ..errors import InvalidInput
from ._limits import check_bits
from ._reference import reference
from ._strategies import check_names


@final
class CurveModel:
    """Sage's arithmetic on a curve that `points` knows. Slow, and not constant time.

    Points come and go as `points` gives them, and may lie outside the subgroup. One that is off
    the curve raises InvalidInput.
    """

    def __init__(self, curve: str, *, group: str = "G1") -> None:
        check_names(curve, group)
        self._name, self._model = (
            curve if group == "G1" else f"{curve} {group}",
            _find(curve, group),
        )

    @property
    def order(self) -> int:
        """The prime order of the generator."""
        return int(self._model.order)

    @property
    def generator(self) -> Any:
        return self._write(self._model.generator)

    @property
    def identity(self) -> Any:
        return self._write(0 * self._model.generator)

    def add(self, P: Any, Q: Any) -> Any:
        return self._write(self._read("P", P) + self._read("Q", Q))

    def neg(self, P: Any) -> Any:
        return self._write(-self._read("P", P))

    def mul(self, P: Any, k: int) -> Any:
        """Multiply by any integer, which is not reduced."""
        k = integer("k", k)
        check_bits("k", k.bit_length())
        return self._write(k * self._read("P", P))

    def in_subgroup(self, P: Any) -> bool:
        return bool(self._model.is_identity(self.order * self._read("P", P)))

    def to_bytes(self, P: Any, *, compressed: bool = True) -> bytes:
        """Encode as `ctperf.crypto` does. An Edwards curve has only the compressed form."""
        point, model = self._read("P", P), self._model
        if flag("compressed", compressed):
            return model.encode(point)
        if model.encode_in_full is None:
            raise InvalidInput(f"the model of {self._name} has only the compressed form")
        return model.encode_in_full(point)

    def from_bytes(self, encoding: bytes) -> Any:
        """Invert `to_bytes`, with no subgroup test. Raises InvalidInput for any other bytes."""
        if not isinstance(encoding, bytes | bytearray):
            raise wrong_type("encoding", "bytes", encoding)
        with self._refusing("encoding"):
            return self._write(self._model.decode(memoryview(encoding).tobytes()))

    def __repr__(self) -> str:
        return f"<CurveModel {self._name}>"

    def _read(self, name: str, point: Any) -> Any:
        with self._refusing(name):
            return self._model.read(name, point)

    def _write(self, point: Any) -> Any:
        try:
            return self._model.write(point)
        except ZeroDivisionError:  # at two points of Bandersnatch, both of order 2
            raise InvalidInput(f"the result lies at infinity on {self._name}") from None

    @contextmanager
    def _refusing(self, name: str) -> Iterator[None]:
        try:
            yield
        except ValueError as error:
            raise InvalidInput(f"{name} is no point of {self._name}: {error}") from None


@dataclass(frozen=True)
class _Model:
    """A curve mapped to one of Sage's Weierstrass curves, whose group law has no exceptions."""

    order: int
    generator: Any
    read: Callable[[str, Any], Any]
    write: Callable[[Any], Any]
    encode: Callable[[Any], bytes]
    decode: Callable[[bytes], Any]
    encode_in_full: Callable[[Any], bytes] | None = None
    is_identity: Callable[[Any], bool] = lambda point: point.is_zero()


def _find(curve: str, group: str) -> _Model:
    if curve == "ristretto255":
        return _ristretto255()
    if curve == "edwards25519":
        model = reference(curve)
        return _edwards(model, model.base)
    if model := reference("nist").CURVES.get(curve):
        return _weierstrass(model.G, model.n, model.encode, model.decode)
    if pairing := reference("pairing.named").CURVES.get(curve):
        model, encoding = getattr(pairing, group), reference("pairing.encoding")
        coders = partial(encoding.encode, model), partial(encoding.decode, model)
        return _weierstrass(model.generator, model.order, *coders)
    model = reference("embedded").GROUPS[curve]
    return _edwards(model, model.generator)


def _weierstrass(
    generator: Any, order: int, encode: Callable[..., bytes], decode: Callable[[bytes], Any]
) -> _Model:
    E = generator.curve()

    def read(name: str, point: Any) -> Any:
        if point is None:
            return E(0)
        x, y = _coordinates(name, point, E.base_field())
        if not E.is_on_curve(x, y):
            raise ValueError("the point is not on the curve")
        return E(x, y)

    def write(point: Any) -> Any:
        return tuple(map(_plain, point.xy())) if point else None

    short, full = (partial(encode, compressed=compressed) for compressed in (True, False))
    return _Model(order, generator, read, write, short, decode, full)


def _edwards(model: Any, generator: Any) -> _Model:
    curve = model.curve
    there, back = curve.to_weierstrass, curve.from_weierstrass
    return _Model(
        model.order,
        there(generator),
        read=lambda name, point: there(curve(*_coordinates(name, point, curve.field))),
        write=lambda point: (int((P := back(point)).x), int(P.y)),
        encode=lambda point: model.encode(back(point)),
        decode=lambda encoding: there(model.decode(encoding)),
    )


def _ristretto255() -> _Model:
    model = reference("ristretto255")
    there, back = model.curve.to_weierstrass, model.curve.from_weierstrass

    def read(name: str, encoding: Any) -> Any:
        if not isinstance(encoding, bytes):
            raise wrong_type(name, "bytes", encoding)
        return there(model.decode(memoryview(encoding).tobytes()))

    def encode(point: Any) -> bytes:
        return bytes(model.encode(back(point)))

    return _Model(
        model.edwards25519.order,
        there(model.generator),
        read,
        write=encode,
        encode=encode,
        decode=partial(read, "encoding"),
        is_identity=lambda point: (4 * point).is_zero(),
    )


def _coordinates(name: str, point: Any, field: Any) -> list[Any]:
    def pair(what: str, value: Any) -> Any:
        if not isinstance(value, tuple | list) or len(value) != 2:
            raise TypeError(f"{what} must be a pair, as `points` gives")
        return value

    def element(value: Any) -> Any:
        what = f"each coordinate of {name}"
        parts = [value] if field.is_prime_field() else pair(what, value)
        numbers = [integer(what, part) for part in parts]
        if not all(0 <= number < field.characteristic() for number in numbers):
            raise ValueError("a coordinate is not in [0, p)")
        return reference("pairing.tower").from_coefficients(field, numbers)

    return [element(value) for value in pair(name, point)]


def _plain(element: Any) -> Any:
    numbers = reference("pairing.tower").coefficients(element)
    return tuple(numbers) if len(numbers) > 1 else numbers[0]
