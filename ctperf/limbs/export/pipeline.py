"""Writes a field's code into a folder, but only after it is proved, tested and audited."""

import os
from collections.abc import Iterable
from dataclasses import dataclass
from functools import partial
from numbers import Real
from pathlib import Path

from ... import toolchain
from ..._checks import flag, integers, shown, wrong_type
from ..._progress import OnProgress
from ..._text import printable
from ...errors import Error, InvalidInput
from ..cost.autotune import autotune
from ..emit import schedules
from ..emit.schedules import Schedules
from ..emit.target import Target, x86_64
from ..ir.contract import LARGEST_FACTOR
from ..proof import Proofs, prove_module
from ..strategies.field import Field, snapshot
from ..strategies.snapshot import Snapshot
from . import files, summary, vectors
from .c import CExport, check_prefix
from .validation import Validation

# Each output language: its printer, and what compiles, tests and audits the printed code.
LANGUAGES = {"c": (CExport, Validation)}

_AUTOTUNED = ("mul", "sqr")
_LONGEST_SEARCH = 365 * 24 * 3600
_UNPROVED = "/* NOT PROVED: the prover could not settle this code. See proof.md. */\n"


@dataclass(frozen=True, repr=False)
class Export:
    """The files that an export wrote, and the evidence for them."""

    folder: Path
    files: tuple[Path, ...]
    backups: tuple[Path, ...]
    """Where files of the same names are now, unless they were just as ctperf had written them."""
    evidence: tuple[str, ...]
    """What was proved, tested and audited."""

    def __repr__(self) -> str:
        kept = (
            f"Kept your {path.stem.rpartition('.')[0]} as {path.name}." for path in self.backups
        )
        names = ", ".join(path.name for path in self.files)
        return "\n".join(
            map(printable, [f"Wrote {names} to {self.folder}.", *self.evidence, *kept])
        )


def prepare(folder: str | os.PathLike[str], prefix: str, search: float = 0) -> Schedules:
    """Raise InvalidInput now for arguments that would stop `write` later. It changes nothing.

    Returns the schedules that earlier autotuning left in the folder.
    """
    check_prefix(prefix)
    if isinstance(search, bool) or not isinstance(search, Real):
        raise wrong_type("search", "a number of seconds", search)
    if not 0 <= search <= _LONGEST_SEARCH:
        raise InvalidInput(f"search must be a number of seconds up to a year, not {shown(search)}")
    files.check(folder)
    kept = Path(folder, files.SCHEDULES)
    return schedules.load(kept) if kept.exists() else {}


def write(
    field: Field | Snapshot,
    folder: str | os.PathLike[str],
    *,
    prefix: str,
    target: Target,
    multiples: Iterable[int],
    unproved: bool,
    search: float,
    audit_arch: str,
    report: OnProgress,
    language: str = "c",
) -> Export:
    """Autotune, prove, test and audit a field's code, and then write its files.

    The code is audited on this machine and also for `audit_arch`, where it is meant to run.
    """
    field, found = snapshot(field), prepare(folder, prefix, search)
    factors = integers("multiples", multiples, 2, LARGEST_FACTOR)
    flag("unproved", unproved)
    if search:
        if not target.is_assembly or field.word != target.word:
            raise InvalidInput("search is for x86-64 assembly, which needs 64-bit words")
        for name in _AUTOTUNED:
            tick = partial(report, f"autotuning the schedule of {name}")
            found = autotune(
                field.program(name), name, found, float(search) / len(_AUTOTUNED), tick
            )
    report(f"proving {field.name} as emitted", 0)
    printer, validation = LANGUAGES[language]
    module = printer(field, prefix, x86_64(found) if target.arch == "x86_64" else target, factors)
    proofs = Proofs(tuple(prove_module(module)))
    if not proofs and not (unproved and proofs.outcome == "unknown"):
        raise Error(f"{field.name} is not proved, so not emitted: {proofs.failure}")
    texts = {name: ("" if proofs else _UNPROVED) + text for name, text in module.files().items()}

    staged = toolchain.write_sources(texts)
    with validation(staged, field, prefix, factors, target, audit_arch) as builds:
        report("solving for worst-case vectors", 0.2)
        cases = vectors.cases(field, factors)
        report("running the vectors", 0.6)
        tested = builds.test(cases)
        report("auditing", 0.7)
        audited = builds.audit()

    if found:
        texts[files.SCHEDULES] = schedules.dumps(found)
    texts["vectors.json"] = vectors.document(field, prefix, cases)
    texts["proof.md"] = summary.write(field, proofs, tested, audited, target)
    backups = files.write(Path(folder), texts)
    evidence = (f"{proofs.table().title}.", tested, *audited)
    if search:
        notes = "; ".join(schedule.note for schedule in found.values())
        evidence += (
            f"Searched for {float(search):g} s. {notes or 'Nothing beat the written order'}.",
        )
    return Export(Path(folder), tuple(Path(folder, name) for name in texts), backups, evidence)
