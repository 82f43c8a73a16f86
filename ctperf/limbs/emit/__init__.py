"""Emitters, which print word programs and formulas as C or assembly. Standard library only.

`module` records what must be proved of a field's code, in any language, and `c` is its printer for
C. A `target` says whether the functions are portable, or assembly from `x86` or `arm`.
"""

from ...errors import InvalidInput


class Unsupported(InvalidInput):
    """An assembly emitter cannot handle a program. Portable C can handle every program."""
