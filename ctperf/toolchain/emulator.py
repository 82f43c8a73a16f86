"""Calling the functions of an image (see images.py) on another CPU, under Unicorn."""

import ctypes
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from importlib import import_module
from typing import Any, Literal

from ..errors import Error, InvalidInput, MissingTool
from . import loading
from .binaries import Binary
from .compilers import INSTALL_CROSS

_PAGE = 0x1000
_HEAP, _HEAP_BYTES = 0x50000000, 1 << 22  # as in runtime.c

# The emulator's own memory lies in the first of these areas that the image leaves free.
_AREAS, _AREA_BYTES = (0x60000000, 0x30000000, 0xA0000000), 0x20000000
_THREAD = 0x1E000000  # from the start of the area, where the buffers are
_STACK, _STACK_BYTES = 0x1F000000, 1 << 20
_FINISH = 0x1FFF0000  # where the outermost call returns to


@dataclass(frozen=True)
class _Cpu:
    family: str  # as in Unicorn's names
    mode: str
    arguments: tuple[str, ...]  # the rest go on the stack
    result: str
    link: str | None
    stack: str = "sp"
    counter: str = "pc"
    switches: Mapping[str, int] = field(default_factory=dict)  # turn on the vector unit


def _numbered(prefix: str, count: int) -> tuple[str, ...]:
    return tuple(f"{prefix}{number}" for number in range(count))


_CPUS = {
    "x86_64": _Cpu(
        "x86", "64", ("rdi", "rsi", "rdx", "rcx", "r8", "r9"), "rax", None, "rsp", "rip"
    ),
    "i386": _Cpu("x86", "32", (), "eax", None, "esp", "eip"),
    "aarch64": _Cpu("arm64", "ARM", _numbered("x", 8), "x0", "lr", switches={"cpacr_el1": 3 << 20}),
    "armv7": _Cpu(
        "arm",
        "ARM",
        _numbered("r", 4),
        "r0",
        "lr",
        switches={"c1_c0_2": 15 << 20, "fpexc": 1 << 30},
    ),
    "riscv64": _Cpu(
        "riscv", "RISCV64", _numbered("a", 8), "a0", "ra", switches={"mstatus": 3 << 13}
    ),
    "riscv32": _Cpu(
        "riscv", "RISCV32", _numbered("a", 8), "a0", "ra", switches={"mstatus": 3 << 13}
    ),
}


class EmulationStopped(Error):
    """The emulated code faulted, or was told to stop, before it returned."""


