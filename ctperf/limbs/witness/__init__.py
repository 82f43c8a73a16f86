"""Worst-case test vectors for word programs, and mutation testing that measures their coverage.

`proof.inputs` finds the inputs. This package asks the prover about the carries that no input set,
so that each ends as witnessed, impossible or open.
"""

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
