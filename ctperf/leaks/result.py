"""What an audit found, whichever method found it."""

import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, NamedTuple, TypeAlias

from .. import _checks as checks
from ..errors import Error, InvalidInput, MissingTool

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from .methods.timing.summary import Timing

Verdict: TypeAlias = Literal["leak", "clean", "inconclusive"]

_PLOTTED_PAIRS = 20_000


@dataclass(frozen=True)
class Frame:
    """One caller in a call stack."""

    function: str | None
    file: str | None = None
    line: int | None = None

    def __str__(self) -> str:
        file = (self.file or "").removeprefix(f"{Path.cwd()}{os.sep}")
        place = f" at {file}:{self.line}" if file else ""
        return f"{self.function or '?'}{place}"


@dataclass(frozen=True)
class Finding:
    """An instruction whose behaviour depends on a secret."""

    kind: Literal["branch", "address", "division"]
    function: str | None
    file: str | None = None
    line: int | None = None
    source: str | None = None  # the text of that line
    module: str | None = None  # the binary that holds the instruction
    offset: int | None = None  # from the start of `function`, or else of `module`
    disassembly: tuple[str, ...] = ()
    stack: tuple[Frame, ...] = ()  # the callers, innermost first
    detail: str | None = None
    suppressed: str | None = None  # the reason given in the suppression file

    @property
    def location(self) -> str:
        """The line if it is known, and otherwise the symbol and offset."""
        if self.file:
            return str(Frame(self.function, self.file, self.line))
        offset = "" if self.offset is None else f"+{self.offset:#x}"
        return f"{self.function or self.module or '?'}{offset}"

    def __str__(self) -> str:
        return f"secret-dependent {self.kind} in {self.location}"


class Progress(NamedTuple):
    """How a running method is getting on. `fraction` is of its budget, where it has one."""

    message: str
    fraction: float | None = None


Reporter: TypeAlias = Callable[[Progress], None]


