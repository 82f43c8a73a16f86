"""Compiling C into a cache that parallel and interrupted runs can share.

An entry is named after a hash of all that decides its bytes, is made in a private folder and then
renamed into place. So there are no locks, and an entry that exists is complete.
"""

import hashlib
import os
import re
import shutil
import subprocess
import tempfile
import time
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Literal

from ..errors import InvalidInput
from .compilers import Compiler, find_compiler

StrPath = str | os.PathLike[str]
Kind = Literal["shared", "object", "assembly", "executable"]

_CACHE_FORMAT = "1"
_ABANDONED_AFTER_SECONDS = 24 * 3600
_COMPLAINT = re.compile(r"[Ee]rror:|undefined reference|cannot find|multiple definition")
_PREPROCESSED = (".c", ".S", ".cc", ".cpp", ".cxx")
_KINDS: dict[str, tuple[str, tuple[str, ...]]] = {
    "shared": (".so", ("-shared", "-fPIC")),
    "object": (".o", ("-c",)),
    "assembly": (".s", ("-S",)),
    "executable": (".elf", ()),
}


class BuildError(InvalidInput):
    """The compiler or linker refused. The message has its first complaint, `log` all of them."""

    def __init__(self, message: str, log: str = "") -> None:
        super().__init__(message)
        self.log = log


def build(
    sources: StrPath | Iterable[StrPath],
    *,
    compiler: Compiler | str | None = None,
    kind: Kind = "shared",
    flags: Sequence[str] = ("-O2",),
    include: Iterable[StrPath] = (),
    link: Sequence[str] = (),
) -> Path:
    """Compile `sources` into one file and return its path in the cache. Do not change that file.

    `link` goes after the sources, as in `link=["-lgmp"]`. <ctperf/declassify.h> is always found.
    A change to a source, an included header, a flag or the compiler gives a new entry.

    Raises:
        BuildError: the code does not compile or link.
        InvalidInput: a source is missing.
        MissingTool: there is no such compiler.
    """
    cc = compiler if isinstance(compiler, Compiler) else find_compiler(compiler)
    listed = [sources] if isinstance(sources, str | os.PathLike) else list(sources)
    paths = [Path(source).absolute() for source in listed]
    if not paths:
        raise InvalidInput("there are no sources to build")
    suffix, kind_flags = _KINDS[kind]
    folders = [*(Path(folder).absolute() for folder in include), include_folder()]
    # zig alone adds run-time checks unasked; they would show up as branches on secrets.
    plain = ["-fno-sanitize=undefined"] if cc.family == "zig" else []
    options = [*plain, *flags, *(f"-I{folder}" for folder in folders)]
    command = [*cc.command, *kind_flags, *options, *map(str, paths), *link]

    expanded = (
        run_tool([*cc.command, *options, "-w", "-E", "-dD", str(path)], cc.name)
        for path in paths
        if path.suffix in _PREPROCESSED
    )
    inputs = [cc.version.encode(), *map(_read, paths), *expanded]
    return build_with(command, paths[0].stem + suffix, cc.name, inputs)


def build_with(command: Sequence[str], name: str, tool: str, inputs: Iterable[bytes] = ()) -> Path:
    """Return the cached file `name` that `command` writes when given -o.

    `inputs` is whatever decides the result besides the command and the objects that it names.
    """
    objects = map(_read, _linked_files(command))
    entry = cache_folder() / _digest([*map(os.fsencode, command), *objects, *inputs])
    if not (entry / name).exists():
        with _new_entry(entry) as draft:
            run_tool([*command, "-o", str(draft / name)], tool)
    return entry / name


def write_sources(files: Mapping[str, str]) -> Path:
    """Put generated text in the cache, by file name, and return the folder that holds it."""
    entry = cache_folder() / _digest(part.encode() for item in files.items() for part in item)
    if not all((entry / name).exists() for name in files):
        with _new_entry(entry) as draft:
            for name, text in files.items():
                (draft / name).parent.mkdir(parents=True, exist_ok=True)
                (draft / name).write_text(text, encoding="utf-8")
    return entry


