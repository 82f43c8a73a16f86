"""Reading an ELF file: its segments, symbols, instructions and source lines."""

import io
import os
import struct
from bisect import bisect_right
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

from elftools.common.exceptions import ELFError
from elftools.elf.constants import P_FLAGS, SH_FLAGS
from elftools.elf.elffile import ELFFile

from ..errors import InvalidInput
from .debuginfo import DebugInfo, Place, Prototype
from .instructions import Disassembler, Instruction

_MACHINES = {
    ("EM_X86_64", 64): "x86_64",
    ("EM_386", 32): "i386",
    ("EM_AARCH64", 64): "aarch64",
    ("EM_ARM", 32): "armv7",
    ("EM_RISCV", 64): "riscv64",
    ("EM_RISCV", 32): "riscv32",
}
_FUNCTION_TYPES = (2, 10)  # STT_FUNC, STT_GNU_IFUNC
_LOCAL = 0  # STB_LOCAL
_SYSTEM_DEBUG_FILES = Path("/usr/lib/debug/.build-id")


class Segment(NamedTuple):
    address: int
    offset: int
    content: bytes
    size: int  # in memory, where zeros follow the content
    writable: bool
    executable: bool


class Symbol(NamedTuple):
    address: int  # odd for Thumb code
    size: int
    name: str
    is_function: bool
    is_global: bool


