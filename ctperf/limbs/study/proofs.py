"""All that must be proved of a layout before it is ranked or emitted."""

from collections.abc import Iterator
from dataclasses import dataclass

from ..._table import Table
from .. import export
from ..cost import workloads
from ..emit.module import Module
from ..formulas import edwards
from ..proof import Proof, prove_module
from ..strategies.snapshot import Snapshot


@dataclass(frozen=True)
class Proofs:
    """The proofs of one layout. True only if every one of them succeeded."""

    proofs: tuple[Proof, ...]

    @property
    def failure(self) -> Proof | None:
        """The first that was refuted, or else the first that is unknown."""
        failures = (proof for proof in self.proofs if not proof.proved)
        return min(failures, key=lambda proof: proof.outcome != "refuted", default=None)

    @property
    def outcome(self) -> str:
        return self.failure.outcome if self.failure else "proved"

    @property
    def proved(self) -> bool:
        return self.failure is None

    def __bool__(self) -> bool:
        return self.proved

    def __iter__(self) -> Iterator[Proof]:
        return iter(self.proofs)

    def table(self) -> Table:
        """An operation that is used under several sets of bounds is proved under each."""
        times: dict[tuple[str, str, str], int] = {}
        for proof in self.proofs:
            key = (proof.name, proof.outcome, proof.reason)
            times[key] = times.get(key, 0) + 1
        rows = ([name, outcome, n, reason] for (name, outcome, reason), n in times.items())
        proved = sum(proof.proved for proof in self.proofs)
        title = f"{self.outcome.capitalize()}: {proved} of {len(self.proofs)} proofs succeeded"
        failure = self.failure
        example = failure.counterexample if failure else None
        shown = ", ".join(f"({', '.join(map(hex, limbs))})" for limbs in example or ())
        notes = [f"{failure.name} fails on the limbs {shown}."] if failure and example else []
        return Table(["Code", "Outcome", "Proofs", "Reason"], rows, title=title, notes=notes)

    def __repr__(self) -> str:
        return repr(self.table())

    def _repr_html_(self) -> str:
        return self.table()._repr_html_()


def prove(field: Snapshot, *, assembly: bool = False) -> Proofs:
    """Prove what would be emitted, and the formulas by whose costs the layout is ranked."""
    module = Module(field) if field.lanes > 1 else export.module(field, assembly=assembly)
    module.add(workloads.LADDER_STEP)
    module.add(edwards.point_add)
    return Proofs(tuple(prove_module(module)))