def cache_folder() -> Path:
    """Return the cache: $CTPERF_CACHE, or ctperf in the user's cache. It is safe to delete."""
    root = os.environ.get("CTPERF_CACHE")
    user = os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache"
    folder = Path(root or Path(user, "ctperf"), f"builds-{_CACHE_FORMAT}").absolute()
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    except OSError as error:
        raise _unwritable(folder, error) from error
    return folder


def include_folder() -> Path:
    """Return the folder to give a compiler's -I, so that it finds <ctperf/declassify.h>."""
    package = Path(__file__).parents[1]
    installed = package / "include"
    return installed if installed.exists() else package.parent / "csrc" / "include"


def run_tool(command: Sequence[str], name: str) -> bytes:
    """Run a compiler or linker and return its output, or raise BuildError with its complaint."""
    try:
        run = subprocess.run(
            command,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            env={**os.environ, "LC_ALL": "C"},
        )
    except (OSError, ValueError) as error:
        raise BuildError(f"cannot run {name}: {error}") from error
    if run.returncode:
        log = (run.stderr or run.stdout).decode(errors="replace").strip()
        lines = log.splitlines() or [f"exit status {run.returncode}"]
        telling = (line for line in lines if _COMPLAINT.search(line))
        raise BuildError(f"{name} failed: {next(telling, lines[0]).strip()}", log)
    return run.stdout


@contextmanager
def _new_entry(entry: Path) -> Iterator[Path]:
    """Yield an empty folder whose files then appear in `entry`, each whole or not at all."""
    _sweep(entry.parent)
    try:
        draft = Path(tempfile.mkdtemp(prefix="draft-", dir=entry.parent))
    except OSError as error:
        raise _unwritable(entry.parent, error) from error
    try:
        yield draft
        for file in [path for path in draft.rglob("*") if path.is_file()]:
            final = entry / file.relative_to(draft)
            final.parent.mkdir(parents=True, exist_ok=True)
            with file.open("rb") as stream:
                os.fsync(stream.fileno())
            # A parallel run may have won, and be using its file.
            if not final.exists():
                file.replace(final)
    except OSError as error:
        raise _unwritable(entry.parent, error) from error
    finally:
        shutil.rmtree(draft, ignore_errors=True)


def _sweep(folder: Path) -> None:
    """Remove what killed runs left behind."""
    for draft in folder.glob("draft-*"):
        with suppress(OSError):
            if time.time() - draft.stat().st_mtime > _ABANDONED_AFTER_SECONDS:
                shutil.rmtree(draft)


def _linked_files(words: Sequence[str]) -> list[Path]:
    """Return the user's objects and libraries among the flags, whose bytes matter too."""
    folders = [word[2:] for word in words if word.startswith("-L")]
    names = [f"lib{word[2:]}{end}" for word in words if word[:2] == "-l" for end in (".a", ".so")]
    files = [word for word in words if word.endswith((".a", ".o", ".so", ".c"))]
    candidates = [*map(Path, files), *(Path(folder, name) for folder in folders for name in names)]
    return [path for path in candidates if path.is_file()]


def _read(path: Path) -> bytes:
    try:
        return path.read_bytes()
    except OSError as error:
        raise InvalidInput(f"cannot read {path}: {error.strerror}") from error


def _digest(parts: Iterable[bytes]) -> str:
    digests = b"".join(hashlib.sha256(part).digest() for part in parts)
    return hashlib.sha256(digests).hexdigest()[:32]


def _unwritable(folder: Path, error: OSError) -> InvalidInput:
    return InvalidInput(
        f"cannot write the build cache {folder}: {error.strerror}; CTPERF_CACHE moves it"
    )
