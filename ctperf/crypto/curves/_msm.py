"""Multi-scalar multiplication: packing its inputs, and sharing it among threads."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

from ..._checks import integer
from ..._core import ffi, lib
from ..._threads import Pool
from ...errors import InvalidInput
from .._memory import columns
from ._point import Point

if TYPE_CHECKING:
    from ._group import Group

_MOST_THREADS = 256
_ALIGNED = ffi.sizeof("long double")  # An array of these is aligned as by malloc.


def msm(
    group: Group, points: Iterable[Any], scalars: Iterable[Any], threads: int, check_subgroup: bool
) -> Point:
    threads = integer("threads", threads)
    if not 1 <= threads <= _MOST_THREADS:
        raise InvalidInput(f"threads must be 1 to {_MOST_THREADS}")
    packed_points, packed_scalars, members = _pack(group, points, scalars, check_subgroup)
    count = len(packed_points) // group._size
    if not count:
        return group.identity
    parts = min(threads, count)
    inputs = [ffi.from_buffer("uint8_t[]", packed) for packed in (packed_points, packed_scalars)]

    def run(part: int) -> Point:
        size = lib.ctp_group_msm_scratch_bytes(group._native, count, parts)
        scratch, result = ffi.new("long double[]", size // _ALIGNED + 1), group._blank(members)
        lib.ctp_group_msm_vartime(group._native, result._xyz, *inputs, count, part, parts, scratch)
        return result

    if parts == 1:
        return run(0)
    with Pool(parts) as pool:
        return sum(pool.map(run, range(parts)), group.identity)


def _pack(
    group: Group, points: Iterable[Any], scalars: Iterable[Any], check_subgroup: bool
) -> tuple[bytearray, bytearray, bool]:
    """Pack the inputs one at a time, so that an iterator's points need not all exist at once."""
    packed_points, packed_scalars, members = bytearray(), bytearray(), True
    buffer, operand = ffi.buffer, group.Fr._operand
    for index, (point, scalar) in enumerate(columns(points=points, scalars=scalars)):
        if not (type(point) is Point and point._group is group and point._member):
            members &= group._own(f"points[{index}]", point, check_subgroup)._member
        digits = operand("" if type(scalar) is int else f"scalars[{index}]", scalar)
        if digits is None:
            raise group._not_a_scalar(f"scalars[{index}]", scalar)
        packed_points += buffer(point._xyz)
        packed_scalars += digits if type(digits) is bytes else buffer(digits)
    return packed_points, packed_scalars, members
