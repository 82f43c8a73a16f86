"""Checks at the entrance of the public functions. Each names the argument that it refuses."""

import operator
from collections.abc import Collection
from itertools import islice
from typing import Any, TypeVar

from ..errors import InvalidInput

T = TypeVar("T")

MOST_BITS = 4096  # of a shift, an offset or a bound: far beyond a product of two elements
_MOST_ITEMS = 4096


def shown(value: object) -> str:
    """For a message. Python refuses to print a very long integer, even inside a list."""
    if isinstance(value, int):
        return str(value) if value.bit_length() <= 80 else f"an int of {value.bit_length()} bits"
    return repr(value)[:60] if isinstance(value, str | float) else type(value).__name__


def integer(name: str, value: Any, least: int | None = None, most: int | None = None) -> int:
    """A true int, given one or an integer of NumPy or Sage."""
    try:
        if isinstance(value, bool):
            raise TypeError
        number = operator.index(value)
    except TypeError:
        raise TypeError(f"{name} must be int, not {type(value).__name__}") from None
    if least is not None and number < least:
        raise InvalidInput(f"{name} must be at least {least}, not {shown(number)}")
    if most is not None and number > most:
        raise InvalidInput(f"{name} must be at most {most}, not {shown(number)}")
    return number


def instance(name: str, value: object, kind: type[T]) -> T:
    if not isinstance(value, kind):
        raise TypeError(f"{name} must be {kind.__name__}, not {type(value).__name__}")
    return value


def one_of(name: str, value: object, choices: Collection[str]) -> str:
    if (text := instance(name, value, str)) not in choices:
        raise InvalidInput(f"{name} must be one of {', '.join(choices)}, not {shown(text)}")
    return text


def items(name: str, values: Any, count: int | None = None) -> tuple[Any, ...]:
    """Those of any iterable but text and bytes, which would pass for lists by accident."""
    try:
        if isinstance(values, str | bytes | bytearray | memoryview):
            raise TypeError
        iterator = iter(values)
    except TypeError:
        raise TypeError(f"{name} must be a list, not {type(values).__name__}") from None
    found = tuple(islice(iterator, _MOST_ITEMS + 1))
    if len(found) > _MOST_ITEMS:
        raise InvalidInput(f"{name} has more than {_MOST_ITEMS} items")
    if count is not None and len(found) != count:
        raise InvalidInput(f"{name} must have {count} items, not {len(found)}")
    return found


def instances(name: str, values: Any, kind: type[T]) -> tuple[T, ...]:
    found = items(name, values)
    for value in found:
        if not isinstance(value, kind):
            raise TypeError(f"each of {name} must be {kind.__name__}, not {type(value).__name__}")
    return found


def integers(
    name: str, values: Any, least: int | None = None, most: int | None = None
) -> tuple[int, ...]:
    return tuple(integer(f"each of {name}", value, least, most) for value in items(name, values))


def machine_word(word: Any) -> int:
    """A size that there is C for."""
    if (bits := integer("word", word)) not in (32, 64):
        raise InvalidInput(f"word must be 32 or 64, not {shown(bits)}")
    return bits
