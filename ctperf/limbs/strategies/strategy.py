"""A strategy: a family of fields, and the search through its layouts."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from inspect import isabstract

from ..._checks import integer, shown
from ...errors import InvalidInput
from ..builder import OutOfBounds
from ..field import Field
from ..primes import parse
from ..words import machine_word


@dataclass(frozen=True)
class Rejected:
    """A layout that cannot work. The layout is "any" where the prime rules out the whole family."""

    strategy: str
    layout: str
    reason: str


@dataclass(frozen=True)
class Strategy:
    family: type[Field]

    def __post_init__(self) -> None:
        _check_family("family", self.family)

    @staticmethod
    def of(strategy: Strategy | type[Field]) -> Strategy:
        """Accept what a user may list as a strategy."""
        return as_strategy("strategy", strategy)

    @property
    def name(self) -> str:
        return self.family.strategy

    def layouts(self, prime: int, word: int = 64) -> Iterator[Field | Rejected]:
        """Each layout worth trying: a field whose programs can all be built, or the reason why not.

        Building a program does not prove it.
        """
        return self._layouts(parse(integer("prime", prime)), machine_word(word))

    def _layouts(self, prime: int, word: int) -> Iterator[Field | Rejected]:
        try:
            choices = self.family.choices(prime, word)
        except OutOfBounds as reason:
            yield Rejected(self.name, "any", str(reason))
            return
        for label, options in choices.items():
            try:
                field = self.family(prime=prime, word=word, **options)
                field.check()
            except OutOfBounds as reason:
                yield Rejected(self.name, label, str(reason))
            else:
                yield field

    def __repr__(self) -> str:
        return f"<strategy {self.name}>"


def as_strategy(name: str, given: Strategy | type[Field]) -> Strategy:
    if isinstance(given, Strategy):
        return given
    _check_family(name, given)
    return Strategy(given)


def _check_family(name: str, family: object) -> None:
    if isinstance(family, Field):
        raise TypeError(f"{name} must be the class {type(family).__name__}, not an instance of it")
    if not (isinstance(family, type) and issubclass(family, Field)):
        raise TypeError(f"{name} must be a subclass of limbs.Field, not {shown(family)}")
    if isabstract(family):
        missing = ", ".join(sorted(family.__abstractmethods__))
        raise InvalidInput(f"the strategy {family.__name__} must define {missing}")
