"""Benchmarks of Jubjub and Bandersnatch, and the audit of gnark's encoding of their points.

Their other audits are in `curves`.
"""

from collections.abc import Iterator
from functools import partial
from random import Random

from . import native
from .operation import Inputs, Operation, Samples

_METHODS = {"mul": "constant", "mul_vartime": "variable"}


def _multiples(curve: str, operation: Operation, rng: Random) -> Samples:
    """Each product is the next point."""
    from .._params import constants

    c = constants.load(curve)
    calls, point = [], b"".join(n.to_bytes(32) for n in c.generator)
    for _ in range(256):
        calls.append(Inputs(b"", point + rng.randrange(c.order).to_bytes(32)))
        point = operation.run(b"", calls[-1].public)
    return Samples(calls)


def _operations() -> Iterator[Operation]:
    for curve in ("jubjub", "bandersnatch"):
        if native.has_entry(f"{curve}_encode_gnark"):
            yield Operation(
                f"{curve}_encode_gnark",
                f"a secret point of {curve.title()}, in the encoding of gnark-crypto and arkworks",
                covers=("ctp_edwards_encode_gnark",),
                out_bytes=33,
                secret_bytes=32,
                shares_code=True,
                headline=False,
            )
        for method, timing in _METHODS.items():
            if native.has_entry(f"{curve}_{method}"):
                yield Operation(
                    f"{curve}_{method}",
                    f"an affine multiple of an affine point of {curve.title()}, in {timing} time",
                    covers=(f"ctp_group_{method}",),
                    out_bytes=64,
                    public=b"".join(n.to_bytes(32) for n in (0, 1, 3**150)),
                    workload=partial(_multiples, curve),
                    shares_code=True,
                    headline=False,
                )


OPERATIONS = tuple(_operations())