class Binary:
    """An ELF file, read whole. Addresses are those in the file, before any loader moves them."""

    def __init__(self, path: str | os.PathLike[str]) -> None:
        self.path = Path(path)
        self._elf = _parse(self.path)
        machine = self._elf["e_machine"]
        self.arch: str = _MACHINES.get((machine, self._elf.elfclass), str(machine))
        self.word_bytes: int = self._elf.elfclass // 8
        self.is_fixed: bool = self._elf["e_type"] == "ET_EXEC"  # in place, needing no loader

    @cached_property
    def segments(self) -> list[Segment]:
        return [
            Segment(
                segment["p_vaddr"],
                segment["p_offset"],
                segment.data(),
                segment["p_memsz"],
                writable=bool(segment["p_flags"] & P_FLAGS.PF_W),
                executable=bool(segment["p_flags"] & P_FLAGS.PF_X),
            )
            for segment in self._elf.iter_segments("PT_LOAD")
        ]

    @property
    def code_bytes(self) -> int:
        """The size of the code that is loaded, with the constants that lie within it."""
        return self._loaded_bytes(SH_FLAGS.SHF_EXECINSTR)

    @property
    def data_bytes(self) -> int:
        """The size of all else that is loaded: tables, constants and variables."""
        return self._loaded_bytes(0)

    def _loaded_bytes(self, executable: int) -> int:
        kind = SH_FLAGS.SHF_ALLOC | SH_FLAGS.SHF_EXECINSTR
        return sum(
            section["sh_size"]
            for section in self._elf.iter_sections()
            if section["sh_flags"] & kind == SH_FLAGS.SHF_ALLOC | executable
        )

    @cached_property
    def constructors(self) -> list[int]:
        """The addresses of the functions that an image runs before any other, in order."""
        table = b"".join(each.data() for each in self._elf.iter_sections("SHT_INIT_ARRAY"))
        starts = range(0, len(table), self.word_bytes)
        return [int.from_bytes(table[at : at + self.word_bytes], "little") for at in starts]

    def address_of_offset(self, offset: int) -> int | None:
        for segment in self.segments:
            if 0 <= offset - segment.offset < len(segment.content):
                return offset - segment.offset + segment.address
        return None

    def read(self, address: int, length: int) -> bytes:
        for segment in self.segments:
            if 0 <= (start := address - segment.address) < len(segment.content):
                return segment.content[start : start + length]
        return b""

    @cached_property
    def symbols(self) -> list[Symbol]:
        """The symbols that the file defines, including those in the system's debug package."""
        return [
            symbol
            for elf in filter(None, (self._elf, self._system_debug_file))
            for table in elf.iter_sections()
            if table["sh_type"] in ("SHT_SYMTAB", "SHT_DYNSYM")
            for symbol in _defined(elf, table)
        ]

    @cached_property
    def functions(self) -> list[Symbol]:
        """The functions in order of address, each under its shortest name."""
        named = sorted(
            (symbol for symbol in self.symbols if symbol.is_function),
            key=lambda symbol: (symbol.size > 0, -len(symbol.name)),
        )
        even = ~1 if self.arch == "armv7" else ~0
        by_start = {symbol.address & even: symbol for symbol in named}
        return [by_start[start]._replace(address=start) for start in sorted(by_start)]

    def function_at(self, address: int) -> Symbol | None:
        index = bisect_right(self.functions, address, key=lambda symbol: symbol.address) - 1
        if index >= 0 and address < self.functions[index].address + self.functions[index].size:
            return self.functions[index]
        return None

    @cached_property
    def imports(self) -> dict[int, str]:
        """The symbol that the loader resolves into each slot of the global offset table."""
        slots = {}
        for section in self._elf.iter_sections():
            if section["sh_type"] in ("SHT_REL", "SHT_RELA") and section["sh_link"]:
                table = self._elf.get_section(section["sh_link"])
                for entry in section.iter_relocations():
                    if entry["r_info_sym"]:
                        slots[entry["r_offset"]] = table.get_symbol(entry["r_info_sym"]).name
        return slots

    def places(self, address: int) -> list[Place]:
        """Return the function and line of `address`, then those into which it was inlined."""
        function = self.function_at(address)
        name = function.name if function else None
        try:
            places = self._debug_info.places(address) if self._debug_info else []
        except Exception:  # pyelftools fails in many ways on DWARF that is damaged or too new.
            places = []
        if not places:
            return [Place(name)]
        return [*places[:-1], places[-1]._replace(function=places[-1].function or name)]

    @property
    def has_lines(self) -> bool:
        return self._elf.get_section_by_name(".debug_line") is not None

    def line(self, address: int) -> tuple[str, int] | None:
        """Return the file and line alone, which is far quicker than `places`."""
        try:
            return self._debug_info.line(address) if self._debug_info else None
        except Exception:  # as in `places`
            return None

    @cached_property
    def exports(self) -> dict[str, Symbol]:
        """The functions that can be called by name. In an image, static ones can too."""
        ranked = sorted(self.symbols, key=lambda symbol: symbol.is_global)
        return {symbol.name: symbol for symbol in ranked if symbol.is_global or self.is_fixed}

    def prototype(self, function: str) -> Prototype | None:
        """Return the prototype of an external function, if the debug information has it."""
        if function not in self.exports:
            return None
        try:
            address = self.exports[function].address
            return self._debug_info.prototype(function, address) if self._debug_info else None
        except Exception:  # as in `places`
            return None

    def disassemble(self, start: int, end: int) -> Iterator[Instruction]:
        """Yield the instructions from `start`, which must be the start of one, up to `end`."""
        marks = self._arm_marks
        inside = [mark for mark in marks if start < mark < end]
        before = [marks[mark] for mark in marks if mark <= start]
        mode = before[-1] if before else "arm" if self.arch == "armv7" else self.arch
        for low, high in zip([start, *inside], [*inside, end], strict=True):
            mode = marks.get(low, mode)
            if mode in ("arm", "thumb", *_MACHINES.values()):
                yield from Disassembler(mode).read(self.read(low, high - low), low)

    def code(self) -> Iterator[Instruction]:
        """Yield every instruction, starting afresh at each function in case data lies between."""
        for section in self._elf.iter_sections():
            if section["sh_flags"] & SH_FLAGS.SHF_EXECINSTR:
                start, end = section["sh_addr"], section["sh_addr"] + section["sh_size"]
                cuts = [symbol.address for symbol in self.functions if start < symbol.address < end]
                for low, high in zip([start, *cuts], [*cuts, end], strict=True):
                    yield from self.disassemble(low, high)

    def without_debug_info(self) -> bytes:
        """Return the file with its DWARF sections renamed, so that other tools ignore them."""
        content = bytearray(self._elf.stream.getvalue())
        names = self._elf.get_section(self._elf.get_shstrndx())
        span = slice(names["sh_offset"], names["sh_offset"] + names["sh_size"])
        content[span] = content[span].replace(b"debug", b"DEBUG")
        return bytes(content)

    @cached_property
    def _arm_marks(self) -> dict[int, str]:
        """Where ARM code, Thumb code and literal data start, in order."""
        modes = {"$a": "arm", "$t": "thumb", "$d": "data"} if self.arch == "armv7" else {}
        marks = ((symbol.address, modes.get(symbol.name[:2])) for symbol in self.symbols)
        # Debug sections have marks too, at addresses that are in no segment.
        return dict(sorted((at, mode) for at, mode in marks if mode and self.read(at, 1)))

    @cached_property
    def _debug_info(self) -> DebugInfo | None:
        elf = self._elf
        if link := elf.get_section_by_name(".gnu_debuglink"):
            beside = self.path.parent / os.fsdecode(link.data().partition(b"\0")[0])
            elf = _parse(beside) if beside.is_file() else elf
        if not elf.get_section_by_name(".debug_info"):
            return None
        return DebugInfo(elf.get_dwarf_info(relocate_dwarf_sections=False, follow_links=False))

    @cached_property
    def _system_debug_file(self) -> Any:
        section = self._elf.get_section_by_name(".note.gnu.build-id")
        for note in section.iter_notes() if section else ():
            path = _SYSTEM_DEBUG_FILES / note["n_desc"][:2] / f"{note['n_desc'][2:]}.debug"
            if path.is_file():
                return _parse(path)
        return None


def _defined(elf: Any, table: Any) -> Iterator[Symbol]:
    """Yield the defined symbols. This bypasses pyelftools, which is slow on RISC-V's labels."""
    names = table.stringtable.data()
    layout = ("<" if elf.little_endian else ">") + ("IBxHQQ" if elf.elfclass == 64 else "IIIBxH")
    for start, *fields in struct.iter_unpack(layout, table.data()):
        kind, section, address, size = fields if elf.elfclass == 64 else fields[2:] + fields[:2]
        name = names[start : names.find(0, start)].decode(errors="replace")
        if name and section:
            yield Symbol(address, size, name, kind & 15 in _FUNCTION_TYPES, kind >> 4 != _LOCAL)


def _parse(path: Path) -> Any:
    try:
        return ELFFile(io.BytesIO(path.read_bytes()))
    except OSError as error:
        raise InvalidInput(f"cannot read {path}: {error.strerror}") from None
    except ELFError:
        raise InvalidInput(f"{path} is not an ELF library") from None
