"""Search first, then ask the prover about what is left, then search on for what it allows."""

from collections.abc import Sequence

from ..ir.program import Program
from ..ir.words import Op
from ..proof import impossible, prove
from .coverage import Coverage, Exclusions
from .goals import Aim, Goal
from .mutation import without
from .replay import Inputs
from .searching import BUDGET, Search, Vector

# A goal may be unattainable without any proof of that, so all but the carries have a limit.
_FIRST_ROUNDS = 40  # for every goal, ripples and multiples of p included
_UNPROVED_ROUNDS = 100  # before mutants go to the prover, or before `search` gives up
_QUOTIENT_ROUNDS = 500  # for the values of a quotient that the prover allows


def search(program: Program, *, seed: int = 0, budget: int = BUDGET) -> tuple[Vector, ...]:
    """Vectors that set and clear the carries of a program and press its bounds.

    `budget` limits the word steps executed. The same arguments give the same vectors.
    """
    searching = _begin(program, seed, budget)
    searching.abandon(_claims(searching))
    searching.advance(_UNPROVED_ROUNDS)
    return searching.vectors()


def solve(
    program: Program, *, seed: int = 0, budget: int = BUDGET, known: Sequence[Inputs] = ()
) -> Coverage:
    """As `search`, but go on until each carry is witnessed or proved impossible, and each mutant
    is killed or proved equivalent, or the budget is spent. `known` inputs are used by preference.
    """
    searching = _begin(program, seed, budget, known)
    exclusions = Exclusions(program)
    for aim in (Aim.SET, Aim.CLEAR):
        never = {
            goal.carry
            for goal in searching.pending
            if goal.aim is aim and exclusions.never(goal.carry, aim is Aim.SET)
        }
        aims = (Aim.SET, Aim.SHOW) if aim is Aim.SET else (aim,)
        searching.abandon(g for g in searching.pending if g.aim in aims and g.carry in never)

    searching.abandon(
        goal
        for goal in searching.pending
        if goal.aim is Aim.VALUE and impossible(program, goal.carry, goal.limits[0][1])
    )

    searching.advance(_UNPROVED_ROUNDS)
    unset = {goal.carry for goal in searching.pending if goal.aim is Aim.SET}
    unseen = (g for g in searching.pending if g.aim is Aim.SHOW and g.carry not in unset)
    searching.abandon(goal for goal in unseen if prove(without(program, goal.carry)).proved)
    searching.advance(_QUOTIENT_ROUNDS)
    searching.abandon(goal for goal in searching.pending if goal.aim is Aim.VALUE)
    searching.advance(budget)
    return Coverage(program, searching.vectors())


def _begin(program: Program, seed: int, budget: int, known: Sequence[Inputs] = ()) -> Search:
    searching = Search(program, seed, budget, known)
    # Claims are mostly true and would take most of the runs, so they wait for the prover.
    searching.advance(_FIRST_ROUNDS // 8)
    claims = _claims(searching)
    searching.abandon(claims)
    searching.advance(_FIRST_ROUNDS)
    searching.abandon(
        goal
        for goal in searching.pending
        if goal.aim in (Aim.RIPPLE, Aim.VALUE) and not (goal.step and goal.step.op is Op.SHR)
    )
    searching.pending += claims
    return searching


def _claims(searching: Search) -> list[Goal]:
    """The goals of setting a carry that the program drops."""
    dropped = searching.program.dropped
    return [goal for goal in searching.pending if goal.aim is Aim.SET and goal.carry in dropped]
