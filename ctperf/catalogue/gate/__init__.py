"""The gate: a deterministic audit of every operation on secrets, on every back end and build."""

from ..audits import EFFORT
from ..builds import RELEASE
from .builds import cells, matrix_cells, matrix_operations
from .checks import condense, run

__all__ = [
    "EFFORT",
    "RELEASE",
    "cells",
    "condense",
    "matrix_cells",
    "matrix_operations",
    "run",
]
