"""The taint audit: Valgrind's Memcheck treats the secret as undefined, and says what uses it."""

import os
import re
import shutil
import sys
import tempfile
import time
from collections.abc import Callable, Iterable
from contextlib import ExitStack, closing
from dataclasses import replace
from pathlib import Path
from random import Random
from typing import NamedTuple

from ..errors import InvalidInput, MissingTool
from ..toolchain import host
from ..toolchain.binaries import Binary
from ..toolchain.instructions import Role
from . import divisions
from .driver import Driver, DriverDied, Outcome, Script, scratch_file
from .locate import Locator, Mapping, Site, count_findings
from .result import Finding, Progress, Reporter, Result
from .target import NativeTarget

DEFAULT_SECONDS = 120.0

BLIND_SPOTS = (
    "Taint does not see division, nor any other instruction whose time depends on its operands.",
    "Taint sees only the paths that ran with these public arguments, on a CPU that admits to "
    "neither ADX, SHA nor AVX-512.",
)

_OPTIONS = (
    "--command-line-only=yes",
    "--tool=memcheck",
    "--quiet",
    "--default-suppressions=no",
    "--error-limit=no",
    "--expensive-definedness-checks=yes",
    "--leak-check=no",
    "--num-callers=24",
    "--read-inline-info=no",
    "--show-below-main=yes",
    "--sigill-diagnostics=yes",
    "--vex-guest-chase=no",  # Chasing merges neighbouring branches, and blames the wrong one.
    "--vgdb=no",
)
_REPORT = re.compile(r"^==\d+== (\S.*)\n((?:==\d+== +(?:at|by) 0x.*\n)+)", re.MULTILINE)


def available() -> bool:
    return sys.platform == "linux" and shutil.which("valgrind") is not None


def run(
    target: NativeTarget,
    *,
    seconds: float | None = None,
    progress: Reporter | None = None,
) -> Result:
    """Audit a shared library of this machine.

    Raises:
        InvalidInput: the target cannot be loaded, or crashes.
        MissingTool: Valgrind is not installed.
    """
    with closing(Session(target.library)) as session:
        result = session.audit(target, seconds=seconds, progress=progress)
    return replace(result, notes=(*result.notes, *divisions.reminder(target.library)))


class _Run(NamedTuple):
    outcome: Outcome
    sites: list[Site]
    log: str


