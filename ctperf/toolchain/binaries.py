"""Reading an ELF file: its segments, symbols, instructions and source lines."""

import hashlib
import io
import os
from bisect import bisect_right
from collections.abc import Iterator
from contextlib import suppress
from functools import cache, cached_property
from pathlib import Path
from typing import Any, NamedTuple

from elftools.common.exceptions import ELFError
from elftools.elf.constants import P_FLAGS, SH_FLAGS
from elftools.elf.elffile import ELFFile

from ..errors import InvalidInput
from . import host, names, symbol_tables
from .debuginfo import DebugInfo, Place
from .declarations import Declared, Prototype
from .instructions import Disassembler, Instruction
from .names import Symbol

_MACHINES = {
    ("EM_X86_64", 64): "x86_64",
    ("EM_386", 32): "i386",
    ("EM_AARCH64", 64): "aarch64",
    ("EM_ARM", 32): "armv7",
    ("EM_RISCV", 64): "riscv64",
    ("EM_RISCV", 32): "riscv32",
}
# By ARM's Tag_CPU_arch. The later cores run what the Cortex-M4 does.
_CORES = dict.fromkeys((11, 12, 16), "cortex-m0") | dict.fromkeys((13, 17, 21), "cortex-m4")
ELF = b"\x7fELF"
ARCHIVES = (b"!<arch>\n", b"!<thin>\n")
MACH_O = (b"\xcf\xfa\xed\xfe", b"\xca\xfe\xba\xbe")  # for one architecture, and for several
_IS_PIE = 0x8000000  # in DT_FLAGS_1
_SYSTEM_DEBUG_FILES = Path("/usr/lib/debug/.build-id")


class Segment(NamedTuple):
    address: int
    offset: int
    content: bytes
    size: int  # in memory, where zeros follow the content
    writable: bool
    executable: bool


class Relocation(NamedTuple):
    address: int
    kind: int
    symbol: Symbol | None
    addend: int | None  # or else it is in the word itself


