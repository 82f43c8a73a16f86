"""Emitters: word programs and formulas in, C or assembly out. Standard library only."""

from ...errors import InvalidInput


class Unsupported(InvalidInput):
    """An emitter of assembly has no form for a program. Portable C has one for every program."""
