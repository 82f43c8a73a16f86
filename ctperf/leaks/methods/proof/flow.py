"""Why a finding is one: the lines by which the secret reached it, and who wrote the branch."""

import re
from dataclasses import replace

from ...locate import Locator, Mapping, SourceLines
from ...result import Finding, Frame
from .follower import Alarm, Followed

_MOST_STEPS = 40
_REACH = 8  # lines, in which a statement is taken to start and end

_BRANCHING = re.compile(r"\b(if|else|for|while|do|switch|case|goto|break|continue)\b|\?|&&|\|\|")
_COMPUTING = re.compile(r"[-+*/%&|^~!<>]")
# What the C library's headers, or the compiler, may expand in place.
_EXPANDED = frozenset(("assert", "abs", "min", "max", "memcmp", "strcmp", "strncmp", "strlen"))
_RENUMBERING = re.compile(r"^\s*#\s*(line\b|\d)", re.MULTILINE)
_NOT_CODE = re.compile(r"/\*.*?\*/|//[^\n]*|\"(\\.|[^\"\\])*\"", re.DOTALL)


class Explainer:
    def __init__(self, locator: Locator) -> None:
        self._locator, self._sources = locator, SourceLines()
        self._frames: dict[tuple[int, ...], Frame] = {}
        self._code: dict[str, tuple[list[str], set[str]]] = {}

    def explained(
        self, finding: Finding, alarm: Alarm, followed: Followed, maps: list[Mapping]
    ) -> Finding:
        last = Frame(finding.function, finding.file, finding.line)
        steps, origin = [last], alarm.origin
        while origin:
            site, context, origin, _ = followed.origins[origin].tolist()
            if (stack := followed.stack(site, context)) not in self._frames:
                self._frames[stack] = self._locator.frame(stack, maps)
            steps.append(self._frames[stack])
        flow = _without_loops(steps[::-1])
        if len(flow) > _MOST_STEPS:
            flow[_MOST_STEPS // 2 : -_MOST_STEPS // 2] = []
        is_added = not alarm.is_indirect and self._is_added(finding)
        return replace(finding, flow=tuple(flow), added_by_compiler=is_added)

    def _is_added(self, finding: Finding) -> bool:
        """Whether C source shows no cause for this branch. In any doubt, it may have one."""
        if (
            finding.kind != "branch"
            or finding.detail
            or not (finding.file or "").endswith((".c", ".h"))
        ):
            return False
        # An inlined function may compute the condition that its caller tests.
        places = [Frame(None, finding.file, finding.line), *finding.stack[:1]]
        own, *others = (self._statement(each.file, each.line) for each in places)
        return bool(own and _COMPUTING.search(own)) and not any(
            _BRANCHING.search(each) for each in (own or "", *filter(None, others))
        )

    def _statement(self, file: str | None, line: int | None) -> str | None:
        """Return the statements on a line. A macro may hide anything, so it reads as `if`."""
        if not file or not line:
            return None
        if file not in self._code:
            text = "\n".join(self._sources.between(file, 1, 1 << 30))
            text = "" if _RENUMBERING.search(text) else text
            code = _NOT_CODE.sub(lambda match: "\n" * match[0].count("\n"), text)
            self._code[file] = code.split("\n"), set(re.findall(r"#\s*define\s+(\w+)\(", code))
        lines, macros = self._code[file]
        if line > len(lines):
            return None
        before = re.split(r"[;{}]", "\n".join(lines[max(line - 1 - _REACH, 0) : line - 1]))[-1]
        is_whole = lines[line - 1].rstrip().endswith((";", "{", "}"))
        after = "" if is_whole else re.split(r"[;{}]", "\n".join(lines[line : line + _REACH]))[0]
        statement = f"{before} {lines[line - 1]} {after}"
        called = re.findall(r"(\w+)\s*\(", statement)
        is_hidden = any(name.isupper() or name in macros or name in _EXPANDED for name in called)
        return "if" if is_hidden else statement


def _without_loops(steps: list[Frame]) -> list[Frame]:
    """From each line, go on where the secret last left it."""
    lasts, kept, index = {step: n for n, step in enumerate(steps)}, [], 0
    while index < len(steps):
        kept.append(steps[index])
        index = lasts[steps[index]] + 1
    return kept
