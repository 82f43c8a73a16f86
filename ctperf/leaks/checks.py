"""Checks at the entrance. Each names the argument, and returns a value of the plain type."""

import inspect
import math
import operator
import os
from collections.abc import Callable, Iterable
from numbers import Real
from typing import Any, TypeAlias

from ..errors import InvalidInput

PathLike: TypeAlias = str | os.PathLike[str]


def wrong_type(name: str, wanted: str, value: object) -> TypeError:
    return TypeError(f"{name} must be {wanted}, not {type(value).__name__}")


def integer(name: str, value: Any) -> int:
    """Integers of NumPy and Sage count too."""
    try:
        return int.__index__(operator.index(value))
    except TypeError:
        raise wrong_type(name, "int", value) from None


def positive(name: str, value: object, *, below: float = math.inf) -> float:
    if not isinstance(value, Real) or isinstance(value, bool):
        raise wrong_type(name, "a number", value)
    try:
        number = float(value)
    except OverflowError:
        number = -math.inf if value < 0 else math.inf
    if not 0 < number < below:
        limit = "finite" if below == math.inf else f"below {below:g}"
        raise InvalidInput(f"{name} must be above 0 and {limit}, not {number:g}")
    return number


def data(name: str, value: object) -> bytes:
    if not isinstance(value, bytes | bytearray | memoryview):
        raise wrong_type(name, "bytes", value)
    try:
        return memoryview(value).tobytes()
    except ValueError as error:
        raise InvalidInput(f"{name} cannot be read: {error}") from None


def text(name: str, value: object) -> str:
    if not isinstance(value, str):
        raise wrong_type(name, "str", value)
    return value


def function(name: str, value: object, *, of: str | None = None) -> None:
    """`of` describes its one argument. None, for an option left out, passes."""
    if value is None:
        return
    if not callable(value):
        raise wrong_type(name, "a function", value)
    if of and not takes_one(value):
        raise TypeError(f"{name} must take one argument: {of}")


def takes_one(function: Callable[..., object]) -> bool:
    try:
        inspect.signature(function).bind(None)
    except TypeError:
        return False
    except ValueError:  # a built-in with no signature
        pass
    return True


def path(name: str, value: object) -> str:
    if not isinstance(value, str | os.PathLike):
        raise wrong_type(name, "a path", value)
    decoded = os.fsdecode(value)
    try:
        usable = bool(decoded) and b"\0" not in os.fsencode(decoded)
    except UnicodeError:
        usable = False
    if not usable:
        raise InvalidInput(f"{name} must name a file, and {decoded!r} cannot")
    return decoded


def items(name: str, value: Any) -> list[Any]:
    """Any iterable but text or bytes, which would fall apart into characters."""
    if isinstance(value, str | bytes | bytearray | memoryview):
        raise wrong_type(name, "a list", value)
    try:
        iterator = iter(value)
    except TypeError:
        raise wrong_type(name, "a list", value) from None
    return list(iterator)


def names(name: str, value: str | Iterable[str] | None) -> list[str]:
    """Take "gcc,clang" or ["gcc", "clang"]. None is no names."""
    if value is None:
        return []
    given = value.split(",") if isinstance(value, str) else items(name, value)
    found = [text(f"each item of {name}", each).strip() for each in given]
    if not all(found):
        raise InvalidInput(f"{name} has an empty name")
    return found
