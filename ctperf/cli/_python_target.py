"""A Python function named on the command line, with `--args` as its two classes of input."""

import os
import re
import sys
from collections.abc import Callable, Sequence
from functools import reduce
from importlib import import_module
from importlib.util import module_from_spec, spec_from_file_location
from pathlib import Path
from types import ModuleType
from typing import Any

import numpy as np

from ..errors import InvalidInput
from ..leaks.targets.arguments import Argument, Buffer


def names_python(place: str) -> bool:
    """Whether the part before the colon is a module or a .py file, and not native code."""
    dotted = all(part.isidentifier() for part in place.split("."))
    is_file = re.search(r"\.(c|s|S|so|dylib)$", place) or (
        "." in place and os.access(place, os.F_OK)
    )
    return place.endswith(".py") or (dotted and not is_file)


def load(place: str, name: str) -> Callable[..., object]:
    """Import as `python -m` or `python FILE` would, with that folder on the path."""
    is_file = place.endswith(".py")
    sys.path.insert(0, str(Path(place).absolute().parent if is_file else Path.cwd()))
    try:
        module = _import_file(Path(place)) if is_file else import_module(place)
    except (Exception, SystemExit) as error:  # the user's module may raise anything
        raise InvalidInput(f"cannot import {place}: {type(error).__name__}: {error}") from error
    try:
        function: object = reduce(getattr, name.split("."), module)
    except AttributeError:
        raise InvalidInput(f"{place} has no function {name}") from None
    if not callable(function):
        raise InvalidInput(f"{place}:{name} is a {type(function).__name__}, not a function")
    return function


def classes(parsed: Sequence[Argument]) -> tuple[object, object]:
    """Return the fixed and the random class. Inputs are bytes, and outputs bytearrays."""
    secrets = [
        (position, argument.size)
        for position, argument in enumerate(parsed)
        if isinstance(argument, Buffer) and argument.kind == "secret"
    ]
    if not secrets:
        raise InvalidInput("--args has no secret argument, so there is nothing to audit")
    fixed = tuple(map(_value, parsed))

    def random(rng: np.random.Generator) -> tuple[Any, ...]:
        values = list(fixed)
        for position, size in secrets:
            values[position] = rng.bytes(size)
        return tuple(values)

    return fixed, random


def _import_file(path: Path) -> ModuleType:
    spec = spec_from_file_location(path.stem, path)
    if spec is None or spec.loader is None:
        raise ImportError("it is not a Python file")
    module = module_from_spec(spec)
    sys.modules.setdefault(path.stem, module)
    spec.loader.exec_module(module)
    return module


def _value(argument: Argument) -> object:
    if not isinstance(argument, Buffer):
        return argument
    return bytearray(argument.content) if argument.kind == "out" else argument.content
