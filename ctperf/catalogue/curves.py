"""The audit entries that run each curve's fields, groups and pairing on secrets."""

from collections.abc import Iterator

from . import native
from .operation import Operation

_PARTS = {
    "fields": ("field", "is_canonical reduce add sub mul inv sqrt pow", "arithmetic in each field"),
    "groups": (
        "group",
        "from_xy to_xy encode in_subgroup equal add neg clear_cofactor mul_integer mul"
        " mul_generator map hash",
        "arithmetic in and hashing to each group",
    ),
    "gt": (
        "pairing",
        "product miller_loop final_exponentiation in_gt gt_inv gt_pow",
        "the pairing, and arithmetic in GT,",
    ),
}
_EDGES = {"one": (1).to_bytes(64)}


def _operations() -> Iterator[Operation]:
    for curve, name in native.curves().items():
        for part, (kind, functions, summary) in _PARTS.items():
            if native.has_entry(f"{curve}_{part}"):
                yield Operation(
                    f"{curve}_{part}",
                    f"{summary} of {name}",
                    tuple(f"ctp_{kind}_{function}" for function in functions.split()),
                    out_bytes=32,
                    secret_bytes=64,
                    edges=_EDGES,
                    shares_code=True,
                    headline=False,
                )


OPERATIONS = tuple(_operations())
