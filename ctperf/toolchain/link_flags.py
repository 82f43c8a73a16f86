"""A compiler's link flags, and what they mean for an image.

An image is linked by another command than the user's, so a flag that it left out could make it run
other code. Each is therefore passed on, known to be harmless, or refused.
"""

import os
import re
import shlex
from collections.abc import Container, Iterable, Iterator, Sequence
from pathlib import Path

from . import host
from .binaries import ARCHIVES, ELF, MACH_O, Binary, is_elf
from .builds import BuildError
from .compilers import Compiler, ask

_STARTS = ("-l", "-L", "-T", "-Wl,")
_JOINED = {"-l": "-l", "-L": "-L", "-T": "-T", "-Xlinker": "-Wl,", "-u": "-Wl,-u,"}
_PASSES_NEXT = ("-mllvm", "-Xclang", "-Xassembler", "-Xpreprocessor")
_JOINED_SYMBOL = re.compile(r"^-u(?!ndef|nexported_|nwindlib|mbrella)(?=.)")
_SHARED = re.compile(r".*\.(so(\.\d+)*|dylib|tbd)")

# Options of the linker itself. A value that follows one as a word is first joined to it with "=".
_TAKES_VALUE = re.compile(
    r"-[uzhR]|--?(undefined|wrap|defsym|rpath(-link)?|soname|version-script|exclude-libs|Map"
    r"|hash-style|framework|install_name)"
)
_PASSED_ON = re.compile(
    r"-[()]|--undefined=.+"
    r"|--?((no-)?whole-archive|(start|end)-group|allow-multiple-definition|(wrap|defsym)=.+)"
)
_HARMLESS = re.compile(
    r"-[sSEvxX]|-O\d|-h=.*|-[zLR].+|-Bsymbolic.*|--?(rpath.*|build-id.*|sort-(common|section).*"
    r"|(soname|version-script|Map|exclude-libs|hash-style|dependency-file|unresolved-symbols"
    r"|compress-debug-sections|framework|install_name|undefined)=.*|strip-(all|debug)|print-.*"
    r"|(no-)?(as-needed|gc-sections|fatal-warnings|relax|export-dynamic|demangle|warn-.*|pie"
    r"|allow-shlib-undefined|undefined-version|copy-dt-needed-entries|eh-frame-hdr|check-sections)"
    r"|no-undefined|(en|dis)able-new-dtags|cref|dead_strip|search_paths_first|headerpad.*)"
)
_IS_STATIC = {"-Bstatic": True, "-static": True, "-Bdynamic": False}


def joined(flags: Iterable[str]) -> Iterator[str]:
    """Write "-l gmp" as "-lgmp", and so on, so that each flag can be told by its start."""
    words = (word for flag in flags for word in _expanded(flag))
    for word in words:
        if word in _PASSES_NEXT:
            yield from (word, next(words, ""))
        elif word in _JOINED:
            yield _JOINED[word] + next(words, "")
        else:
            yield _JOINED_SYMBOL.sub("-Wl,-u,", word)


def _expanded(flag: str) -> list[str]:
    if not (flag.startswith("@") and Path(flag[1:]).is_file()):
        return [flag]
    words = shlex.split(Path(flag[1:]).read_text())
    if any(word.startswith("@") for word in words):
        raise BuildError(f"{flag[1:]} names another file of flags; give each by itself")
    return words


def is_for_linker(flag: str) -> bool:
    """`flag` is one of those that `joined` yields."""
    if flag.startswith("-"):
        return flag.startswith(_STARTS)
    is_named = flag.endswith((".a", ".o")) or bool(_SHARED.fullmatch(flag))
    return is_named or _start(flag).startswith((ELF, *MACH_O, *ARCHIVES))


def for_machine(flags: Iterable[str]) -> list[str]:
    """Return those that choose the CPU and its ABI."""
    return [flag for flag in flags if flag.startswith("-m") and flag != "-mllvm"]


