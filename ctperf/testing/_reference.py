"""Importing the Sage models, with an error that names the extra to install."""

from importlib import import_module
from typing import Any

from ..errors import MissingTool


def reference(module: str) -> Any:
    """Import a module of ctperf.reference."""
    try:
        return import_module(f"ctperf.reference.{module}")
    except ModuleNotFoundError as error:
        if (error.name or "").partition(".")[0] != "sage":
            raise
        raise MissingTool("the models need SageMath: pip install 'ctperf[sage]'") from error
