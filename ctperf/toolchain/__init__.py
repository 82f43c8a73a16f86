"""The host, its compilers, a cache of builds, and tools to read or emulate machine code."""

from . import host
from .architectures import ARCHITECTURES, Architecture, architecture
from .builds import BuildError, build, cache_folder, write_sources
from .compilers import Compiler, compilers, find_compiler
from .installation import include_folder

__all__ = [
    "ARCHITECTURES",
    "Architecture",
    "BuildError",
    "Compiler",
    "architecture",
    "build",
    "cache_folder",
    "compilers",
    "find_compiler",
    "host",
    "include_folder",
    "write_sources",
]
