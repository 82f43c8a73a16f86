"""Exporting one field as source files for a user's own project.

`sources` and `module` only print the code. `pipeline` also proves, tests and audits it, and then
writes it to a folder.
"""

from collections.abc import Iterable

from ..emit.target import PORTABLE, X86_64
from ..strategies.field import Field
from .c import CExport

__all__ = ["module", "sources"]


def module(
    field: Field, prefix: str = "fe", *, assembly: bool = False, multiples: Iterable[int] = ()
) -> CExport:
    """Return the module that `sources` prints, with its word programs, for `prove_module`."""
    return CExport(field, prefix, X86_64 if assembly else PORTABLE, multiples)


def sources(
    field: Field, prefix: str = "fe", *, assembly: bool = False, multiples: Iterable[int] = ()
) -> dict[str, str]:
    """Return the text of field.h and field.c, by file name.

    With `assembly`, each operation has an x86-64 implementation beside its portable one. Each N in
    `multiples` adds a function PREFIX_timesN.
    """
    return module(field, prefix, assembly=assembly, multiples=multiples).files()
