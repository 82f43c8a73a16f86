"""Recording a run on an emulated CPU. The work for each instruction is in tracer/hooks.c."""

import ctypes
import re
from collections.abc import Callable, Sequence
from concurrent.futures import wait
from contextlib import suppress
from typing import TypeVar

from ..._threads import Pool
from ...toolchain.binaries import Binary
from ...toolchain.emulator import EmulationStopped, Emulator, unicorn_library
from ...toolchain.instructions import Disassembler, Instruction, Role
from ..locate import whole_file
from ..targets.plan import CallPlan, CallWord, Invoke, Store
from . import operands, x86_features
from .recording import Recording, tracing_library
from .runs import LATE, POLL_SECONDS, Budget, Outcome, Run
from .script import LINE_BYTES

T = TypeVar("T")

# In C, the roles follow UNSEEN in the order of Role, and these come last.
_REQUEST, _DELEGATED = len(Role) + 1, len(Role) + 2

# The last instruction of the marker in <ctperf/declassify.h>, and the register of its request.
_MARKERS = {
    "xchg rbx, rbx": "rax",
    "xchg ebx, ebx": "eax",
    "orr x10, x10, x10": "x4",
    "orr sl, sl, sl": "r4",
    "orr.w sl, sl, sl": "r4",
    "mov sl, sl": "r4",
    "or a0, a0, a0": "a4",
}

_BASIC_HWCAP = 3  # On AArch64, floats and NEON. On ARMv7, neither.
_CONDITIONAL_RETURN = r"(bx|pop)(eq|ne|hs|lo|mi|pl|v[sc]|hi|ls|g[et]|l[te])\b"

_Callback = ctypes.CFUNCTYPE(None, ctypes.c_uint64)


class _Description(ctypes.Structure):
    _fields_ = (
        ("role", ctypes.c_uint8),
        ("operand_bytes", ctypes.c_uint8),
        ("registers", ctypes.c_uint16 * 3),
        ("exits", ctypes.c_uint32),
    )


class _Emulation(ctypes.Structure):
    _fields_ = (
        ("unicorn", ctypes.c_void_p * 5),
        ("describe", _Callback),
        ("delegate", _Callback),
        ("descriptions", ctypes.POINTER(_Description)),
        *((name, ctypes.c_uint64) for name in ("code_start", "code_bytes", "word_bytes")),
        *((name, ctypes.c_uint64) for name in ("counter", "arm_status")),
        ("into", ctypes.c_void_p),
        *((name, ctypes.c_uint64) for name in ("address", "next_address", "role", "depth")),
        ("returns", ctypes.c_uint64 * 4096),
    )


class _Late(Exception):
    pass


