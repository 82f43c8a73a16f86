"""The results of proof attempts."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from ..._table import Table

Outcome = Literal["proved", "refuted", "unknown"]


@dataclass(frozen=True)
class Proof:
    """The result of one attempt: proved, refuted or unknown.

    `step` indexes the program's steps, and is None if the failure is in an output. A counterexample
    has the limbs of each input, and has been run and seen to fail.
    """

    name: str
    outcome: Outcome
    reason: str = ""
    step: int | None = None
    counterexample: tuple[tuple[int, ...], ...] | None = None

    @property
    def proved(self) -> bool:
        return self.outcome == "proved"

    def __str__(self) -> str:
        return f"{self.name}: {self.outcome}" + (f" ({self.reason})" if self.reason else "")


@dataclass(frozen=True)
class Proofs:
    """The proofs of one layout. True only if every one of them succeeded."""

    proofs: tuple[Proof, ...]

    @property
    def failure(self) -> Proof | None:
        """The first proof that was refuted, or else the first that is unknown."""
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
        """Return a table that counts the proofs of each operation: one for each set of bounds."""
        times = Counter((proof.name, proof.outcome, proof.reason) for proof in self.proofs)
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
