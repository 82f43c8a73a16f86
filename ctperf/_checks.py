"""Validating the arguments of public functions.

Each check names the argument that it rejects, and returns a value of the plain built-in type. An
error shows the value only if the check has bounds or choices, so give none for a secret.
"""

import inspect
import math
import operator
import os
from collections.abc import Callable, Collection, Iterable
from itertools import islice
from numbers import Real
from typing import Any, TypeAlias, TypeVar

from .errors import InvalidInput

PathLike: TypeAlias = str | os.PathLike[str]
T = TypeVar("T")


def shown(value: object) -> str:
    """Format a value for an error message, briefly. Python refuses to print very long integers."""
    if isinstance(value, int):
        return str(value) if value.bit_length() <= 80 else f"an int of {value.bit_length()} bits"
    if isinstance(value, str):
        return repr(value[:60])
    return repr(value) if isinstance(value, float) else type(value).__name__


def wrong_type(name: str, wanted: str, value: object) -> TypeError:
    return TypeError(f"{name} must be {wanted}, not {type(value).__name__}")


def unknown(name: str, value: str, choices: Iterable[str]) -> InvalidInput:
    return InvalidInput(f"unknown {name} {shown(value)}; choose from {', '.join(choices)}")


def instance(name: str, value: object, kind: type[T]) -> T:
    if not isinstance(value, kind):
        raise wrong_type(name, kind.__name__, value)
    return value


def flag(name: str, value: object) -> bool:
    if not isinstance(value, bool):
        raise wrong_type(name, "bool", value)
    return value


def text(name: str, value: object) -> str:
    if not isinstance(value, str):
        raise wrong_type(name, "str", value)
    return value


def choice(name: str, value: object, choices: Collection[str]) -> str:
    if (given := text(name, value)) not in choices:
        raise unknown(name, given, choices)
    return given


def integer(name: str, value: Any, least: int | None = None, most: int | None = None) -> int:
    """Return a plain int, given any integer: NumPy's, Sage's, or a subclass that could lie."""
    try:
        if type(value) is bool:
            raise TypeError
        number = int.__index__(operator.index(value))
    except TypeError:
        raise wrong_type(name, "int", value) from None
    if least is not None and number < least:
        raise InvalidInput(f"{name} must be at least {least}, not {shown(number)}")
    if most is not None and number > most:
        raise InvalidInput(f"{name} must be at most {most}, not {shown(number)}")
    return number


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


def path(name: str, value: object) -> str:
    if not isinstance(value, str | os.PathLike):
        raise wrong_type(name, "a path", value)
    decoded = os.fsdecode(value)
    try:
        usable = bool(decoded) and b"\0" not in os.fsencode(decoded)
    except UnicodeError:
        usable = False
    if not usable:
        raise InvalidInput(f"{name} must be a path, and {shown(decoded)} cannot be one")
    return decoded


def function(name: str, value: object, *, of: str | None = None) -> None:
    """Require a callable or None. If `of` describes an argument, it must take exactly that one."""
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


def items(name: str, values: Any, count: int | None = None, *, most: int = 4096) -> tuple[Any, ...]:
    """Return an iterable's items. Text and bytes are rejected, not split into characters."""
    try:
        if isinstance(values, str | bytes | bytearray | memoryview):
            raise TypeError
        iterator = iter(values)
    except TypeError:
        raise wrong_type(name, "a list", values) from None
    found = tuple(islice(iterator, most + 1))
    if len(found) > most:
        raise InvalidInput(f"{name} has more than {most} items")
    if count is not None and len(found) != count:
        raise InvalidInput(f"{name} must have {count} items, not {len(found)}")
    return found


def instances(name: str, values: Any, kind: type[T], *, most: int = 4096) -> tuple[T, ...]:
    found = items(name, values, most=most)
    for value in found:
        if not isinstance(value, kind):
            raise wrong_type(f"each of {name}", kind.__name__, value)
    return found


def integers(
    name: str, values: Any, least: int | None = None, most: int | None = None
) -> tuple[int, ...]:
    return tuple(integer(f"each of {name}", value, least, most) for value in items(name, values))


def names(name: str, value: str | Iterable[str] | None) -> list[str]:
    """Return a list of names, given "gcc,clang", ["gcc", "clang"] or None."""
    if value is None:
        return []
    given = value.split(",") if isinstance(value, str) else value
    found = [each.strip() for each in instances(name, given, str)]
    if not all(found):
        raise InvalidInput(f"{name} has an empty name")
    return found
