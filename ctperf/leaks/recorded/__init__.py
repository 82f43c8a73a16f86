"""Analysing timings that were taken elsewhere.

The reader takes a reading of a file only if it is the only sensible one. Otherwise it stops, and
names the candidates and the option that settles it.

`sheet` splits text into columns, `column` and `numbers` read their cells, `layout` decides what
each column means, and `reader` loads a file with them. `analysis` then forms the comparisons, with
`grouping` to keep different tests apart and `matching` to make pairs for the timing tests.
"""

from .analysis import analyze

__all__ = ["analyze"]
