"""What the public functions accept. Each refusal names the argument."""

import operator
from collections.abc import Iterable
from itertools import islice
from typing import Any

from ..errors import InvalidInput

# Hypothesis makes no example of more than a few thousand bytes.
MODULUS_BITS = 4096
STORED_BITS = 2 * MODULUS_BITS  # of an element as it is kept, with the spare bits of its limbs
MOST_LIMBS = 256


def integer(name: str, value: Any, *, least: int | None = None, most: int | None = None) -> int:
    """Accept the integers of Python, NumPy and Sage."""
    try:
        if isinstance(value, bool):
            raise TypeError
        number = operator.index(value)
    except TypeError:
        raise TypeError(f"{name} must be an integer, not {type(value).__name__}") from None
    shown = f", not {number}" if abs(number) < 2**64 else ""
    if least is not None and number < least:
        raise InvalidInput(f"{name} must be at least {least}{shown}")
    if most is not None and number > most:
        raise InvalidInput(f"{name} must be at most {most}{shown}")
    return number


def modulus(p: Any, *, least: int) -> int:
    number = integer("p", p, least=least)
    check_bits("p", number.bit_length(), MODULUS_BITS)
    return number


def check_bits(name: str, bits: int, most: int = STORED_BITS) -> None:
    if bits > most:
        raise InvalidInput(f"{name} must have at most {most} bits, not {bits}")


def per_limb(name: str, values: Any, *, least: int, most: int | None = None) -> tuple[int, ...]:
    """Accept any iterable with an integer for each limb."""
    try:
        if isinstance(values, str | bytes | bytearray | memoryview):
            raise TypeError
        listed = list(islice(values, MOST_LIMBS + 1))
    except TypeError:
        kind = type(values).__name__
        raise TypeError(
            f"{name} must be a list with an integer for each limb, not {kind}"
        ) from None
    if not 1 <= len(listed) <= MOST_LIMBS:
        raise InvalidInput(f"{name} must list 1 to {MOST_LIMBS} limbs")
    return tuple(integer(f"each of {name}", each, least=least, most=most) for each in listed)


def limb_bounds(name: str, values: Any, *, least: int) -> tuple[int, ...]:
    bounds = per_limb(name, values, least=least)
    check_bits(name, sum(bound.bit_length() for bound in bounds))
    return bounds


def flag(name: str, value: Any) -> bool:
    if not isinstance(value, bool):
        raise TypeError(f"{name} must be bool, not {type(value).__name__}")
    return value


def choice(name: str, value: Any, choices: Iterable[str], fault: str = "") -> str:
    if not isinstance(value, str):
        raise TypeError(f"{name} must be str, not {type(value).__name__}")
    if value not in choices:
        fault = fault or f"unknown {name}"
        raise InvalidInput(f"{fault} {value[:40]!r}; choose from {', '.join(choices)}")
    return value
