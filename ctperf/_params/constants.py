"""Reads the constants of the pairing and Edwards curves, which Sage wrote to vectors/."""

import json
from functools import cache
from pathlib import Path
from types import SimpleNamespace
from typing import Any

from ..errors import InvalidInput

FORMAT = 1

# A wheel has the folder inside the package, a checkout beside it.
_PACKAGE = Path(__file__).parents[1]
FOLDER = _PACKAGE / "vectors" if (_PACKAGE / "vectors").is_dir() else _PACKAGE.parent / "vectors"


def names(*families: str) -> tuple[str, ...]:
    """Return the identifiers of the curves of these families, or of all."""
    found = sorted(path.stem.removeprefix("curve_") for path in FOLDER.glob("curve_*.json"))
    return tuple(name for name in found if not families or load(name).family in families)


@cache
def load(name: str) -> SimpleNamespace:
    """Return a curve's constants as attributes, with numbers as int and lists as tuples."""
    path = FOLDER / f"curve_{name}.json"
    document = json.loads(path.read_text())
    if document["format"] != FORMAT:
        raise InvalidInput(f"{path} has format {document['format']}, not {FORMAT}")
    return SimpleNamespace(**{key: _decode(value) for key, value in document.items()})


def _decode(value: Any) -> Any:
    if isinstance(value, dict):
        return SimpleNamespace(**{key: _decode(item) for key, item in value.items()})
    if isinstance(value, list):
        return tuple(map(_decode, value))
    if isinstance(value, str) and value.startswith(("0x", "-0x")):
        return int(value, 16)
    return value
