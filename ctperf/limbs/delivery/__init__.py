"""Emitting a field into a folder, but only once it is proved, tested and audited."""

import os
from collections.abc import Iterable
from dataclasses import dataclass
from functools import partial
from numbers import Real
from pathlib import Path

from ... import toolchain
from ..._checks import flag, integers, shown, wrong_type
from ..._progress import OnProgress
from ...errors import Error, InvalidInput
from .. import export
from ..emit import orders
from ..emit.orders import Orders
from ..export import files, summary, vectors
from ..export import validation as trials
from ..ir.contract import LARGEST_FACTOR
from ..proof import prove_module
from ..search import improve
from ..strategies.field import Field
from ..strategies.snapshot import Snapshot, snapshot
from ..study.proofs import Proofs

__all__ = ["Delivery", "deliver", "prepare"]

_SEARCHED = ("mul", "sqr")
_LONGEST_SEARCH = 365 * 24 * 3600
_UNPROVED = "/* NOT PROVED: the prover could not settle this code. See proof.md. */\n"


@dataclass(frozen=True, repr=False)
class Delivery:
    folder: Path
    files: tuple[Path, ...]
    backups: tuple[Path, ...]
    """Where files of the same names are now, unless they were just as ctperf had written them."""
    grounds: tuple[str, ...]
    """What was proved, tested and audited."""

    def __repr__(self) -> str:
        kept = (
            f"Kept your {path.stem.rpartition('.')[0]} as {path.name}." for path in self.backups
        )
        names = ", ".join(path.name for path in self.files)
        return "\n".join([f"Wrote {names} to {self.folder}.", *self.grounds, *kept])


def prepare(folder: str | os.PathLike[str], prefix: str, search: float = 0) -> Orders:
    """Raise InvalidInput now for what would stop `deliver` later. It changes nothing.

    Returns the orders that an earlier search left in the folder.
    """
    export.check_prefix(prefix)
    if isinstance(search, bool) or not isinstance(search, Real):
        raise wrong_type("search", "a number of seconds", search)
    if not 0 <= search <= _LONGEST_SEARCH:
        raise InvalidInput(f"search must be a number of seconds up to a year, not {shown(search)}")
    files.check(folder)
    kept = Path(folder, files.ORDERS)
    return orders.load(kept) if kept.exists() else {}


def deliver(
    field: Field | Snapshot,
    folder: str | os.PathLike[str],
    *,
    prefix: str,
    assembly: bool,
    multiples: Iterable[int],
    unproved: bool,
    search: float,
    arch: str,
    report: OnProgress,
) -> Delivery:
    """`arch` is where the code is meant to run: it is audited there as well as here."""
    field, found = snapshot(field), prepare(folder, prefix, search)
    factors = integers("multiples", multiples, 2, LARGEST_FACTOR)
    flag("assembly", assembly)
    flag("unproved", unproved)
    if search:
        if not assembly or field.word != 64:
            raise InvalidInput("search is for x86-64 assembly, which needs 64-bit words")
        for name in _SEARCHED:
            tick = partial(report, f"searching for a faster order of {name}")
            found = improve(field.program(name), name, found, float(search) / len(_SEARCHED), tick)
    report(f"proving {field.name} as emitted", 0)
    module = export.module(field, prefix, assembly=assembly, multiples=factors, orders=found)
    proofs = Proofs(tuple(prove_module(module)))
    if not proofs and not (unproved and proofs.outcome == "unknown"):
        raise Error(f"{field.name} is not proved, so not emitted: {proofs.failure}")
    texts = {name: ("" if proofs else _UNPROVED) + text for name, text in module.files().items()}

    staged = toolchain.write_sources(texts)
    with trials.Trials(staged, field, prefix, factors, assembly=assembly, arch=arch) as tried:
        report("solving for worst-case vectors", 0.2)
        cases = vectors.cases(field, factors)
        report("running the vectors", 0.6)
        tested = tried.test(cases)
        report("auditing", 0.7)
        audited = tried.audit()

    if found:
        texts[files.ORDERS] = orders.dumps(found)
    texts["vectors.json"] = vectors.document(field, prefix, cases)
    texts["proof.md"] = summary.write(field, proofs, tested, audited, assembly=assembly)
    backups = files.write(Path(folder), texts)
    grounds = (f"{proofs.table().title}.", tested, *audited)
    if search:
        notes = "; ".join(order.note for order in found.values())
        grounds += (
            f"Searched for {float(search):g} s. {notes or 'Nothing beat the written order'}.",
        )
    return Delivery(Path(folder), tuple(Path(folder, name) for name in texts), backups, grounds)
