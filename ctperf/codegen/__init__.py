"""What the C library is generated from: one recipe for each kind of curve.

A recipe is a module with `CURVES`, the C names of its curves, and `modules(curve, copy)`, which
gives the headers of one copy by file name. The copies are the tiers, unless it has `BACKENDS`.
"""

from collections.abc import Collection, Iterator, Mapping
from importlib import import_module
from typing import NamedTuple

from ..errors import InvalidInput
from ..limbs.emit.module import Module
from .tiers import TIERS

# By name, so that generating one curve depends on no other kind's files.
RECIPES = ("curve25519", "prime_order", "pairing", "twisted_edwards")


class Instance(NamedTuple):
    recipe: str
    curve: str
    copy: str

    def modules(self) -> Mapping[str, Module]:
        return dict(import_module(f"{__name__}.{self.recipe}").modules(self.curve, self.copy))


def instances() -> Iterator[Instance]:
    for name in RECIPES:
        recipe = import_module(f"{__name__}.{name}")
        for curve in recipe.CURVES:
            yield from (Instance(name, curve, copy) for copy in getattr(recipe, "BACKENDS", TIERS))


def select(chosen: Collection[str] = ()) -> list[Instance]:
    """All instances, or those of some `curve` or `curve/copy`."""
    names = {each: {each.curve, f"{each.curve}/{each.copy}"} for each in instances()}
    if unknown := set(chosen).difference(*names.values()):
        curves = ", ".join(dict.fromkeys(each.curve for each in names))
        raise InvalidInput(f"the library has no {min(unknown)!r}; its curves are {curves}")
    return [each for each, own in names.items() if not chosen or own.intersection(chosen)]


def shipped(chosen: Collection[str] = ()) -> Iterator[tuple[str, Module]]:
    """Each module of the selected instances, with the path of its header."""
    for instance in select(chosen):
        for file, module in instance.modules().items():
            yield f"{instance.curve}/{instance.copy}/{file}", module
