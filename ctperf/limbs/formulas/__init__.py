"""Formulas: computations on field elements, written once and fitted to any layout by `plan`.

The first line of a formula's docstring, and a record's docstring, become comments in the emitted C.
"""
