"""Running a DWARF line program (section 6.2 of DWARF 5) for its addresses, files and lines.

pyelftools builds an object for every opcode, which takes seconds on one large source file.
"""

from collections.abc import Iterator
from typing import Any

_EXTENDED, _COPY, _ADVANCE_PC, _ADVANCE_LINE, _SET_FILE = range(5)
_CONST_ADD_PC, _FIXED_ADVANCE_PC = 8, 9
_END_SEQUENCE, _SET_ADDRESS = 1, 2


def rows(program: Any) -> Iterator[tuple[int, int | None, int]]:
    """Yield each address with its file and line. A sequence ends with a row that has no file."""
    program.stream.seek(program.program_start_offset)
    code = iter(program.stream.read(program.program_end_offset - program.program_start_offset))
    first_special, unit = program["opcode_base"], program["minimum_instruction_length"]
    line_base, line_range = program["line_base"], program["line_range"]
    address, file, line = 0, 1, 1
    for opcode in code:
        if opcode >= first_special:
            steps, lines = divmod(opcode - first_special, line_range)
            address, line = address + unit * steps, line + line_base + lines
            yield address, file, line
        elif opcode == _EXTENDED:
            kind, *operand = (next(code) for _ in range(_number(code)))
            if kind == _END_SEQUENCE:
                yield address, None, 0
                address, file, line = 0, 1, 1
            elif kind == _SET_ADDRESS:
                address = int.from_bytes(operand, "little")
        elif opcode == _COPY:
            yield address, file, line
        elif opcode == _ADVANCE_PC:
            address += unit * _number(code)
        elif opcode == _ADVANCE_LINE:
            line += _number(code, is_signed=True)
        elif opcode == _SET_FILE:
            file = _number(code)
        elif opcode == _CONST_ADD_PC:
            address += unit * ((255 - first_special) // line_range)
        elif opcode == _FIXED_ADVANCE_PC:
            address += next(code) | next(code) << 8
        else:
            for _ in range(program.header.standard_opcode_lengths[opcode - 1]):
                _number(code)


def _number(code: Iterator[int], *, is_signed: bool = False) -> int:
    """Read one in LEB128."""
    value = shift = 0
    for byte in code:
        value, shift = value | (byte & 0x7F) << shift, shift + 7
        if byte < 0x80:
            return value - (is_signed and byte >> 6) * (1 << shift)
    return value
