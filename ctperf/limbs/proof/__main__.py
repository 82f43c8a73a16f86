"""Prove the field code that the library ships: all of it, or that of the curves named.

The exit status is 1 if any is not proved.
"""

import gc
import sys
from collections.abc import Iterable
from multiprocessing import get_context

from ...codegen import select, shipped
from ...errors import Error
from ..emit.module import Module
from . import prove_module


def main(modules: Iterable[tuple[str, Module]]) -> int:
    status = 0
    for path, module in modules:
        proofs = prove_module(module)
        failures = [proof for proof in proofs if not proof.proved]
        lines = [f"{path}: {len(proofs) - len(failures)} of {len(proofs)} proved"]
        for proof in failures:
            lines.append(f"    {proof}")
            if proof.counterexample:
                lines.append(f"        on {proof.counterexample}")
            status = 1
        print("\n".join(lines), flush=True)
    return status


def _prove(name: str) -> int:
    gc.disable()  # The process ends with this one job.
    return main(shipped([name]))


if __name__ == "__main__":
    try:
        names = [each.folder for each in select(sys.argv[1:])]
        with get_context("fork").Pool(maxtasksperchild=1) as pool:
            sys.exit(max(pool.imap_unordered(_prove, names[::-1])))
    except Error as error:
        sys.exit(str(error))
