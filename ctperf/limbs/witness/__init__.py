"""Worst-case inputs for word programs, and the mutants that show what they are worth."""

from ..proof.inputs.search import BUDGET, Vector, search
from .coverage import Carry, Coverage, MutantVerdict, Pressure, Status, assess
from .mutation import Mutant, expected, mutants
from .solver import solve

__all__ = [
    "BUDGET",
    "Carry",
    "Coverage",
    "Mutant",
    "MutantVerdict",
    "Pressure",
    "Status",
    "Vector",
    "assess",
    "expected",
    "mutants",
    "search",
    "solve",
]
