"""The generator of the C library's field arithmetic, point formulas and tables.

Each kind of curve has a generator: a module with `CURVES`, the C names of its curves, and
`modules(curve, implementation)`, which returns the generated headers by file name. It makes every
implementation in `_params.backends`, unless it has IMPLEMENTATIONS of its own.
"""

from collections.abc import Collection, Iterator, Mapping
from importlib import import_module
from typing import NamedTuple

from .._params.backends import IMPLEMENTATIONS
from ..errors import InvalidInput
from ..limbs.emit.c import CModule

# Imported by name, so that generating one curve does not depend on the other generators' files.
GENERATORS = ("curve25519", "prime_order", "pairing", "twisted_edwards")


class Unit(NamedTuple):
    """One translation unit of the library: one implementation of one curve."""

    generator: str
    curve: str
    implementation: str

    def modules(self) -> Mapping[str, CModule]:
        generator = import_module(f"{__name__}.{self.generator}")
        return dict(generator.modules(self.curve, self.implementation))

    @property
    def folder(self) -> str:
        """Where its headers go, below the folder of generated code."""
        return f"{self.curve}/{self.implementation}"


def units() -> Iterator[Unit]:
    """Yield every unit, for all architectures."""
    for name in GENERATORS:
        generator = import_module(f"{__name__}.{name}")
        for curve in generator.CURVES:
            for implementation in getattr(generator, "IMPLEMENTATIONS", IMPLEMENTATIONS):
                yield Unit(name, curve, implementation)


def select(chosen: Collection[str] = ()) -> list[Unit]:
    """Return the units that match any `curve` or `curve/implementation`; by default all."""
    names = {each: {each.curve, each.folder} for each in units()}
    if unknown := set(chosen).difference(*names.values()):
        curves = ", ".join(dict.fromkeys(each.curve for each in names))
        raise InvalidInput(f"the library has no {min(unknown)!r}; its curves are {curves}")
    return [each for each, own in names.items() if not chosen or own.intersection(chosen)]


def shipped(chosen: Collection[str] = ()) -> Iterator[tuple[str, CModule]]:
    """Yield the path of each header of the selected units, with its module."""
    for unit in select(chosen):
        for file, module in unit.modules().items():
            yield f"{unit.folder}/{file}", module
