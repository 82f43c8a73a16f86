"""The catalogue: every operation of the C library, described for audits and benchmarks.

Each operation has an *entry*, a C function in csrc/python/catalogue/. All entries have the same
signature, so one piece of code can run, audit or time any of them. The modules named after
algorithms declare the operations; `self_audit`, `gate`, `benchmarking` and `footprint` use them.
"""

from collections.abc import Sequence

from ..errors import InvalidInput
from . import (
    ciphers,
    curve25519,
    curves,
    dsa,
    ecdsa,
    edwards,
    hash_to_curve,
    hashes,
    pairing_groups,
    pairings,
    rsa,
    rsa_encoding,
    signatures,
)
from .controls import CONTROLS, Control
from .native import backends, default_backend, library
from .operation import Operation

__all__ = [
    "BENCHMARKS",
    "CONTROLS",
    "OPERATIONS",
    "Control",
    "Operation",
    "backends",
    "default_backend",
    "library",
    "select",
]

OPERATIONS = (
    *curve25519.OPERATIONS,
    *hashes.OPERATIONS,
    *ciphers.OPERATIONS,
    *hash_to_curve.OPERATIONS,
    *rsa_encoding.OPERATIONS,
    *rsa.OPERATIONS,
    *dsa.OPERATIONS,
    *ecdsa.OPERATIONS,
    *signatures.OPERATIONS,
    *curves.OPERATIONS,
    *pairings.OPERATIONS,
    *pairing_groups.OPERATIONS,
    *edwards.OPERATIONS,
)
BENCHMARKS = tuple(operation for operation in OPERATIONS if operation.workload)


def select(
    text: str | None = None, among: Sequence[Operation] = OPERATIONS
) -> tuple[Operation, ...]:
    """Return the operations whose name contains a comma-separated part of `text`, or all of them.

    Raises:
        InvalidInput: no name does.
    """
    parts = (text or "").lower().split(",")
    for part in parts:
        if not any(part in operation.name for operation in among):
            names = ", ".join(operation.name for operation in among)
            raise InvalidInput(f"no operation matches {part!r}; there are {names}")
    return tuple(each for each in among if any(part in each.name for part in parts))
