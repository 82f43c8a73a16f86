"""Analysing files of timings that were recorded elsewhere.

A file is accepted only if there is one sensible way to interpret it. Otherwise the error names the
possibilities, and the option that chooses between them.

`sheet` splits text into columns, `column` and `cells` read their contents, `layout` decides what
each column means, and `reader` loads the times. `analysis` then forms the comparisons,
with `grouping` to keep different tests apart and `matching` to make pairs for the timing test.
"""

from .analysis import analyze

__all__ = ["analyze"]
