"""The machine that ctperf runs on: its architecture, operating system, CPU and cores.

Other modules ask here, never `platform` or `sys.platform`. To support another operating system,
add an entry to `_SYSTEMS`.
"""

import os
import platform
import sys
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from .. import __version__

_REPORTED_FEATURES = ("adx", "aes", "asimd", "avx2", "avx512f", "bmi2", "sha_ni")
ARCH_ALIASES = {
    "amd64": "x86_64",
    "x86-64": "x86_64",
    "x86": "i386",
    "i686": "i386",
    "arm64": "aarch64",
    "arm": "armv7",
    "armv7l": "armv7",
    "armv6m": "cortex-m0",
    "armv7em": "cortex-m4",
    "rv64": "riscv64",
    "rv32": "riscv32",
}


def _read_cpuinfo() -> tuple[str, list[str]]:
    try:
        lines = Path("/proc/cpuinfo").read_text().splitlines()
    except OSError:
        lines = []
    pairs = (line.partition(":") for line in lines)
    facts = {key.strip().lower(): value.strip() for key, _, value in pairs}
    return facts.get("model name", ""), facts.get("flags", facts.get("features", "")).split()


@dataclass(frozen=True)
class System:
    """What ctperf can use on one operating system. The defaults assume nothing.

    Attributes:
        read_cpu: returns the CPU's model name and feature flags, or empty ones.
        uses_elf: it has ELF files, GNU linker options and the System V calling convention, which
            the generated assembly is written for.
        runs_driver: the auditor's driver process and Valgrind run there.
        traced_natively: the architectures on which the tracer needs no emulator.
        maxrss_bytes: the unit of `ru_maxrss`.
    """

    read_cpu: Callable[[], tuple[str, list[str]]] = _read_cpuinfo
    uses_elf: bool = False
    runs_driver: bool = False
    traced_natively: tuple[str, ...] = ()
    maxrss_bytes: int = 1024


_SYSTEMS = {
    "Linux": System(uses_elf=True, runs_driver=True, traced_natively=("x86_64",)),
    "Darwin": System(maxrss_bytes=1),
}
SYSTEM = _SYSTEMS.get(platform.system(), System())
IS_64_BIT = sys.maxsize > 2**32


def arch() -> str:
    """Return the name of this machine's architecture, as `ARCHITECTURES` spells it."""
    name = platform.machine().lower()
    return ARCH_ALIASES.get(name, name)


def cpu() -> str:
    """Return the CPU's model name."""
    return SYSTEM.read_cpu()[0] or platform.processor() or "unknown"


def features() -> list[str]:
    """Return all of the CPU's feature flags, under Linux's names for them."""
    return SYSTEM.read_cpu()[1]


def cores() -> int:
    """Return the number of logical cores."""
    return os.cpu_count() or 1


def describe() -> dict[str, Any]:
    """Return what a result records about this machine. Nothing in it identifies the user."""
    return {
        "cpu": cpu(),
        "arch": platform.machine(),
        "cores": cores(),
        "features": sorted(set(_REPORTED_FEATURES).intersection(features())),
        "system": platform.system(),
        "python": platform.python_version(),
        "ctperf": __version__,
    }
