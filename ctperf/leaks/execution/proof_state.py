"""The memory that one proof works in (csrc/auditor/proof/state.h), and its lifted code."""

import ctypes
import struct
from collections.abc import Callable
from enum import IntEnum
from functools import cache, lru_cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...toolchain.installation import installed_file
from ...toolchain.lifter import MACHINES, Lifted, NotUnderstood, lift_run
from ...toolchain.lifter.ir import REGISTER_BYTES, Check
from ...toolchain.lifter.machines import Register
from ..targets.arguments import Buffer
from .recording import UNLIMITED
from .shared_memory import SharedMemory

MAX_SLOTS = 1 << 12
MAX_TERMS = 1 << 19

_MAX_NODES = 1 << 23
_MAX_ANSWERS = 1024
_VALIDATIONS = 4
_NODE = struct.Struct("=3B3x3H4x2Q")
_ANSWER = struct.Struct("=3Q3I12x")
_REGISTER = struct.Struct("=4I")

_SETTINGS = ("limit", "explains", "spreads_stores", "draws_secrets", "checks", "validations")
_LASTING = ("register_count", "word_bytes", "site_count", "answer_count")
_PROGRESS = """
    status wanted code_length instructions calls is_judged has_declassified requested_bytes
    has_read_secret site context depth unbounded_store
    context_count alarm_count decision_count origin_count term_count page_count
    input_count draw_count enumerated next_address has_jumped is_next_known awaits_validation
    last_page_address last_page"""
# In the order of `proof_layout`.
_ARRAYS = {
    "registers": "size:u4 source:u4 is_flag:u4 bit:u4",
    "code": "byte:u1",
    "answers": "address:u8 dead:u8 target:u8 rest:6u4",
    "decisions": "alarm:u8 term:u8",
    "nodes": "words:4u8",
    "sites": "address:u8 dead:u8 target:u8 nodes:2u4 length:u4 successor:u4 runs:u4 was_judged:u4",
    "contexts": "parent:u4 site:u4",
    "alarms": "site:u4 context:u4 origin:u4 kind:u1 is_secret:u1 is_judged:u1 sides:u1 count:u8 "
    "instruction:u8 term:u8 value:u8 is_store:u8",
    "origins": "site:u4 context:u4 parent:u4 depth:u4 variants:u4",
    "terms": "value:2u8 varies:2u8 imm:u8 operands:3u8 op:u1 size:u1 is_secret:u1 rest:61u1",
}


class Status(IntEnum):
    FOLLOWED = 0
    NOT_LIFTED = 1
    MISLIFTED = 2
    AT_LIMIT = 3
    OUT_OF_ROOM = 4


class Mark(IntEnum):
    KNOWN = 0
    PUBLIC = 1
    SECRET = 2
    DRAWN = 3


class Options(NamedTuple):
    """How a run is to be followed. state.h says what the first three mean."""

    limit: int = UNLIMITED
    explains: bool = False
    spreads_stores: bool = False
    draws_secrets: bool = True
    checks_products: bool = False
    validations: int = _VALIDATIONS


def mark_of(buffer: Buffer) -> Mark:
    if buffer.kind == "secret":
        return Mark.SECRET
    return Mark.KNOWN if buffer.is_given else Mark.PUBLIC


class _Header(ctypes.Structure):
    _fields_ = [(name, ctypes.c_uint64) for name in (*_SETTINGS, *_LASTING, *_PROGRESS.split())]


@cache
def proof_library() -> ctypes.CDLL:
    return ctypes.CDLL(str(installed_file("leaks/libctperf_proof.so")))


def register_place(number: int) -> int:
    return (1 << 63) + REGISTER_BYTES * number


def word_place(number: int) -> int:
    return (1 << 62) + 8 * number


