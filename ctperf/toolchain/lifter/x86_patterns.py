"""Instructions of x86-64 that differ only in where they lie, and in how far away their target is.

Calls, jumps and RIP-relative operands make up most of the distinct instructions of a library. All
those of one pattern share their nodes, which then take both addresses from Op.PLACED.
"""

from collections.abc import Iterator
from typing import Any, NamedTuple

from iced_x86 import Decoder, OpKind

from .decoded import Decoded

# An address and a distance. The two differ in each byte, and so does all that is made from them.
_STAND_INS = ((0x1357_9BDF_2410, 0x1122_3344), (0x7ECA_8642_0D91, 0x5566_7718))


class Pattern(NamedTuple):
    """The bytes on either side of the distance, which has `size` bytes."""

    before: bytes
    size: int
    after: bytes

    def stand_ins(self) -> Iterator[Decoded]:
        for address, distance in _STAND_INS:
            code = self.before + distance.to_bytes(4, "little")[: self.size] + self.after
            decoder = Decoder(64, code, ip=address)
            yield with_pattern(decoder, decoder.decode(), code)


def with_pattern(decoder: Decoder, instruction: Any, code: bytes) -> Decoded:
    """`instruction` is the decoder's latest, and `code` is its bytes."""
    fields = decoder.get_constant_offsets(instruction)
    if instruction.is_ip_rel_memory_operand:
        start, size = fields.displacement_offset, fields.displacement_size
        target = instruction.ip_rel_memory_address
    elif instruction.op0_kind == OpKind.NEAR_BRANCH64:
        start, size = fields.immediate_offset, fields.immediate_size
        target = instruction.near_branch_target
    else:
        start, size, target = 0, 0, instruction.next_ip
    pattern = Pattern(code[:start], size, code[start + size :])
    return Decoded(instruction.ip, code, instruction, pattern=pattern, target=target)
