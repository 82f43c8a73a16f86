"""The copies that a curve's code has: one for each architecture's assembly, and two in C."""

from dataclasses import dataclass
from pathlib import Path

from ..limbs.emit import orders
from ..limbs.emit.module import Module
from ..limbs.strategies.field import Field

ORDERS = Path(__file__).with_name("orders.json")  # written by `python -m ctperf.limbs.search`


@dataclass(frozen=True)
class Tier:
    word: int
    arch: str = ""  # that of its assembly

    @property
    def assembly(self) -> bool:
        return bool(self.arch)

    @property
    def scanning(self) -> str:
        """The order of products that suits it, for a saturated strategy."""
        return "strips" if self.arch == "armv7" else "operand"

    def module(self, field: Field, prefix: str, *, compact: bool = True) -> Module:
        """Inlined additions would double the size of a large curve's C, and triple its build."""
        found = orders.load(ORDERS) if self.arch == "x86_64" else None
        return Module(
            field, prefix, assembly=self.assembly, arch=self.arch, compact=compact, orders=found
        )


TIERS = {
    "adx": Tier(64, "x86_64"),
    "aarch64": Tier(64, "aarch64"),
    "umaal": Tier(32, "armv7"),
    "w64": Tier(64),
    "w32": Tier(32),
}
