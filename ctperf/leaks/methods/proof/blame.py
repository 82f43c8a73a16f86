"""Telling from C source that a branch is the compiler's. In any doubt, it may be the author's."""

import re
from pathlib import Path

from ...locate import SourceLines
from ...result import Finding

_BRANCHING = re.compile(
    r"\b(if|else|for|while|do|switch|case|goto|break|continue|_*asm_*)\b|\?|&&|\|\|"
)
_COMPUTING = re.compile(r"[-+*/%&|^~!<>]")
_NOT_CODE = re.compile(r"/\*.*?\*/|//[^\n]*|(?<!include )\"(\\.|[^\"\\\n])*\"", re.DOTALL)
_RENUMBERING = re.compile(r"^\s*#\s*(line\b|\d)", re.MULTILINE)
_MACRO = re.compile(r"#\s*define\s+(\w+)((?:\\\n|.)*)")
_FUNCTION = re.compile(r"\b(\w+)\s*\([^;{}()]*\)\s*\{")
_NO_CALL = re.compile(r"return|sizeof|U?INT\d+_C")


class _Unit:
    """A file, with the macros and functions of the headers beside it."""

    def __init__(self, sources: SourceLines, file: str) -> None:
        self._macros: dict[str, str] = {}
        self._functions: set[str] = set()
        self._read: set[Path] = set()
        code = self._take(sources, Path(file))
        self._code = "" if _RENUMBERING.search(code) else code

    def _take(self, sources: SourceLines, path: Path) -> str:
        self._read.add(path)
        text = "\n".join(sources.between(str(path), 1, 1 << 30))
        code = _NOT_CODE.sub(lambda match: "\n" * match[0].count("\n"), text)
        for name, body in _MACRO.findall(code):
            self._macros[name] = f"{self._macros.get(name, '')} {body}"
        self._functions.update(_FUNCTION.findall(code))
        for name in re.findall(r'#\s*include "([^"]+)"', code):
            if (header := (path.parent / name).resolve()) not in self._read:
                self._take(sources, header)
        return code

    def statements(self, line: int) -> str:
        """Return those that touch a line, whole."""
        start, depth, current, found = 0, 0, 1, []
        for match in re.finditer(r"[(){};\n]", self._code):
            current += match[0] == "\n"
            depth += {"(": 1, ")": -1}.get(match[0], 0)
            if match[0] in "{};" and depth <= 0:
                statement, start = self._code[start : match.end()].strip(), match.end()
                if current - statement.count("\n") > line:
                    break
                found += [statement] if current >= line else []
        return " ".join(found)

    def may_branch(self, code: str, expanding: frozenset[str] = frozenset()) -> bool:
        """What is called must be a function: anything else may be a macro, or expanded in place."""
        called = set(re.findall(r"(\w+)\s*\(", code)) - self._functions - self._macros.keys()
        macros = self._macros.keys() & set(re.findall(r"\w+", code)) - expanding
        return (
            bool(_BRANCHING.search(code))
            or not all(map(_NO_CALL.fullmatch, called))
            or any(self.may_branch(self._macros[name], expanding | macros) for name in macros)
        )


class Blame:
    def __init__(self) -> None:
        self._sources = SourceLines()
        self._units: dict[str, _Unit] = {}

    def is_compilers(self, finding: Finding) -> bool:
        file, line = finding.file or "", finding.line or 0
        if finding.kind != "branch" or finding.detail or not file.endswith((".c", ".h")):
            return False
        if not _COMPUTING.search(finding.source or "") or _BRANCHING.search(finding.source or ""):
            return False
        own = self._unit(file).statements(line)
        # An inlined function may compute the condition that its caller tests.
        callers = (
            self._unit(each.file).statements(each.line or 0)
            for each in finding.stack[:1]
            if each.file
        )
        return (
            bool(own)
            and not self._unit(file).may_branch(own)
            and not any(map(_BRANCHING.search, callers))
        )

    def _unit(self, file: str) -> _Unit:
        if file not in self._units:
            self._units[file] = _Unit(self._sources, file)
        return self._units[file]