def for_image(flags: Sequence[str], compiler: Compiler) -> Iterator[str]:
    """Yield the objects, the archives and the -Wl options for an image, in their order.

    Shared libraries are left out, and so is one that is in none of the user's folders, such as -lm.

    Raises:
        BuildError: the image might run other code than a build with these flags.
    """
    words = list(_words(flags))
    folders = [word[2:] for word in words if word.startswith("-L")]
    folders += filter(None, os.environ.get("LIBRARY_PATH", "").split(os.pathsep))
    states, shared = [False], list[str]()  # whether -l takes only archives, and what was left out
    for word in words:
        if word.startswith("-l"):
            word = _library(word, folders, compiler, is_static=states[-1])
        if word in _IS_STATIC:
            states[-1] = _IS_STATIC[word]
        elif word in ("--push-state", "--pop-state"):
            states = [*states, states[-1]] if word == "--push-state" else states[:-1] or [False]
        elif _PASSED_ON.fullmatch(word):
            yield f"-Wl,{word}"
        elif word.startswith(("-", "@")):
            if not _HARMLESS.fullmatch(word):
                name = word.partition("=")[0]
                raise BuildError(f"emulated code cannot be linked with {name}; leave that flag out")
        elif _SHARED.fullmatch(word):
            shared.append(word)
        else:
            _refuse_hidden(word, shared, compiler)
            yield word


def _words(flags: Iterable[str]) -> Iterator[str]:
    """Yield what the linker would be given. The compiler keeps its other options to itself."""
    meant = filter(is_for_linker, joined(flags))
    words = (w for flag in meant for w in (flag.split(",")[1:] if flag[:4] == "-Wl," else [flag]))
    for word in words:
        if word in ("-l", "-L"):
            yield word + next(words, "")
        elif _TAKES_VALUE.fullmatch(word):
            yield f"{'--undefined' if word == '-u' else word}={next(words, '')}"
        else:
            yield _JOINED_SYMBOL.sub("--undefined=", word)


def _library(flag: str, folders: list[str], compiler: Compiler, *, is_static: bool) -> str:
    """Return the file that -l names, or else the bare name of the system's shared library."""
    endings = (".a",) if is_static else (".so", ".dylib", ".a")
    names = [flag[3:]] if flag.startswith("-l:") else [f"lib{flag[2:]}{end}" for end in endings]
    for path in (Path(folder, name).absolute() for folder in folders for name in names):
        if path.is_file() and (not _SHARED.fullmatch(path.name) or _suits(path, compiler)):
            return str(path)
    return names[0] if _SHARED.fullmatch(names[0]) else f"lib{flag[2:]}.so"


def _suits(library: Path, compiler: Compiler) -> bool:
    """A linker passes over a shared library that is for another CPU."""
    return compiler.arch == (Binary(library).arch if is_elf(library) else host.arch())


def _refuse_hidden(file: str, shared: list[str], compiler: Compiler) -> None:
    """Refuse an archive that would stand in for a shared library which comes before it."""
    if not (shared and _start(file).startswith(ARCHIVES)):
        return
    content = Path(file).read_bytes()
    if content[8:10] != b"/ ":  # Its first member is an index: a count, offsets, and the names.
        return
    count, size = int.from_bytes(content[68:72], "big"), int(content[56:66])
    defined = content[72 + 4 * count : 68 + size].decode(errors="replace").split("\0")
    for name in shared:
        for symbol in filter(_exports(name, compiler).__contains__, defined):
            raise BuildError(
                f"{Path(name).name} and {Path(file).name} both define {symbol}, and emulated "
                "code cannot use the shared library; leave one out"
            )


def _exports(library: str, compiler: Compiler) -> Container[str]:
    """A bare name is that of one of the system's. Only ELF can be read."""
    if not _start(library):
        library = ask(compiler.command, f"-print-file-name={library}").stdout.strip()
    return Binary(library).exports if _start(library).startswith(ELF) else ()


def _start(file: str) -> bytes:
    if not os.path.isfile(file):  # noqa: PTH113  (Path raises an error for a very long word.)
        return b""
    with Path(file).open("rb") as opened:
        return opened.read(len(ARCHIVES[0]))
