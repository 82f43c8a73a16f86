"""LLVM's machine code analyser as a cost model."""

import os
import re
import shutil
import subprocess
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from ...errors import Error, MissingTool

# Enough instructions for the filling and draining of the pipeline not to count.
_SIMULATED = 6000


class ModelFailed(Error):
    """The model does not know this CPU or one of these instructions."""


@dataclass(frozen=True)
class Mca:
    triple: str
    cpu: str
    attributes: str = ""
    program: str | None = None
    """By default the newest that is installed."""

    @property
    def name(self) -> str:
        return f"llvm-mca {_version(self._path)}"

    def cycles(self, instructions: Sequence[str]) -> float:
        """Return the mean cycles of one pass through the instructions, in a long run of passes."""
        if not instructions:
            return 0
        passes = -(-_SIMULATED // len(instructions))
        options = [f"-mtriple={self.triple}", f"-mcpu={self.cpu}", f"-mattr={self.attributes}"]
        quiet = ["-all-views=false", "-summary-view"]
        run = subprocess.run(
            [self._path, *options, *quiet, f"-iterations={passes}"],
            input="\n".join(part for line in instructions for part in _known_forms(line)),
            capture_output=True,
            text=True,
        )
        total = re.search(r"Total Cycles:\s+(\d+)", run.stdout)
        # It leaves out what it cannot parse, and goes on.
        complaint = re.search(r"(?<=error: )[^,.\n]*|.* is not a recognized processor", run.stderr)
        if complaint or not total:
            reason = complaint[0] if complaint else f"exit status {run.returncode}"
            raise ModelFailed(f"{self.name} cannot model {self.cpu}: {reason}")
        return int(total[1]) / passes

    @property
    def _path(self) -> str:
        found = shutil.which(self.program) if self.program else next(iter(installed()), None)
        if not found:
            program = self.program or "llvm-mca"
            raise MissingTool(f"{program} was not found; install it with: apt install llvm")
        return found


def _known_forms(line: str) -> list[str]:
    """Replace an instruction that the Cortex-A9 model lacks with the nearest that it has."""
    line = line.replace("umaal ", "umlal ")
    line = re.sub(r"mrs (\w+), apsr", r"adc \1, \1, #0", line)
    line = re.sub(r"msr APSR_\w+, (\w+)", r"cmp \1, #0", line)
    transfer = re.fullmatch(r"(v?)(push|pop|ldm|stm)[a-z]* (?:(\w+)!?, )?\{(.*)\}", line)
    if not transfer:
        return [line]
    mnemonic = transfer[1] + ("ldr" if transfer[2] in ("pop", "ldm") else "str")
    base = transfer[3] or "sp"
    registers = sorted(transfer[4].split(", "), key=lambda register: register == base)
    return [f"{mnemonic} {register}, [{base}]" for register in registers if register != "pc"]


def installed() -> list[str]:
    """One llvm-mca of each version on PATH, newest first."""
    folders = map(Path, os.get_exec_path())
    paths = [str(path) for folder in folders for path in folder.glob("llvm-mca*")]
    by_version = {_version(path): path for path in reversed(paths) if os.access(path, os.X_OK)}
    return [by_version[version] for version in sorted(by_version, reverse=True) if version]


@cache
def _version(path: str) -> int:
    text = subprocess.run([path, "--version"], capture_output=True, text=True).stdout
    version = re.search(r"version (\d+)", text)
    return int(version[1]) if version else 0