class Emulator:
    """An emulated CPU with an image loaded. `engine` is the Unicorn instance.

    With `model="cortex-m4"`, it rejects the ARMv7 instructions that this core lacks.
    """

    def __init__(self, image: Binary, model: str = "") -> None:
        if image.arch not in _CPUS or not image.segments:
            raise InvalidInput(
                f"{image.path.name} is for {image.arch}, but only programs and libraries for "
                f"{', '.join(_CPUS)} can be emulated"
            )
        self._unicorn = require_emulator()
        self.image = image
        self._cpu = _CPUS[image.arch]
        if is_microcontroller := model == "cortex-m4":
            self._cpu = replace(self._cpu, mode="THUMB", switches={})
        self._constants = import_module(f"unicorn.{self._cpu.family}_const")
        self._symbols = {symbol.name: symbol.address for symbol in image.symbols}
        self._scratch: dict[tuple[int, int], ctypes.Array[ctypes.c_char]] = {}
        self._free = self._area = self._free_area()
        stack = self._area + _STACK
        self.free_stack = range(stack, stack + _STACK_BYTES - _PAGE)  # below a call's arguments
        self._finish = self._area + _FINISH

        self.engine: Any = self._unicorn.Uc(
            getattr(self._unicorn, f"UC_ARCH_{self._cpu.family.upper()}"),
            getattr(self._unicorn, f"UC_MODE_{self._cpu.mode}"),
        )
        if image.arch == "aarch64":  # The default model lacks SHA-512 and SHA-3.
            self.engine.ctl_set_cpu_model(self._constants.UC_CPU_ARM64_MAX)
        elif is_microcontroller:
            self.engine.ctl_set_cpu_model(self._constants.UC_CPU_ARM_CORTEX_M4)
        self._first_contents = self._load()
        self.constructors = [self.read_word(slot) for slot in image.constructor_slots]
        self._fresh = self.engine.context_save()
        self.reset()

    def register(self, name: str) -> int:
        """Return Unicorn's number for a register, or 0 if there is no such register."""
        return getattr(self._constants, f"UC_{self._cpu.family}_REG_{name}".upper(), 0)

    @property
    def counter(self) -> str:
        """The name of the program counter."""
        return self._cpu.counter

    @property
    def instruction_set(self) -> str:
        """What the CPU is executing now, as instructions.Disassembler names it."""
        if self.image.arch != "armv7":
            return self.image.arch
        return "thumb" if self.read_register("cpsr") & 0x20 else "arm"

    def add_hook(self, event: Literal["code", "memory"], function: Any, state: Any) -> None:
        """Have a C function called for each instruction or access, with a pointer to `state`."""
        # Unicorn's Python interface takes only Python hooks, so go to the library beneath it.
        unicorn = self._unicorn
        accesses = unicorn.UC_HOOK_MEM_READ | unicorn.UC_HOOK_MEM_WRITE
        if status := unicorn_library().uc_hook_add(
            self.engine._uch,
            ctypes.byref(ctypes.c_size_t()),
            unicorn.UC_HOOK_CODE if event == "code" else accesses,
            ctypes.cast(function, ctypes.c_void_p),
            ctypes.byref(state),
            ctypes.c_uint64(1),  # A range that ends before it starts means everywhere.
            ctypes.c_uint64(0),
        ):
            raise unicorn.UcError(status)

    def reset(self) -> None:
        """Return memory and registers to their state at loading."""
        self._free = self._area
        self._clear(self.free_stack.start, _STACK_BYTES)
        if self._is_free(_HEAP, _HEAP_BYTES):
            self._clear(_HEAP, _HEAP_BYTES)
        for address, content in self._first_contents.items():
            self.engine.mem_write(address, content)
        self.engine.context_restore(self._fresh)

    def allocate(self, content: bytes) -> int:
        """Return the address of a copy of `content`, within 64 bytes of an unmapped page."""
        length = _round_up(len(content), _PAGE)
        self._clear(self._free, length)
        address = self._free + length - _round_up(len(content), 64)
        self._free += length + _PAGE
        self.engine.mem_write(address, content)
        return address

    def read(self, address: int, length: int) -> bytes:
        return bytes(self.engine.mem_read(address, length))

    def read_word(self, address: int) -> int:
        return int.from_bytes(self.read(address, self.image.word_bytes), "little")

    def write_words(self, address: int, words: Sequence[int]) -> None:
        size = self.image.word_bytes
        self.engine.mem_write(address, b"".join(word.to_bytes(size, "little") for word in words))

    @property
    def result_register(self) -> str:
        return self._cpu.result

    def argument_place(self, number: int) -> str | int:
        """Return the register or the address in which `call` passes an argument."""
        registers = self._cpu.arguments
        if number < len(registers):
            return registers[number]
        return self.free_stack.stop + (number - len(registers)) * self.image.word_bytes

    def call(self, symbol: str | int, arguments: Sequence[int]) -> int:
        """Call a function, by name or address, with unsigned words. Return its result's word."""
        if isinstance(symbol, str) and symbol not in self._symbols:
            raise InvalidInput(f"{self.image.path.name} has no function {symbol!r}")
        cpu = self._cpu
        for name, value in zip(cpu.arguments, arguments, strict=False):
            self.write_register(name, value)
        stack, spilled = self.free_stack.stop, list(arguments[len(cpu.arguments) :])
        if cpu.link:
            self.write_register(cpu.link, self._finish)
        else:
            stack, spilled = stack - self.image.word_bytes, [self._finish, *spilled]
        self.write_words(stack, spilled)
        self.write_register(cpu.stack, stack)
        try:
            self.engine.emu_start(
                self._symbols[symbol] if isinstance(symbol, str) else symbol, self._finish
            )
        except self._unicorn.UcError as error:
            why = str(error).partition(" (")[0].lower()
            why += ", or one that the emulator lacks" * (why == "invalid instruction")
            raise EmulationStopped(why) from None
        if self.read_register(cpu.counter) != self._finish:
            raise EmulationStopped("it stopped before returning")
        return self.read_register(cpu.result)

    @property
    def upper_result(self) -> int:
        """On a 32-bit CPU, the upper half of the 64-bit integer that the last call returned."""
        return self.read_register({"i386": "edx", "riscv32": "a1"}.get(self.image.arch, "r1"))

    def stop(self) -> None:
        """Make a `call` in another thread raise EmulationStopped."""
        self.engine.emu_stop()

    def _is_free(self, start: int, length: int) -> bool:
        segments = self.image.segments
        return all(s.address + s.size <= start or s.address >= start + length for s in segments)

    def _free_area(self) -> int:
        for start in _AREAS:
            if self._is_free(start, _AREA_BYTES):
                return start
        raise InvalidInput(f"{self.image.path.name} leaves no room in memory for its arguments")

    def _load(self) -> dict[int, bytes]:
        """Return what each part of memory that a call may change then holds."""
        image, mapped = self.image, 0
        for address, _, content, size, *_ in sorted(image.segments):
            start, end = max(address // _PAGE * _PAGE, mapped), _round_up(address + size, _PAGE)
            if start < end:
                self.engine.mem_map(start, (mapped := end) - start)
            self.engine.mem_write(address, content)
        self.engine.mem_map(self._finish, _PAGE)
        self._clear(self.free_stack.start, _STACK_BYTES)
        for name, bits in self._cpu.switches.items():
            self.write_register(name, self.read_register(name) | bits)
        if "__global_pointer$" in self._symbols:
            self.write_register("gp", self._symbols["__global_pointer$"])
        writable = {each.address: each.size for each in image.segments if each.writable}
        if thread := loading.thread_area(image, start := self._area + _THREAD):
            content, register, pointer = thread
            self._clear(start, _round_up(len(content), _PAGE))
            self.engine.mem_write(start, content)
            self.write_register(register, pointer)
            writable[start] = len(content)
        for address, word in loading.relocations(image, lambda at: self.call(at, [0, 0])):
            self.write_words(address, [word % (1 << 8 * image.word_bytes)])
        return {address: self.read(address, size) for address, size in writable.items()}

    def _clear(self, start: int, length: int) -> None:
        """Fill a region with zeros. Unicorn is slow to map, so it is reused while it fits."""
        if (start, length) in self._scratch:
            ctypes.memset(self._scratch[start, length], 0, length)
            return
        for old, size in list(self._scratch):
            if old <= start + length and start < old + size:
                self.engine.mem_unmap(old, size)
                del self._scratch[old, size]
        memory = self._scratch[start, length] = ctypes.create_string_buffer(length)
        access = self._unicorn.UC_PROT_READ | self._unicorn.UC_PROT_WRITE
        self.engine.mem_map_ptr(start, length, access, ctypes.addressof(memory))

    def read_register(self, register: str) -> int:
        return int(self.engine.reg_read(self.register(register)))

    def write_register(self, register: str, value: int) -> None:
        self.engine.reg_write(self.register(register), value)


def require_emulator() -> Any:
    """Return Unicorn's module, or raise MissingTool."""
    try:
        return import_module("unicorn")
    except ImportError:
        raise MissingTool(f"no emulator; install one with: {INSTALL_CROSS}") from None


def unicorn_library() -> Any:
    """Return Unicorn's C library."""
    return import_module("unicorn.unicorn_py3.unicorn").uclib


def _round_up(value: int, step: int) -> int:
    return -(-value // step) * step
