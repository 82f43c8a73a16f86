"""The gate: a deterministic audit of every operation on secrets, on every back end and build."""

from ..audits import EFFORT
from ..builds import RELEASE
from .builds import configurations, matrix_configurations, matrix_operations
from .checks import condense, run

__all__ = [
    "EFFORT",
    "RELEASE",
    "condense",
    "configurations",
    "matrix_configurations",
    "matrix_operations",
    "run",
]
