"""Parsing one cell or heading: numbers in their usual notations, and units of time."""

import re
import unicodedata
from functools import lru_cache

CYCLES = "cycles"
MISSING = frozenset({"", "na", "n/a", "#n/a", "nan", "null", "none", "-"})

_PREFIXES = {"ps": "pico", "ns": "nano", "us": "micro", "ms": "milli", "s": ""}
_SPELLINGS = {
    stem + ending: unit
    for unit, prefix in _PREFIXES.items()
    for stem in (unit, f"{prefix}s")
    for ending in ("", "ec", "ecs", "econd", "econds")
} | dict.fromkeys(("cycle", "cycles", "cyc", "tick", "ticks", "clocks", "tsc"), CYCLES)
_SPACERS = " \u00a0\u202f\u2009'\u2019"
_NUMBER = re.compile(rf"([-+]?[.,]?\d[\d.,{_SPACERS}]{{0,60}}(?:[eE][-+]?\d+)?)\s?([^\W\d_]*)")
_GROUPED = re.compile(rf"\+?[1-9]\d{{0,2}}([.,{_SPACERS}])\d\d\d(\1\d\d\d)*((?!\1)[.,]\d*)?")
_STOPWATCH = re.compile(r"(?:0 days )?(?:0?0:)?(\d\d?):(\d\d)[.,](\d{1,30})")  # 00:00:00.0005012


def words(name: str) -> list[str]:
    """Split a heading into lower-case words: "Time (µs)" and "timeUs" both give time, us."""
    plain = unicodedata.normalize("NFKC", name).replace("\u03bc", "u").replace("\u039c", "U")
    return re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z]{3})(?=[A-Z])", " ", plain).lower())


@lru_cache(maxsize=256)
def unit_named(text: str) -> str | None:
    """The unit that `text` spells, if any."""
    return _SPELLINGS.get(" ".join(words(text)))


def split_heading(heading: str) -> tuple[str, str | None]:
    """Return a heading without its unit, and the unit if it seems to name one."""
    parts = words(heading) or [""]
    if unit := unit_named(parts[-1]):
        return re.sub(r"(?i)([\W_]+in)?[\W_]+[^\W_]+[\W_]*$", "", heading) or heading, unit
    leads = unit_named(parts[0]) == CYCLES or {"per", "op", "time", "elapsed"} & {*parts[1:2]}
    return heading, unit_named(parts[0]) if leads else None


def split_number(cell: str) -> tuple[str, str | None]:
    """Return the digits of a number and its unit, or no digits if the cell holds no number."""
    if ":" in cell and (match := _STOPWATCH.fullmatch(cell.strip())):
        return f"{60 * int(match[1]) + int(match[2])}{match[3]}e-{len(match[3])}", "s"
    match = _NUMBER.fullmatch(cell.strip())
    unit = unit_named(match[2]) if match else None
    return (match[1].rstrip(), unit) if match and (unit or not match[2]) else ("", None)


def value(digits: str, decimal: str) -> float | None:
    """Parse `digits` with this decimal mark, or return None if they are not a number."""
    if (grouped := _GROUPED.fullmatch(digits)) and grouped[1] != decimal:
        digits = digits.replace(grouped[1], "")
    try:
        return None if ".,".replace(decimal, "") in digits else float(digits.replace(",", "."))
    except ValueError:
        return None
