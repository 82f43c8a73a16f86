"""Times many schedules of one program against each other."""

import _ctypes
import ctypes
import re
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from operator import truediv
from pathlib import Path
from random import Random
from statistics import median

from .... import toolchain
from ...._rounds import shuffled_rounds
from ....toolchain.builds import run_tool
from ...emit import x86
from ...emit.schedules import Schedule, reordered
from ...ir.program import Kind, Program

_TURN_TICKS = 20_000  # short, so that all schedules meet the same clock and the same load
_MOST_ARGUMENTS = 6

_DRIVER = """\
#include <stdint.h>
#include <x86intrin.h>

typedef void program(void *, void *, void *, void *, void *, void *);

static uint64_t ticks(program *run, void *const *a, uint64_t count) {
    const uint64_t start = __rdtsc();
    for (uint64_t i = 0; i < count; i++) {
        run(a[0], a[1], a[2], a[3], a[4], a[5]);
    }
    _mm_lfence();
    return __rdtsc() - start;
}

uint64_t turn(program *run, void *const *arguments, uint64_t count) {
    ticks(run, arguments, count / 4 + 2); /* brings the code into the caches */
    return ticks(run, arguments, count);
}
"""


class Timer:
    """Times chains of dependent calls: the result is fed back if a parameter has its size.

    The inputs are zeros: the time of this code does not depend on them.
    """

    def __init__(self, program: Program) -> None:
        self._program, self._rng, self._count = program, Random(0), 0
        self._compiler = toolchain.find_compiler()
        driver = toolchain.write_sources({"driver.c": _DRIVER}) / "driver.c"
        self._turn = ctypes.CDLL(str(toolchain.build(driver, compiler=self._compiler))).turn
        self._turn.restype = ctypes.c_uint64
        ports = [program.result, *program.parameters]
        sizes = [0 if port.kind is Kind.BIT else len(port.words) for port in ports]
        self._memory = (ctypes.c_uint64 * (sum(sizes) + 8))()
        base = -(-ctypes.addressof(self._memory) // 64) * 64
        addresses = [base + 8 * sum(sizes[:i]) if size else 0 for i, size in enumerate(sizes)]
        if sizes[0] in sizes[1:]:
            addresses[sizes.index(sizes[0], 1)] = base
        self._arguments = (ctypes.c_void_p * _MOST_ARGUMENTS)(*addresses)

    @contextmanager
    def loaded(self, schedules: Sequence[Schedule]) -> Iterator[list[object]]:
        """Assemble and load a function for each schedule, and unload them all afterwards."""
        lines = ['.section .note.GNU-stack,"",@progbits']
        for i, schedule in enumerate(schedules):
            lines += [f".globl f{i}", *x86.function(reordered(self._program, schedule), f"f{i}")]
        with tempfile.TemporaryDirectory(prefix="ctperf-") as folder:
            source, binary = Path(folder, "orders.s"), Path(folder, "orders.so")
            # Each starts a page, or its place in the caches would count for more than its schedule.
            source.write_text(re.sub(r"\.p2align \d+", ".p2align 12", "\n".join(lines)) + "\n")
            command = [*self._compiler.command, "-shared", "-nostdlib", str(source), "-o"]
            run_tool([*command, str(binary)], self._compiler.name)
            library = ctypes.CDLL(str(binary))
            try:
                yield [library[f"f{i}"] for i in range(len(schedules))]
            finally:
                _ctypes.dlclose(library._handle)

    def ratios(self, functions: Sequence[object], rounds: int) -> list[float]:
        """Return each function's time over the first one's, as the median of shuffled rounds."""
        self._count = self._count or 1 + 16 * _TURN_TICKS // self._ticks(functions[0], 16)
        ticks = shuffled_rounds(
            range(len(functions)),
            lambda i: self._ticks(functions[i], self._count),
            rounds,
            self._rng,
        )
        return [median(map(truediv, own, ticks[0])) for own in ticks.values()]

    def _ticks(self, function: object, count: int) -> int:
        return max(1, int(self._turn(function, self._arguments, ctypes.c_uint64(count))))
