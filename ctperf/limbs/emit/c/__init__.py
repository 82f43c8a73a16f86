"""The printer of C: word programs and formulas as C11, AVX2 or IFMA intrinsics, or embedded
assembly.
"""

from .printer import CModule
from .statements import embed, function, prelude

__all__ = ["CModule", "embed", "function", "prelude"]
