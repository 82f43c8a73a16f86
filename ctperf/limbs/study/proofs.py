"""The proofs that a layout needs before it is ranked."""

from ..cost import workloads
from ..emit.c import CModule
from ..emit.target import PORTABLE, Target
from ..export.c import CExport
from ..formulas import edwards
from ..proof import Proofs, prove_module
from ..strategies.snapshot import Snapshot


def prove(field: Snapshot, target: Target = PORTABLE) -> Proofs:
    """Prove what would be emitted, and the formulas by whose costs the layout is ranked."""
    module = CModule(field) if field.lanes > 1 else CExport(field, "fe", target)
    module.add(workloads.LADDER_STEP)
    module.add(edwards.point_add)
    return Proofs(tuple(prove_module(module)))
