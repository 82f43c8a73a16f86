"""What fields, groups and their members share: immutability, pickles and short reprs."""

from collections.abc import Callable
from typing import Any, NoReturn, TypeAlias

from ...errors import InvalidInput
from .._memory import Immutable

Pickle: TypeAlias = tuple[Callable[..., Any], tuple[object, ...]]

_PICKLE_VERSION = 1


class Structure(Immutable):
    """A curve, or one of its fields or groups. A process has one object for each."""

    name: str
    _address: tuple[str, str]
    """The name of its curve, and which attribute of that it is."""

    def __init__(self, *arguments: object, **options: object) -> None:
        raise TypeError("use curves.get()")

    def __setattr__(self, name: str, value: object) -> NoReturn:
        raise AttributeError(f"{self.name} cannot be changed")

    def __delattr__(self, name: str) -> NoReturn:
        raise AttributeError(f"{self.name} cannot be changed")

    def __repr__(self) -> str:
        return f"<{type(self).__name__} {self.name}>"

    def __reduce__(self) -> Pickle:
        return self._pickle(None)

    def _pickle(self, member: bytes | None) -> Pickle:
        return restore, (_PICKLE_VERSION, *self._address, member)

    def _mixed(self, argument: str, other: "Structure") -> InvalidInput:
        return InvalidInput(f"{argument} belongs to {other.name}, not to {self.name}")


def restore(version: int, *fields: Any) -> object:
    """Load a pickle, which refers to this function by its name and its module."""
    from ._registry import get

    if version != _PICKLE_VERSION:
        raise InvalidInput(f"the pickle has version {version}; this ctperf reads {_PICKLE_VERSION}")
    curve, attribute, member = fields
    structure = getattr(get(curve), attribute) if attribute else get(curve)
    return structure if member is None else structure._unpickle(member)


def brief(value: int | tuple[Any, ...]) -> str:
    """Format a number or nested tuples of numbers, leaving out the middle of long ones."""
    if isinstance(value, tuple):
        parts = list(map(brief, value))
        return f"({', '.join(parts if len(parts) <= 3 else [*parts[:2], '...', parts[-1]])})"
    digits = f"{value:x}"
    return str(value) if len(digits) <= 16 else f"0x{digits[:8]}..{digits[-8:]}"