class Binary:
    """An ELF file, read whole. Addresses are those in the file, before any loader moves them."""

    def __init__(
        self, path: str | os.PathLike[str], content: bytes | None = None, home: str = ""
    ) -> None:
        """`home` is the name of the source file within which names are looked up."""
        self.path = Path(path)
        self._elf = _parse(self.path, content)
        machine = self._elf["e_machine"]
        self.arch: str = _MACHINES.get((machine, self._elf.elfclass), str(machine))
        self.word_bytes: int = self._elf.elfclass // 8
        self.find = cache(lambda name: names.find(self.symbols, name, home))
        self.prototype = cache(self._prototype)

    @cached_property
    def loader(self) -> str | None:
        """The path of the dynamic loader, if this is a program that needs one."""
        paths = (each.get_interp_name() for each in self._elf.iter_segments("PT_INTERP"))
        return next(paths, None) if self._is_program else None

    @property
    def is_fixed(self) -> bool:
        """Whether it is a program that needs no loader: an image, or one linked statically."""
        return self._is_program and not self.loader

    @property
    def needs_emulator(self) -> bool:
        """Whether no loader here takes it: it is fixed, or for another CPU or system."""
        return self.is_fixed or not host.loads_elf_for(self.arch)

    @cached_property
    def _is_program(self) -> bool:
        tables = self._elf.iter_segments("PT_DYNAMIC")
        flags = (tag["d_val"] for table in tables for tag in table.iter_tags("DT_FLAGS_1"))
        return self._elf["e_type"] == "ET_EXEC" or any(each & _IS_PIE for each in flags)

    @cached_property
    def core(self) -> str | None:
        """The Cortex-M that it was built for, if any."""
        sections = self._elf.iter_sections("SHT_ARM_ATTRIBUTES")
        parts = (part for each in sections for part in each.iter_subsections("aeabi"))
        groups = (group for part in parts for group in part.iter_subsubsections())
        levels = (tag.value for each in groups for tag in each.iter_attributes("TAG_CPU_ARCH"))
        return _CORES.get(next(levels, 0))

    @cached_property
    def is_go(self) -> bool:
        return self._elf.get_section_by_name(".go.buildinfo") is not None

    @cached_property
    def code_hash(self) -> str:
        """The SHA-256 of its executable sections, which no path or date of the build changes."""
        code = (s for s in self._elf.iter_sections() if s["sh_flags"] & SH_FLAGS.SHF_EXECINSTR)
        return hashlib.sha256(b"".join(section.data() for section in code)).hexdigest()

    @cached_property
    def thread_variables(self) -> tuple[bytes, int] | None:
        """Their first content, and their alignment."""
        for segment in self._elf.iter_segments("PT_TLS"):
            return segment.data().ljust(segment["p_memsz"], b"\0"), segment["p_align"] or 1
        return None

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
    def constructor_slots(self) -> list[int]:
        """The words that point to the functions that an image runs before any other, in order."""
        tables = self._elf.iter_sections("SHT_INIT_ARRAY")
        spans = (range(t["sh_addr"], t["sh_addr"] + t["sh_size"], self.word_bytes) for t in tables)
        return [address for span in spans for address in span]

    def address_of_offset(self, offset: int) -> int | None:
        for segment in self.segments:
            if 0 <= offset - segment.offset < len(segment.content):
                return offset - segment.offset + segment.address
        return None

    def is_writable(self, address: int) -> bool:
        """Whether it stays so once the loader has done its work."""
        sealed = self._elf.iter_segments("PT_GNU_RELRO")
        return any(
            each.writable and 0 <= address - each.address < each.size for each in self.segments
        ) and not any(0 <= address - each["p_vaddr"] < each["p_memsz"] for each in sealed)

    def read(self, address: int, length: int) -> bytes:
        for segment in self.segments:
            if 0 <= (start := address - segment.address) < len(segment.content):
                return segment.content[start : start + length]
        return b""

    @cached_property
    def symbols(self) -> list[Symbol]:
        """The symbols that the file defines, including those in the system's debug package."""
        files = filter(None, (self._elf, self._system_debug_file))
        return [
            each.symbol for elf in files for each in symbol_tables.entries(elf) if each.is_defined
        ]

    @cached_property
    def undefined(self) -> list[str]:
        """The symbols that it needs from elsewhere."""
        needed = (
            each
            for each in symbol_tables.entries(self._elf)
            if not each.is_defined and each.is_strong
        )
        return list(dict.fromkeys(each.symbol.name.partition("@")[0] for each in needed))

    @cached_property
    def weak_imports(self) -> list[str]:
        """The symbols that it uses if something defines them, and otherwise takes for 0."""
        entries = symbol_tables.entries(self._elf)
        return [each.symbol.name for each in entries if not (each.is_defined or each.is_strong)]

    @cached_property
    def weak(self) -> set[str]:
        """The symbols that another definition may replace."""
        return {each.symbol.name for each in symbol_tables.entries(self._elf) if not each.is_strong}

    def with_weak_imports(self) -> bytes:
        """Return the file with each import optional, so that a missing one is taken for 0."""
        return symbol_tables.with_weak_imports(self._elf)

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
    def relocations(self) -> list[Relocation]:
        """What is left for the loader, or the start of a static program, to fill in."""
        found = []
        for section in self._elf.iter_sections():
            is_loaded = section["sh_flags"] & SH_FLAGS.SHF_ALLOC
            if section["sh_type"] in ("SHT_REL", "SHT_RELA") and is_loaded:
                table = self._elf.get_section(section["sh_link"])
                symbols = [
                    None,
                    *(each.symbol for each in symbol_tables.table_entries(self._elf, table)),
                ]
                for each in section.iter_relocations():
                    symbol, addend = symbols[each["r_info_sym"]], each.entry.get("r_addend")
                    found.append(Relocation(each["r_offset"], each["r_info_type"], symbol, addend))
        return found

    @cached_property
    def imports(self) -> dict[int, str]:
        """The symbol that the loader resolves into each slot of the global offset table."""
        return {each.address: each.symbol.name for each in self.relocations if each.symbol}

    def places(self, address: int) -> list[Place]:
        """Return the function and line of `address`, then those into which it was inlined."""
        function = self.function_at(address)
        name = names.plain(function.name) if function else None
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

    def _prototype(self, function: str) -> Prototype | None:
        """Return it if the debug information has it."""
        if not (symbol := self.find(function)):
            return None
        try:
            info = self._debug_info
            return info.prototype(symbol.name, symbol.address) if info else None
        except Exception:  # as in `places`
            return None

    def variable(self, symbol: Symbol) -> Declared:
        """Return its type, or with no debug information its size alone."""
        with suppress(Exception):  # as in `places`
            if self._debug_info and (found := self._debug_info.variable(symbol.name)):
                return found
        return Declared(symbol.name, "aggregate", symbol.size)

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


def is_elf(path: Path) -> bool:
    with path.open("rb") as file:
        return file.read(len(ELF)) == ELF


def _parse(path: Path, content: bytes | None = None) -> Any:
    try:
        content = path.read_bytes() if content is None else content
        if content.startswith(MACH_O):
            raise InvalidInput(f"{path} is Mach-O, and ctperf reads only ELF; give its source")
        return ELFFile(io.BytesIO(content))
    except OSError as error:
        raise InvalidInput(f"cannot read {path}: {error.strerror}") from None
    except ELFError:
        raise InvalidInput(f"{path} is not an ELF library") from None