class Session:
    """One start of Valgrind, which takes about a second, for any number of a library's targets."""

    def __init__(self, library: str) -> None:
        if not available():
            raise MissingTool(
                "taint needs Valgrind on Linux; install it with: apt install valgrind"
            )
        self._library = library
        self._resources = ExitStack()
        self._driver: Driver | None = None
        self._locator = Locator()
        self._maps: list[Mapping] = []
        self._hide_debug_info = False

    def close(self) -> None:
        self._resources.close()
        self._driver = None

    def audit(
        self,
        target: NativeTarget,
        *,
        seconds: float | None = None,
        progress: Reporter | None = None,
        edge_cases: Iterable[bytes] = (),
    ) -> Result:
        started, budget = time.monotonic(), DEFAULT_SECONDS if seconds is None else seconds

        def tick() -> None:
            if progress:
                progress(Progress("running under Valgrind", (time.monotonic() - started) / budget))

        def execute(secrets: list[bytes], *, marked: bool = True) -> _Run:
            script = Script()
            for secret in secrets:
                script.add_taint(target.plan(), secret, marked=marked)
            return self._execute(script, started + budget, tick)

        # One secret stands for all that take its path; more only reach further paths.
        random = target.shape(Random(0).randbytes(len(target.fixed_secret)))
        secrets = list(dict.fromkeys([random, target.fixed_secret, *edge_cases]))
        tainted = execute(secrets)
        stale: list[Site] = []
        if tainted.sites and tainted.outcome.status == "done":
            stale = execute(secrets, marked=False).sites
        result = self._judge(target, tainted, stale, len(secrets), budget)
        return replace(result, seconds=time.monotonic() - started)

    def _judge(
        self, target: NativeTarget, run: _Run, stale: list[Site], inputs: int, budget: float
    ) -> Result:
        findings = self._locate([site for site in run.sites if site not in stale])
        unsupported = "Unrecognised instruction" in run.log
        error = None
        if unsupported:
            error = "Valgrind cannot run one of its instructions, so audit it by trace"
        elif run.outcome.status == "late":
            error = f"it did not return within {budget:g} s under Valgrind"
        elif run.outcome.status != "done":
            error = run.outcome.why
            if not findings:
                raise InvalidInput(f"{target.name}: {error}; check its arguments")
        shortfall = error
        if stale and not error:
            place = self._locate(stale[:1])[0].location
            shortfall = f"it uses uninitialised memory in {place}, which taint takes for a secret"
        notes = [f"There may be more: {shortfall}."] if findings and shortfall else []
        if re.search(r"== Invalid (read|write|free)", run.log) and run.outcome.status == "done":
            notes.append("Valgrind also saw it use memory that is not its own.")
        clean = f"no branch or address depends on the secret, on the paths of {inputs} inputs"
        return Result(
            target=target.name,
            method="taint",
            verdict="leak" if findings else "inconclusive" if shortfall else "clean",
            summary=count_findings(findings) or shortfall or clean,
            findings=findings,
            blind_spots=BLIND_SPOTS,
            notes=tuple(notes),
            error=None if findings else error,
            extra={"inputs": inputs, "complete": not shortfall, "unsupported": unsupported},
        )

    def _locate(self, sites: list[Site]) -> tuple[Finding, ...]:
        """Memcheck words a jump to a secret address as it does a load from one."""

        def corrected(site: Site) -> Site:
            instruction = self._locator.instruction(site.addresses[0], self._maps)
            jumps = instruction and instruction.role in (Role.CALL, Role.INDIRECT_JUMP)
            return site._replace(kind="branch") if jumps else site

        return self._locator.findings(map(corrected, sites), self._maps)

    def _execute(self, script: Script, deadline: float, tick: Callable[[], None]) -> _Run:
        driver = self._driver or self._start()
        try:
            # An empty script fetches the memory map, in case the real one crashes.
            outcome = Outcome("done") if driver.maps else driver.run(Script(), deadline, tick)
            if outcome.status == "done":
                outcome = driver.run(script, deadline, tick)
        except DriverDied:
            log = self._read_log()
            self.close()
            if "debuginfo" not in log and "DWARF" not in log.upper():
                raise
            if self._hide_debug_info or "/" not in self._library:
                raise InvalidInput(
                    "Valgrind cannot read the debug information of a library that this one needs; "
                    "build that with -gdwarf-4, or audit by trace"
                ) from None
            self._hide_debug_info = True
            return self._execute(script, deadline, tick)
        self._maps = driver.maps
        log = self._read_log()
        if outcome.status == "late":
            self.close()
        return _Run(outcome, _sites(log), log)

    def _start(self) -> Driver:
        library, folder = self._library, None
        if Path(library).is_absolute() and (arch := Binary(library).arch) != host():
            raise InvalidInput(f"{library} is for {arch}, which only a trace audit can run")
        if self._hide_debug_info:
            library, folder = self._copy_without_debug_info(), Path(library).parent
        self._log, self._log_read = self._resources.enter_context(scratch_file()), 0
        wrapper = ["valgrind", *_OPTIONS, f"--log-fd={self._log.fileno()}"]
        driver = Driver(library, wrapper=wrapper, shared=[self._log.fileno()], search_first=folder)
        self._driver = self._resources.enter_context(closing(driver))
        return driver

    def _copy_without_debug_info(self) -> str:
        """Valgrind before 3.20 dies on Clang's DWARF 5. It needs none: lines are found here."""
        folder = self._resources.enter_context(tempfile.TemporaryDirectory(prefix="ctperf-"))
        copy = Path(folder, Path(self._library).name).resolve()
        copy.write_bytes(Binary(self._library).without_debug_info())
        self._locator = Locator({str(copy): self._library})
        return str(copy)

    def _read_log(self) -> str:
        descriptor = self._log.fileno()
        fresh = os.pread(descriptor, os.fstat(descriptor).st_size, self._log_read)
        self._log_read += len(fresh)
        return fresh.decode(errors="replace")


def _sites(log: str) -> list[Site]:
    sites = []
    for message, stack in _REPORT.findall(log):
        addresses = tuple(int(text, 16) for text in re.findall(r"(?:at|by) (0x\w+):", stack))
        if message.startswith("Conditional jump"):
            sites.append(Site("branch", addresses))
        elif message.startswith("Use of uninitialised"):
            sites.append(Site("address", addresses))
    return sites