class ProofState(SharedMemory):
    """Lifted code stays in it from run to run. `source` numbers a register for the machine."""

    def __init__(self, instruction_set: str, source: Callable[[Register], int]) -> None:
        self.options = Options()
        self.refusal = ""  # the latest instruction that was not understood
        self._library = proof_library()
        layout = (ctypes.c_uint64 * (2 + 2 * len(_ARRAYS))).in_dll(self._library, "proof_layout")
        self._starts = dict(zip(_ARRAYS, layout[2::2], strict=True))
        if [layout[1], *layout[3::2]] != [ctypes.sizeof(_Header), *map(_item_size, _ARRAYS)]:
            raise RuntimeError("the proof's C and Python are of different versions; build again")
        super().__init__(layout[0], _Header)
        self.pointer = ctypes.c_void_p(self.address)
        self._placed: dict[Lifted, int] = {}  # each one's first node
        self._node_count = 0
        machine = MACHINES[instruction_set]
        self.header.register_count = len(machine.registers)
        self.header.word_bytes = machine.word_bytes
        described = (
            _REGISTER.pack(
                each.size, (each.source and source(each)) or 0, each.bit is not None, each.bit or 0
            )
            for each in machine.registers
        )
        self._write("registers", 0, b"".join(described))

    def prepare(self, options: Options) -> None:
        """Forget the latest run."""
        header, self.options = self.header, options
        for name in _PROGRESS.split():
            setattr(header, name, 0)
        for name in ("limit", "explains", "spreads_stores", "draws_secrets", "validations"):
            setattr(header, name, getattr(options, name))
        skipped = 0 if options.checks_products else 1 << Check.MULTIPLICATION
        header.checks = (1 << len(Check)) - 1 - skipped
        sites = self._view("sites", header.site_count + 1)
        sites["runs"] = sites["was_judged"] = 0

    def forget_addresses(self) -> None:
        """Code has moved, as it does in a new process."""
        self.header.site_count = 0

    def table(self, name: str) -> NDArray[Any]:
        """Return a copy of the sites, contexts, alarms or origins. Each counts from 1."""
        return self._view(name, getattr(self.header, f"{name[:-1]}_count") + 1).copy()

    def decisions(self) -> list[tuple[int, int]]:
        return list(self._view("decisions", self.header.decision_count).tolist())

    def term(self, number: int) -> Any:
        """Return a copy of a term, or None if it is forgotten."""
        if not number or self.header.term_count - number >= MAX_TERMS - MAX_SLOTS:
            return None
        return self._view("terms", 1, number % MAX_TERMS).copy()[0]

    @property
    def wanted_code(self) -> bytes:
        """What the driver sent to be lifted."""
        return self._view("code", self.header.code_length).tobytes()

    def answer(self, instruction_set: str, code: bytes) -> None:
        """Lift the code at the address that the proof wants, and some that follows it."""
        answers = []
        try:
            steps = lift_run(instruction_set, code, self.header.wanted)
            for address, lifted, dead, target in steps:
                count = len(lifted.nodes)
                if count > MAX_SLOTS or self._node_count + count > _MAX_NODES:
                    raise NotUnderstood("more code than it has room for")
                mask = sum(1 << register for register in dead)
                first = self._place(lifted)
                answers.append(_ANSWER.pack(address, mask, target, first, count, lifted.size))
        except NotUnderstood as error:
            self.refusal = str(error)
        self._write("answers", 0, b"".join(answers[:_MAX_ANSWERS]))
        self.header.answer_count = min(len(answers), _MAX_ANSWERS)

    def enter(self, *, is_judged: bool) -> None:
        self._library.proof_enter(self.pointer, is_judged)

    def mark(self, address: int, length: int, mark: Mark) -> None:
        self._library.proof_mark(self.pointer, *map(ctypes.c_uint64, (address, length)), int(mark))

    def copy_word(self, to: int, source: int) -> None:
        self._library.proof_copy_word(self.pointer, *map(ctypes.c_uint64, (to, source)))

    def load_word(self, to: int, source: int, length: int, is_signed: bool) -> None:
        words = map(ctypes.c_uint64, (to, source, length))
        self._library.proof_load_word(self.pointer, *words, is_signed)

    @property
    def step_function(self) -> ctypes.c_void_p:
        return ctypes.cast(self._library.proof_step, ctypes.c_void_p)

    def _place(self, lifted: Lifted) -> int:
        if lifted not in self._placed:
            self._placed[lifted] = self._node_count
            self._write("nodes", self._node_count * _NODE.size, _encoded(lifted))
            self._node_count += len(lifted.nodes)
        return self._placed[lifted]

    def _write(self, array: str, offset: int, content: bytes) -> None:
        start = self._starts[array] + offset
        self._memory[start : start + len(content)] = content

    def _view(self, array: str, count: int, first: int = 0) -> NDArray[Any]:
        start = self._starts[array] + first * _item_size(array)
        return np.frombuffer(self._memory, _item(array), count, start)


@cache
def _item(array: str) -> np.dtype[Any]:
    return np.dtype([tuple(field.split(":")) for field in _ARRAYS[array].split()])


def _item_size(array: str) -> int:
    return _item(array).itemsize


@lru_cache(1 << 16)
def _encoded(lifted: Lifted) -> bytes:
    return b"".join(
        _NODE.pack(op, size, is_exact, a + 1, b + 1, c + 1, imm & UNLIMITED, imm >> 64)
        for op, size, a, b, c, imm, is_exact in lifted.nodes
    )