class EmulatedRecorder:
    is_emulated = True
    slowdown = 50

    def __init__(self, image: Binary) -> None:
        self.maps = whole_file(image)
        self.stack = Emulator.free_stack
        self.buffers: list[int] = []
        self.has_asked_cpu = False  # whether any run has asked which features it has
        self._cpu = Emulator(image)
        self._disassemblers: dict[str, Disassembler] = {}
        self._state = self._install_hooks(image)
        self._has_all_features = True
        self._refused: Instruction | None = None
        # Unicorn runs in a thread, so that this one can report progress and hear Ctrl-C.
        self._thread = Pool(1)

    def call(self, plan: CallPlan, run: Run, budget: Budget) -> None:
        return None

    def record(self, plan: CallPlan, run: Run, into: Recording, budget: Budget) -> Outcome:
        try:
            return self._in_thread(lambda: self._record(plan, run, into), budget)
        except _Late:
            return LATE
        except EmulationStopped as error:
            if self._refused:
                return Outcome("cut", f"it reaches {self._refused.mnemonic}, which is not emulated")
            if into.header.instructions > into.header.limit:
                return Outcome("cut", "it ran far longer than it did for another secret")
            return Outcome("crashed", f"it crashed ({error})")

    def peek(
        self, plan: CallPlan, run: Run, lines: Sequence[int], budget: Budget
    ) -> tuple[list[int], bytes] | None:
        def set_up() -> tuple[list[int], bytes]:
            words = self._start(plan, run)
            self._set_up(plan, run.secrets[0], words, None)
            return words["result"], b"".join(self._cpu.read(at, LINE_BYTES) for at in lines)

        with suppress(_Late, EmulationStopped):
            return self._in_thread(set_up, budget)
        return None

    def close(self) -> None:
        self._thread.shutdown()

    def _in_thread(self, work: Callable[[], T], budget: Budget) -> T:
        running = self._thread.submit(work)
        try:
            while not wait([running], POLL_SECONDS).done:
                if budget.is_over:
                    raise _Late
                budget.tick()
            return running.result()
        finally:
            while not running.done():
                self._cpu.stop()
                wait([running], POLL_SECONDS / 10)

    def _record(self, plan: CallPlan, run: Run, into: Recording) -> Outcome:
        cpu, words, kept, returned = self._cpu, self._start(plan, run), plan.prepared, 0
        seeded = self._variable("ctperf_random_state")
        for secret in run.secrets:
            self._set_up(plan, secret, words, None if run.observed == "call" else into)
            for turn in range(run.calls):
                for number, content in enumerate(plan.contents(secret) if turn else ()):
                    if number not in kept:
                        cpu.engine.mem_write(words["buffer"][number], content)
                returned = self._call(plan.call, words, None if run.observed == "setup" else into)
        prototype = cpu.image.prototype(plan.call.symbol)
        if prototype and prototype.returns.size > cpu.image.word_bytes == 4:
            returned |= cpu.upper_result << 32
        self.has_asked_cpu |= any(self._variable("ctperf_hwcap_asked"))
        return Outcome("done", "", returned, self._variable("ctperf_random_state") != seeded)

    def _start(self, plan: CallPlan, run: Run) -> dict[str, list[int]]:
        """Reset the CPU, and return the words that operands stand for."""
        cpu, exports = self._cpu, self._cpu.image.exports
        cpu.reset()
        self._has_all_features, self._refused = run.has_all_features, None
        if state := exports.get("ctperf_random_state"):
            cpu.engine.mem_write(state.address, (run.seed | 1).to_bytes(8, "little")[:4])
        if (mask := exports.get("ctperf_hwcap_mask")) and not run.has_all_features:
            cpu.write_words(mask.address, [_BASIC_HWCAP])
        for constructor in cpu.image.constructors:
            cpu.call(constructor, [])
        self.buffers = [cpu.allocate(buffer.content) for buffer in plan.buffers]
        return {"buffer": self.buffers, "result": []}

    def _variable(self, name: str) -> bytes:
        """Return an int of ctperf/toolchain/runtime.c, or nothing if the image lacks it."""
        symbol = self._cpu.image.exports.get(name)
        return self._cpu.read(symbol.address, 4) if symbol else b""

    def _set_up(
        self, plan: CallPlan, secret: bytes, words: dict[str, list[int]], into: Recording | None
    ) -> None:
        for address, content in zip(words["buffer"], plan.contents(secret), strict=True):
            self._cpu.engine.mem_write(address, content)
        words["result"] = []
        for step in plan.setup:
            if isinstance(step, Store):
                place = words["buffer"][step.buffer] + step.offset
                self._cpu.write_words(place, [self._word(step.operand, words)])
            words["result"].append(self._call(step, words, into) if isinstance(step, Invoke) else 0)

    def _call(self, call: Invoke, words: dict[str, list[int]], into: Recording | None) -> int:
        arguments = [self._word(operand, words) for operand in call.operands]
        if into is None:
            return self._cpu.call(call.symbol, arguments)
        state = ctypes.byref(self._state)
        tracing_library().on_start(state, ctypes.c_void_p(into.address))
        try:
            returned = self._cpu.call(call.symbol, arguments)
            tracing_library().on_finish(state)
        finally:
            self._state.into = None
        return returned

    def _word(self, operand: CallWord, words: dict[str, list[int]]) -> int:
        if operand.kind == "int":
            return operand.value % (1 << (8 * self._cpu.image.word_bytes))
        return words[operand.kind][operand.value]

    def _install_hooks(self, image: Binary) -> _Emulation:
        library = unicorn_library()
        names = ("reg_read", "reg_write", "mem_read", "mem_write", "emu_stop")
        code = [segment for segment in image.segments if segment.executable]
        start = min((segment.address for segment in code), default=0)
        size = max((segment.address + segment.size for segment in code), default=0) - start
        state = _Emulation(
            tuple(ctypes.cast(library[f"uc_{name}"], ctypes.c_void_p) for name in names),
            _Callback(self._describe),
            _Callback(self._delegate),
            (_Description * size)(),
            start,
            size,
            image.word_bytes,
            self._cpu.register(self._cpu.counter),
            self._cpu.register("cpsr") if image.arch == "armv7" else 0,
        )
        self._cpu.add_hook("code", tracing_library().on_instruction, state)
        self._cpu.add_hook("memory", tracing_library().on_memory, state)
        return state

    def _instruction(self, address: int) -> Instruction:
        name = self._cpu.instruction_set
        if name not in self._disassemblers:
            self._disassemblers[name] = Disassembler(name)
        return next(self._disassemblers[name].read(self._cpu.image.read(address, 16), address, 1))

    def _describe(self, address: int) -> None:
        instruction, instruction_set = self._instruction(address), self._cpu.instruction_set
        role, exits = instruction.role.value, 0
        names, size = operands.revealed(instruction, instruction_set)
        is_x86 = instruction_set in operands.X86
        if str(instruction) in _MARKERS:
            role, names = _REQUEST, [_MARKERS[str(instruction)]]
        elif is_x86 and re.match(x86_features.DELEGATED, instruction.mnemonic):
            role = _DELEGATED
        elif instruction.role is Role.BRANCH and instruction.target is not None:
            exits = instruction.target ^ (address + instruction.size)
        elif instruction_set in ("arm", "thumb"):
            exits = self._conditional_return_bytes(instruction)
        registers = tuple(filter(None, map(self._cpu.register, names)))[:3]
        self._state.descriptions[address - self._state.code_start] = (role, size, registers, exits)

    def _conditional_return_bytes(self, first: Instruction) -> int:
        """Return the length of one that starts here, or 0. Thumb's starts at its IT instruction."""
        if self._cpu.instruction_set == "arm":
            return first.size if re.match(_CONDITIONAL_RETURN, first.mnemonic) else 0
        if not re.fullmatch("it+", first.mnemonic):
            return 0
        code = self._cpu.image.read(first.address, 18)
        *_, last = self._disassemblers["thumb"].read(code, first.address, len(first.mnemonic))
        is_return = re.match(_CONDITIONAL_RETURN, last.mnemonic)
        return last.address + last.size - first.address if is_return else 0

    def _delegate(self, address: int) -> None:
        instruction = self._instruction(address)
        if instruction.mnemonic not in x86_features.QUESTIONS:
            self._refused = instruction
            self._cpu.stop()
            return
        self.has_asked_cpu = True
        if self._has_all_features:
            x86_features.answer(self._cpu, instruction)
