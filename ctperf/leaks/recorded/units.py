"""Units of time, as headers and options name them."""

import re
import unicodedata

from ... import _checks as checks
from ...errors import InvalidInput

CYCLES = "cycles"
NANOSECONDS = {"ps": 1e-3, "ns": 1.0, "us": 1e3, "ms": 1e6, "s": 1e9}

_PREFIXES = {"ps": "pico", "ns": "nano", "us": "micro", "ms": "milli", "s": ""}
_SPELLINGS = {
    spelling: unit
    for unit, prefix in _PREFIXES.items()
    for stem in (unit, f"{prefix}s")
    for spelling in (stem, f"{stem}ec", f"{stem}ecs", f"{stem}econd", f"{stem}econds")
} | dict.fromkeys(("cycle", "cycles", "cyc", "tick", "ticks", "clocks", "tsc"), CYCLES)
_HERTZ = {"hz": 1.0, "khz": 1e3, "mhz": 1e6, "ghz": 1e9}


def words(name: str) -> list[str]:
    """Split "Time (µs)", "time_us" or "timeUs" alike."""
    plain = unicodedata.normalize("NFKC", name).replace("\u03bc", "u").replace("\u039c", "U")
    return re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z]{3})(?=[A-Z])", " ", plain).lower())


def is_unit(name: str) -> bool:
    return " ".join(words(name)) in _SPELLINGS


def split_unit(name: str) -> tuple[str, str | None]:
    """Return a column's name without its unit, and the unit if it names one."""
    parts = words(name)
    if parts and parts[-1] in _SPELLINGS:
        bare = re.sub(r"([\W_]+in)?[\W_]+[^\W_]+[\W_]*$", "", name)
        return bare or name, _SPELLINGS[parts[-1]]
    if parts and _SPELLINGS.get(parts[0]) == CYCLES:
        return name, CYCLES
    return name, None


def parse_unit(text: str) -> str:
    if not is_unit(text):
        raise checks.unknown("unit", text, [*NANOSECONDS, CYCLES])
    return _SPELLINGS[words(text)[0]]


def parse_clock(clock: str | float) -> float:
    """Return the hertz in "168MHz", "3.1 GHz" or a plain number."""
    text = clock if isinstance(clock, str) else str(checks.positive("clock", clock))
    match = re.fullmatch(r"(\d+\.?\d*(?:e\+?\d\d?)?)\s*([kmg]?hz)?", text.strip().lower())
    hertz = float(match[1]) * _HERTZ[match[2] or "hz"] if match else 0
    if not 1e3 <= hertz <= 1e12:
        raise InvalidInput(f"clock must be a frequency such as 168MHz or 3.1GHz, not {text!r}")
    return hertz
