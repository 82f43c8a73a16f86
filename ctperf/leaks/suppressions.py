"""Leaks that are intended, each with its reason, in a TOML file.

format = 1

[[suppress]]
function = "rsa_generate_*"
kind = "branch"
reason = "Rejected candidates for a prime are thrown away."
"""

import os
import tomllib
from dataclasses import dataclass, fields, replace
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any

from .._checks import shown
from ..errors import InvalidInput
from .locate import count_findings
from .result import Finding, Result

FORMAT = 1

_KINDS = ("branch", "address", "division")


@dataclass(frozen=True)
class Entry:
    """Matches a finding if every key that it has does. Names take * and ? as in a shell."""

    reason: str
    function: str | None = None
    file: str | None = None  # the whole path, or its last parts
    line: int | None = None
    source: str | None = None  # text within the line, which outlasts edits above it
    module: str | None = None
    kind: str | None = None

    def matches(self, finding: Finding) -> bool:
        path = finding.file or ""
        return (
            (self.function is None or fnmatchcase(finding.function or "", self.function))
            and (self.file is None or any(fnmatchcase(path, p + self.file) for p in ("", "*/")))
            and (self.line is None or self.line == finding.line)
            and (self.source is None or self.source in (finding.source or ""))
            and (self.module is None or fnmatchcase(finding.module or "", self.module))
            and (self.kind is None or self.kind == finding.kind)
        )


@dataclass(frozen=True)
class Suppressions:
    entries: tuple[Entry, ...] = ()

    def apply(self, result: Result) -> Result:
        """Move the findings that match to `suppressed`, and judge by the rest."""
        marked = [replace(found, suppressed=self._reason(found)) for found in result.findings]
        hidden = tuple(found for found in marked if found.suppressed)
        if not hidden:
            return result
        kept = tuple(found for found in marked if not found.suppressed)
        complete = result.extra.get("complete", True)
        rest = count_findings(kept) or ("nothing else" if complete else "the search was cut short")
        return replace(
            result,
            verdict="leak" if kept else "clean" if complete else "inconclusive",
            summary=f"{len(hidden)} suppressed, and {rest}",
            findings=kept,
            suppressed=result.suppressed + hidden,
        )

    def _reason(self, finding: Finding) -> str | None:
        return next((entry.reason for entry in self.entries if entry.matches(finding)), None)


def load(path: str | os.PathLike[str]) -> Suppressions:
    """Read a suppression file.

    Raises:
        InvalidInput: it cannot be read, or an entry is malformed or gives no reason.
    """
    try:
        document = tomllib.loads(Path(path).read_text(encoding="utf-8-sig"))
    except OSError as error:
        raise InvalidInput(f"cannot read {os.fspath(path)}: {error.strerror}") from None
    except ValueError as error:
        raise InvalidInput(f"{os.fspath(path)} is not TOML in UTF-8: {error}") from None
    except RecursionError:
        raise InvalidInput(f"{os.fspath(path)} is nested too deeply") from None
    try:
        return _parse(document)
    except InvalidInput as error:
        raise InvalidInput(f"{os.fspath(path)}: {error}") from None


def _parse(document: dict[str, Any]) -> Suppressions:
    if unknown := document.keys() - {"format", "suppress"}:
        raise InvalidInput(f"unknown key {min(unknown)!r}; each entry starts with [[suppress]]")
    if (version := document.get("format", FORMAT)) != FORMAT:
        raise InvalidInput(f"format {shown(version)} is unknown; this ctperf reads {FORMAT}")
    tables = document.get("suppress", [])
    if not isinstance(tables, list) or not all(isinstance(table, dict) for table in tables):
        raise InvalidInput("each entry starts with [[suppress]], in double brackets")
    for number, table in enumerate(tables, 1):
        if fault := _fault(table):
            raise InvalidInput(f"entry {number} {fault}")
    return Suppressions(tuple(Entry(**table) for table in tables))


def _fault(table: dict[str, Any]) -> str | None:
    keys = [field.name for field in fields(Entry)]
    for key, value in table.items():
        if key not in keys:
            return f"has an unknown key {key!r}; choose from {', '.join(keys)}"
        if key == "line" and (type(value) is not int or value < 1):
            return "needs a positive whole number as its line"
        if key != "line" and not (isinstance(value, str) and value.strip()):
            return f"needs some text as its {key}"
    if "reason" not in table:
        return "needs a reason"
    if not table.keys() & {"function", "file", "module"}:
        return "needs a function, a file or a module, or it would match everything"
    if table.get("kind", "branch") not in _KINDS:
        return f"has an unknown kind; choose from {', '.join(_KINDS)}"
    return None
