"""The coverage that vectors achieve. The interpreter and the prover decide it, not the search."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from functools import cached_property
from typing import Literal

from ..ir.bounds import analyse
from ..ir.interpreter import Execution, run
from ..ir.interval import Interval
from ..ir.program import Program, weighted_sum
from ..ir.words import Word
from ..proof import impossible, prove
from ..proof.inputs.goals import FEW_VALUES, carry_steps, pressed
from ..proof.inputs.replay import Replay
from ..proof.inputs.search import Vector
from .mutation import Mutant, mutants


class Status(StrEnum):
    WITNESSED = "witnessed"
    IMPOSSIBLE = "impossible"
    OPEN = "open"


@dataclass(frozen=True)
class Carry:
    """Whether the carry of one step is ever set, and whether it is ever clear."""

    step: int
    word: Word
    set: Status
    clear: Status

    @property
    def status(self) -> Status:
        """Witnessed if seen both set and clear, impossible if one is proved so, or else open."""
        return max(self.set, self.clear, key=list(Status).index)


@dataclass(frozen=True)
class Pressure:
    """How close the vectors come to a bound. Not every bound can be attained."""

    name: str
    reached: Interval
    bound: Interval


@dataclass(frozen=True)
class MutantVerdict:
    """Whether a mutant was killed by a vector, proved to meet the same contract, or neither."""

    mutant: Mutant
    outcome: Literal["killed", "equivalent", "survived"]
    vector: Vector | None = None


@dataclass(frozen=True)
class Coverage:
    """The carries, bounds and mutants of a program that a set of vectors exercises."""

    program: Program = field(repr=False)
    vectors: tuple[Vector, ...] = field(repr=False)

    @cached_property
    def carries(self) -> tuple[Carry, ...]:
        return tuple(self._carries())

    @property
    def open(self) -> tuple[Carry, ...]:
        return tuple(carry for carry in self.carries if carry.status is Status.OPEN)

    def counts(self) -> dict[str, int]:
        counted = Counter(carry.status for carry in self.carries)
        return {status.value: counted[status] for status in Status}

    @property
    def faults(self) -> dict[Vector, tuple[str, ...]]:
        """The vectors on which the program breaks its contract, and how."""
        return {vector: done.faults for vector, done in self._runs.items() if done.faults}

    @cached_property
    def pressures(self) -> tuple[Pressure, ...]:
        def reached(done: Execution, what: Word | int) -> int:
            if isinstance(what, Word):
                return done.values[what]
            return int(weighted_sum(done.outputs[what], self.program.outputs[what].offsets))

        pressures = []
        for what, (name, bound) in pressed(self.program).items():
            if values := [reached(done, what) for done in self._runs.values()]:
                pressures.append(Pressure(name, Interval(min(values), max(values)), bound))
        return tuple(pressures)

    @cached_property
    def verdicts(self) -> tuple[MutantVerdict, ...]:
        """The outcome for each mutant of the program."""
        return tuple(map(self._judge, mutants(self.program)))

    def gaps(self) -> list[str]:
        """Return a line for each fault, open carry and surviving mutant. Ideally there is none."""
        lines = [fault for faults in self.faults.values() for fault in faults]
        for carry in self.open:
            state = "set" if carry.set is Status.OPEN else "clear"
            lines.append(f"never seen {state}: the carry of {self.program.steps[carry.step]}")
        survivors = (verdict.mutant for verdict in self.verdicts if verdict.outcome == "survived")
        return lines + [f"not killed: the mutant that {m.description}" for m in survivors]

    def __repr__(self) -> str:
        counts = ", ".join(f"{count} {status}" for status, count in self.counts().items())
        faults = f"; {len(self.faults)} break the contract" if self.faults else ""
        return (
            f"{self.program.name}: {len(self.carries)} carries ({counts}); "
            f"{len(self.vectors)} vectors{faults}"
        )

    @cached_property
    def _runs(self) -> dict[Vector, Execution]:
        return {vector: run(self.program, *vector.inputs) for vector in self.vectors}

    def _carries(self) -> Iterator[Carry]:
        exclusions = Exclusions(self.program)
        for number, step in carry_steps(self.program):
            word = step.results[-1]
            seen = {done.values[word] != 0 for done in self._runs.values()}
            statuses = (
                Status.WITNESSED
                if state in seen
                else (Status.IMPOSSIBLE if exclusions.never(word, state) else Status.OPEN)
                for state in (True, False)
            )
            yield Carry(number, word, *statuses)

    def _judge(self, mutant: Mutant) -> MutantVerdict:
        candidates = list(self.vectors)
        if mutant.kind == "carry":
            word = self.program.steps[mutant.step].results[-1]
            candidates = [vector for vector in candidates if self._runs[vector].values[word]]
            # Only a shortcut: it puts first the vectors that are likely to kill.
            candidates.sort(key=lambda vector: not self._replay.needs(vector.inputs, word))
            if not candidates and Exclusions(self.program).never(word, True):
                return MutantVerdict(mutant, "equivalent")
        for vector in candidates:
            if mutant.killed_by(vector.inputs):
                return MutantVerdict(mutant, "killed", vector)
        return MutantVerdict(mutant, "equivalent" if prove(mutant.program).proved else "survived")

    @cached_property
    def _replay(self) -> Replay:
        return Replay(self.program)


def assess(program: Program, inputs: Iterable[Sequence[Sequence[int]]]) -> Coverage:
    """Return the coverage of given inputs, each with one sequence of limbs for each operand.

    Raises:
        InvalidInput: an input is outside the program's bounds.
    """
    vectors = dict.fromkeys(Vector(tuple(map(tuple, limbs))) for limbs in inputs)
    coverage = Coverage(program, tuple(vectors))
    coverage.faults  # noqa: B018  (runs them now, so that a bad input is reported here)
    return coverage


class Exclusions:
    """Asks the prover which states of a program's carries are impossible."""

    def __init__(self, program: Program) -> None:
        self.program = program
        self.ranges = analyse(program).ranges
        self.dropped = program.dropped

    def never(self, carry: Word, is_set: bool) -> bool:
        """Return whether it is proved that a carry is never set, or never clear."""
        reach = self.ranges[carry]
        if not is_set:
            return impossible(self.program, carry, 0)
        if reach.high - reach.low >= FEW_VALUES:
            return carry in self.dropped and prove(self.program).proved
        values = (value for value in range(reach.low, reach.high + 1) if value)
        return all(impossible(self.program, carry, value) for value in values)
