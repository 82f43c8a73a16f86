"""Units of time, as headings and cells name them."""

import re
import unicodedata
from functools import lru_cache

CYCLES = "cycles"

_PREFIXES = {"ps": "pico", "ns": "nano", "us": "micro", "ms": "milli", "s": ""}
_SPELLINGS = {
    stem + ending: unit
    for unit, prefix in _PREFIXES.items()
    for stem in (unit, f"{prefix}s")
    for ending in ("", "ec", "ecs", "econd", "econds")
} | dict.fromkeys(("cycle", "cycles", "cyc", "tick", "ticks", "clocks", "tsc"), CYCLES)


def words(name: str) -> list[str]:
    """Split "Time (µs)", "time_us" or "timeUs" alike."""
    plain = unicodedata.normalize("NFKC", name).replace("\u03bc", "u").replace("\u039c", "U")
    return re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z]{3})(?=[A-Z])", " ", plain).lower())


@lru_cache(maxsize=256)
def named(text: str) -> str | None:
    """The unit that `text` spells, if any."""
    return _SPELLINGS.get(" ".join(words(text)))


def split(heading: str) -> tuple[str, str | None]:
    """Return a heading without its unit, and the unit if it seems to name one."""
    parts = words(heading) or [""]
    if unit := named(parts[-1]):
        return re.sub(r"(?i)([\W_]+in)?[\W_]+[^\W_]+[\W_]*$", "", heading) or heading, unit
    leads = named(parts[0]) == CYCLES or {"per", "op", "time", "elapsed"} & {*parts[1:2]}
    return heading, named(parts[0]) if leads else None
