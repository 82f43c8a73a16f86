"""Adds what csrc/lib/ec/field/prime.h expects to a generated field."""

from ..limbs.emit.c import CModule, roots

_SIZES = """\
enum { ${fe}_bits = ${FE}_BITS, ${fe}_bytes = ${FE}_BYTES, ${fe}_words = ${FE}_WORDS };
#define ${fe}_modulus ${FE}_MODULUS

#ifndef FE_WORD_BITS
#define FE_WORD_BITS ${FE}_WORD_BITS
#endif"""


def complete(module: CModule) -> CModule:
    """Add the sizes under the field's own prefix, zero, one, equality and the square root."""
    module.write(_SIZES)
    module.constant(f"{module.prefix}_zero", 0)
    module.constant(f"{module.prefix}_one", 1)
    module.write("#define guess ${fe}_guess")  # Several fields may each declare this record.
    roots.add_square_root(module)
    module.write("#undef guess")
    return module
