"""A compiler's link flags, and what they mean for an image.

An image is linked by another command than the user's, so a flag that it left out could make it run
other code. Each is therefore passed on, known to be harmless, or refused.
"""

import os
import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from .builds import BuildError

_STARTS = ("-l", "-L", "-T", "-Wl,")
_FILES = (".a", ".o", ".so")
_JOINED = {"-l": "-l", "-L": "-L", "-Xlinker": "-Wl,", "-u": "-Wl,-u,", "-T": "-T"}

# Options of the linker itself. A value that follows one as a word is first joined to it with "=".
_TAKES_VALUE = re.compile(
    r"-[uzh]|--?(undefined|wrap|defsym|rpath(-link)?|soname|version-script|exclude-libs|Map"
    r"|hash-style|framework|install_name)"
)
_PASSED_ON = re.compile(
    r"--?((no-)?whole-archive|(start|end)-group|allow-multiple-definition|(wrap|defsym)=.+)"
)
_HARMLESS = re.compile(
    r"-[sSEv]|-O\d|-[zh]=.*|-L.+|-Bsymbolic.*|--?(rpath.*|soname=.*|version-script=.*|Map=.*"
    r"|exclude-libs=.*|hash-style=.*|build-id.*|sort-(common|section).*|strip-(all|debug)|warn-.*"
    r"|(no-)?(as-needed|gc-sections|fatal-warnings|relax|export-dynamic|demangle)|no-undefined"
    r"|(en|dis)able-new-dtags|print-.*|cref|dead_strip|(framework|install_name|undefined)=.*)"
)
_BINDINGS = {"-Bstatic": True, "-static": True, "-Bdynamic": False}


def joined(flags: Iterable[str]) -> list[str]:
    """Write "-l gmp" as "-lgmp", and so on, so that each flag can be told by its start."""
    words = iter(flags)
    whole = (_JOINED[word] + next(words, "") if word in _JOINED else word for word in words)
    return [re.sub(r"^-u(?!ndef$|nwindlib=)", "-Wl,-u,", word) for word in whole]


def is_for_linker(flag: str) -> bool:
    """`flag` is one of those that `joined` returns."""
    return flag.startswith(_STARTS) or (not flag.startswith("-") and flag.endswith(_FILES))


def for_image(flags: Sequence[str], *, is_for_host: bool) -> Iterator[str]:
    """Yield the objects, the archives and the -Wl options for an image, in their order.

    A library that is in none of the user's folders, such as -lm, is left out. So is a shared one,
    which this machine's linker would prefer to an archive beside it.

    Raises:
        BuildError: an option may change what runs, and an image cannot follow it.
    """
    words = list(_words(joined(flags)))
    folders = [word[2:] for word in words if word.startswith("-L")]
    folders += filter(None, os.environ.get("LIBRARY_PATH", "").split(os.pathsep))
    is_static = not is_for_host
    for word in words:
        name, _, value = word.partition("=")
        if word.startswith("-l"):
            endings = (".a",) if is_static else (".so", ".dylib", ".a")
            names = [word[3:]] if word.startswith("-l:") else [f"lib{word[2:]}{e}" for e in endings]
            paths = (Path(folder, each).absolute() for folder in folders for each in names)
            found = next(filter(Path.is_file, paths), None)
            yield from [str(found)] if found and found.suffix not in (".so", ".dylib") else []
        elif word in _BINDINGS:
            is_static = _BINDINGS[word] or not is_for_host
        elif name in ("-u", "--undefined"):
            yield f"-Wl,--undefined={value}"
        elif _PASSED_ON.fullmatch(word):
            yield f"-Wl,{word}"
        elif not word.startswith(("-", "@")):
            yield word
        elif not _HARMLESS.fullmatch(word):
            raise BuildError(f"emulated code cannot be linked with {name}; leave that flag out")


def _words(flags: Iterable[str]) -> Iterator[str]:
    """Yield what the linker would be given. The compiler keeps its other options to itself."""
    meant = (flag for flag in flags if is_for_linker(flag) or not flag.startswith("-"))
    words = (w for flag in meant for w in (flag.split(",")[1:] if flag[:4] == "-Wl," else [flag]))
    for word in words:
        if word in ("-l", "-L"):
            yield word + next(words, "")
        else:
            yield f"{word}={next(words, '')}" if _TAKES_VALUE.fullmatch(word) else word