@dataclass(frozen=True, kw_only=True, repr=False)
class Result:
    """The verdict of one method on one target, or of several (see `parts`)."""

    target: str
    method: str
    verdict: Verdict
    summary: str  # one line that gives the grounds for the verdict
    findings: tuple[Finding, ...] = ()
    suppressed: tuple[Finding, ...] = ()
    blind_spots: tuple[str, ...] = ()  # what the method cannot see, each a short sentence
    notes: tuple[str, ...] = ()
    error: str | None = None  # why the method could not run; the verdict is then inconclusive
    control: bool = False  # the target is meant to leak
    interrupted: bool = False
    cc: str | None = None
    opt: str | None = None
    arch: str | None = None
    seed: int | None = None
    seconds: float | None = None
    extra: Mapping[str, Any] = field(default_factory=dict)  # further JSON keys of one method
    timing: "Timing | None" = None
    parts: "tuple[Result, ...]" = ()

    @property
    def effect_ns(self) -> float | None:
        """How much longer the fixed class takes than the random one."""
        return self.timing.effect_ns if self.timing else None

    @property
    def interval_ns(self) -> tuple[float, float] | None:
        return self.timing.interval_ns if self.timing else None

    @property
    def measurements(self) -> int | None:
        return self.timing.measurements if self.timing else None

    @property
    def build(self) -> str:
        """The compiler, level and architecture, or nothing for a prebuilt target."""
        return " ".join(filter(None, (self.cc, self.opt, self.arch)))

    @property
    def outcome(self) -> Verdict:
        """The verdict as it counts for a whole run: a control must be caught."""
        if self.control:
            return "clean" if self.verdict == "leak" else "inconclusive"
        return self.verdict

    def plot(self) -> "Figure":
        """Draw the two distributions, and the evidence and the effect as the data came in."""
        from .report.plots import draw

        return draw(self.lightened()._measured())

    def save(self, path: checks.PathLike) -> None:
        """Write the raw measurements for `ctperf analyze`: CSV, or NumPy if the name is *.npy."""
        self._measured().save(checks.path("path", path))

    def lightened(self) -> "Result":
        """The result with only as many raw measurements as a plot needs."""
        if self.timing is None:
            return self
        sparse = self.timing.pairs[:: 1 + len(self.timing.pairs) // _PLOTTED_PAIRS].copy()
        return replace(self, timing=replace(self.timing, pairs=sparse))

    def _measured(self) -> "Timing":
        if self.timing is None:
            raise InvalidInput(f"this {self.method} result holds no timing measurements")
        return self.timing

    def __repr__(self) -> str:
        return f"<{self.method} audit of {self.target}: {self.verdict}; {self.summary}>"

    def __str__(self) -> str:
        from .report.text import describe

        return "\n".join(describe(part).plain for part in self.parts or (self,))

    def to_json(self) -> dict[str, Any]:
        """The result as an entry of a JSON report."""
        entry: dict[str, Any] = {
            "target": self.target,
            "method": self.method,
            "verdict": self.verdict,
            "summary": self.summary,
        }
        if self.timing:
            entry |= self.timing.to_json()
        elif self.method == "timing":  # it could not run, but readers still look for these keys
            entry |= dict.fromkeys(("effect_ns", "interval_ns", "measurements"))
        if self.method != "timing":
            entry["findings"] = [asdict(finding) for finding in self.findings]
            entry["suppressed"] = [asdict(finding) for finding in self.suppressed]
        for key in ("cc", "opt", "arch", "seed", "seconds", "error"):
            if (value := getattr(self, key)) is not None:
                entry[key] = value
        entry |= {key: True for key in ("control", "interrupted") if getattr(self, key)}
        return {**entry, **self.extra, "blind_spots": self.blind_spots, "notes": self.notes}


def failure(target: str, method: str, error: Error) -> Result:
    """The result of a method that could not run."""
    return Result(
        target=target,
        method=method,
        verdict="inconclusive",
        summary=str(error),
        error=str(error),
        extra={"missing_tool": True} if isinstance(error, MissingTool) else {},
    )


def worst(verdicts: Iterable[Verdict]) -> Verdict:
    """Clean only if there are verdicts and all are clean."""
    found = set(verdicts)
    return "leak" if "leak" in found else "clean" if found == {"clean"} else "inconclusive"


def combine(parts: Sequence[Result]) -> Result:
    """One result for several methods or builds of a target: the worst, with all the findings."""
    if len(parts) == 1:
        return parts[0]
    verdict = worst(part.verdict for part in parts)
    deciding = [part for part in parts if part.verdict == verdict]
    return Result(
        target=parts[0].target,
        method="+".join(dict.fromkeys(part.method for part in parts)),
        verdict=verdict,
        summary="; ".join(dict.fromkeys(f"{part.method}: {part.summary}" for part in deciding)),
        findings=_distinct(found for part in parts for found in part.findings),
        suppressed=_distinct(found for part in parts for found in part.suppressed),
        blind_spots=tuple(dict.fromkeys(spot for part in parts for spot in part.blind_spots)),
        notes=tuple(dict.fromkeys(note for part in parts for note in part.notes)),
        error=next((part.error for part in parts if part.error), None),
        interrupted=any(part.interrupted for part in parts),
        seed=next((part.seed for part in parts if part.seed is not None), None),
        timing=next((part.timing for part in (*deciding, *parts) if part.timing), None),
        parts=tuple(parts),
    )


def _distinct(findings: Iterable[Finding]) -> tuple[Finding, ...]:
    return tuple({str(finding): finding for finding in findings}.values())


def exit_status(results: Sequence[Result], *, failed: bool = False) -> int:
    """1 for a leak, else 2 if a method or something else failed, else 3 if undecided, else 0."""
    verdict = worst(result.outcome for result in results)
    if verdict == "leak":
        return 1
    if failed or any(result.error for result in results):
        return 2
    return 0 if verdict == "clean" else 3
