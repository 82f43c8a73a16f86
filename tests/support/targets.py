"""The functions of targets.c."""

from functools import cache
from pathlib import Path

from ctperf import toolchain

SOURCE = Path(__file__).with_suffix(".c")
LEAK_LINE = next(
    n for n, text in enumerate(SOURCE.read_text().split("\n"), 1) if "* leak *" in text
)

# A tolerance and budget with which `steady` is clean on the busiest machine.
AMPLE = {"tolerance_ns": 1000, "seconds": 120}


@cache
def library():
    return toolchain.build([SOURCE], flags=("-O1", "-gdwarf-4"))
