"""Building C into an image for the emulator: static, at a fixed address, with no OS."""

import re
from collections.abc import Iterable, Sequence
from functools import cache
from pathlib import Path

from ..errors import MissingTool
from . import host, link_flags
from .architectures import architecture
from .builds import BuildError, StrPath, build, build_with, draft_folder, write_sources
from .compilers import INSTALL_CROSS, Compiler, ask, zig_command

RUNTIME = Path(__file__).with_name("runtime.c")
GENERATOR, GENERATOR_SYMBOL = Path(__file__).with_name("generator.c"), "ctperf_generator"
SMALL_LIBRARY = "emulated code has no more of a C library than memory, strings and malloc"

_COMPILE = ("-fno-pic", "-fno-stack-protector", "-ffunction-sections", "-fdata-sections")
_RUNTIME_FLAGS = ("-O1", "-ffreestanding", "-fno-builtin", "-w")


def build_image(
    sources: Iterable[StrPath],
    entries: Sequence[str],
    *,
    compiler: Compiler,
    flags: Sequence[str] = ("-O2",),
    include: Iterable[StrPath] = (),
    link: Sequence[str] = (),
    debug: bool = True,
) -> Path:
    """Return an image of the functions `entries` and all that they need.

    The flags in `link` count as `link_flags.for_image` says. The C library is
    runtime.c: memory, strings and a heap. Arithmetic helpers are the compiler's own where they
    are installed, and else zig's.

    Raises:
        BuildError: the code does not compile, or needs more of a C library.
        MissingTool: there is no linker for this architecture.
    """
    folders = list(include)
    options = [*image_flags(compiler), *flags]
    objects = [
        build(source, compiler=compiler, kind="object", flags=options, include=folders)
        for source in sources
    ]
    return link_image(objects, entries, compiler, flags, link, [] if debug else ["--strip-debug"])


def link_image(
    objects: Sequence[StrPath],
    entries: Sequence[str] | None,
    compiler: Compiler,
    flags: Sequence[str] = (),
    link: Sequence[str] = (),
    options: Sequence[str] = (),
) -> Path:
    """As `build_image`, from objects and with the linker's `options`. No `entries` keeps all."""
    machine = link_flags.for_machine(flags)
    is_for_host = compiler.arch == host.arch()
    runtime_flags = [*_COMPILE, *_RUNTIME_FLAGS, *machine]
    runtime_flags += ["-fPIC"] * (is_for_host and compiler.family == "zig")  # It insists.
    runtime = build(RUNTIME, compiler=compiler, kind="object", flags=runtime_flags)
    # The runtime stands for the C library, so it comes after an archive with a memcmp of its own.
    given = list(link_flags.for_image(link, compiler))
    c_library = [word for word in given if Path(word).name == "libc.a"]
    own = (word for word in given if word not in c_library)
    inputs = [*map(str, objects), *own, str(runtime), *c_library]
    keep = [*options, "--no-demangle", "-e", entries[0] if entries else "abort"]
    keep += ["--gc-sections", *(w for name in entries for w in ("-u", name))] if entries else []

    def link_with(*command: str, after: Sequence[str] = ()) -> Path:
        name = f"{Path(inputs[0]).stem}.elf"
        direct = "ld.lld" in command
        words = (word.removeprefix("-Wl,") if direct else word for word in inputs)
        return build_with([*command, *words, *after], name, "the linker")

    try:
        if _has_own_helpers(compiler):
            static = ("-static", "-no-pie", "-nostdlib", *(f"-Wl,{word}" for word in keep))
            return link_with(*compiler.command, *machine, *static, after=["-lgcc"])
        if compiler.family != "zig" and any(re.match("-Wl,--?wrap=", word) for word in given):
            # Unlike GNU ld, LLD also redirects the calls within the function's own file.
            raise BuildError(
                f"emulated code can be linked with --wrap by GCC, but not by {compiler}"
            )
        zig = _zig(compiler)
        lld = (*zig, "ld.lld", "-static", "--error-limit=0", *keep)
        if is_for_host:  # LLD would go back to an archive that this machine's linker has passed.
            lld += ("--warn-backrefs", "--fatal-warnings")
        try:
            return link_with(*lld)
        except BuildError as error:
            if "undefined symbol: __" not in error.log:
                raise
        return link_with(*lld, after=[_zig_helpers(zig, compiler.arch)])
    except BuildError as error:
        if "undefined" not in str(error):
            raise
        raise BuildError(f"{error}; {SMALL_LIBRARY}", error.log) from None


@cache
def _zig_helpers(zig: tuple[str, ...], arch: str) -> str:
    """Return zig's archive of arithmetic helpers. It compiles them on first use, in seconds."""
    source = write_sources({"empty.c": "void _start(void) {}\n"}) / "empty.c"
    with draft_folder() as draft:
        words = (
            *architecture(arch).zig_bare_flags,
            "-g",
            "-v",
            str(source),
            f"-o{draft / 'empty'}",
        )
        log = ask([*zig, "cc"], *words).stderr
    if found := re.search(r".* (/.*libcompiler_rt\.a)", log):
        return found[1]
    raise BuildError("zig could not build its arithmetic helpers", log)


def image_flags(compiler: Compiler) -> list[str]:
    """Return the flags with which to compile what will be linked into an image."""
    return [*_COMPILE, *_borrowed_headers(compiler)]


def _zig(compiler: Compiler) -> tuple[str, ...]:
    if zig := zig_command():
        return zig
    raise MissingTool(f"no linker for {compiler.arch}; install one with: {INSTALL_CROSS}")


@cache
def _has_own_helpers(compiler: Compiler) -> bool:
    """Whether the compiler has libgcc for its target. A host GCC with -m32 usually does not,
    and nor does RV64's for RV32.
    """
    if compiler.family != "gcc" or {"-m32", "-mabi=ilp32"}.intersection(compiler.command):
        return False
    return Path(ask(compiler.command, "-print-libgcc-file-name").stdout.strip()).is_file()


@cache
def _borrowed_headers(compiler: Compiler) -> tuple[str, ...]:
    """Flags that lend zig's copy of musl's headers to a compiler with none for its target."""
    if compiler.family == "zig":
        return ()
    if ask(compiler.command, "-E", "-xc", "-", text="#include <string.h>").returncode == 0:
        return ()
    zig = zig_command()
    if not zig:
        return ("-ffreestanding",)
    root = Path(zig[0]).resolve().parent / "lib" / "libc" / "include"
    own = ask(compiler.command, "-print-file-name=include").stdout.strip()
    folders = (own, root / architecture(compiler.arch).musl_headers, root / "generic-musl")
    return ("-nostdinc", *(f"-isystem{folder}" for folder in folders))
