"""C, C++ and assembly, built with each compiler, optimisation level and architecture."""

import re
from collections.abc import Hashable, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path

from ... import toolchain
from ..._threads import Pool
from ...errors import InvalidInput, MissingTool
from ...toolchain import compile_commands, host, link_flags
from ...toolchain.binaries import Binary, is_elf
from ...toolchain.compile_commands import Command
from ...toolchain.compilers import architecture_of
from ...toolchain.configurations import Configuration, configurations
from ...toolchain.images import image_flags
from .kind import Built, Choices, Kind, Order
from .native import ASSEMBLY, CPP, NativeTarget
from .objects import link
from .plan import pointer_to
from .providers import providers

_MISSING_HEADER = r"error: .*(No such file or directory|file not found)"
_MISSING_CPP = r"cc1plus|c\+\+config\.h"
_CPP_HEADER = r"'\w+' file not found"
_NAME = re.compile(r"[\w:<>, ]+")


class Source(Kind):
    name = "C source"
    options = ("cc", "opt", "arch", "sources", "include", "flags", "compile_commands")

    def claims(self, path: Path) -> bool:
        return path.suffix in (".c", *CPP, *ASSEMBLY)

    def configurations(self, target: NativeTarget, choices: Choices) -> Sequence[Configuration]:
        """What the user leaves open is as the compile commands have it."""
        if not target.compile_commands:
            return configurations(*choices)
        own = _commands(target)[Path(target.library).resolve()]
        arch = architecture_of([own.compiler, *own.flags])
        cc = choices.cc or [own.compiler] * (not choices.arch)
        return configurations(cc, choices.opt or [own.level], choices.arch or [arch or "native"])

    def group(self, target: NativeTarget) -> Hashable:
        return frozenset(_files(target)), target.include, target.flags, target.compile_commands

    def build(self, order: Order) -> Built:
        return _Build(order).run()


def build(
    target: NativeTarget, config: Configuration, *, is_emulated: bool = False
) -> NativeTarget:
    """Return the target built as a shared library, or for the emulator as an image."""
    is_emulated = is_emulated or not config.is_host
    built = _Build(Order([target], config, is_emulated, lambda key, make: make())).run()
    return replace(
        target, library=built.library, unresolved=built.unresolved, sources=(), include=(), flags=()
    )


class _Build:
    def __init__(self, order: Order) -> None:
        self._order, self._target = order, (target := order.targets[0])
        self._config = config = order.config or configurations()[0]
        self._compiler = toolchain.find_compiler(config.cc, config.arch, elf=order.is_emulated)
        if levels := [f for f in target.flags if f.startswith("-O") and f != f"-{config.opt}"]:
            raise InvalidInput(f"give the level {levels[0]} as --opt, or opt=, not among the flags")
        given = list(link_flags.joined(self._suited(target.flags)))
        self._libraries = list(filter(link_flags.is_for_linker, given))
        self._flags = [*(f for f in given if f not in self._libraries), f"-{config.opt}"]
        self._commands = _commands(target)

    def run(self) -> Built:
        files = _files(self._target)
        with Pool(host.cores()) as pool:
            objects = list(pool.map(self._with_names, files))
        objects += self._providers(files, objects) if self._commands else []
        flags = self._flags_of(files[0])
        # Those of the compile commands may name files, from a folder in which the linker is not.
        options = [*self._flags, *link_flags.for_machine(flags)]
        entries = self._entries(objects) if self._order.is_emulated else None
        linked = link(self._order, self._compiler, objects, options, self._libraries, entries)
        shown = (*flags, *(f"-I{folder}" for folder in self._target.include), *self._libraries)
        return Built(str(linked.path), str(self._compiler), shown, linked.unresolved)

    def _flags_of(self, file: Path) -> list[str]:
        own = self._commands.get(file.resolve())
        return [*self._suited(own.flags if own else ()), *self._flags]

    def _suited(self, flags: Sequence[str]) -> Sequence[str]:
        is_for_linux = self._compiler.is_cross and not host.SYSTEM.uses_elf
        return compile_commands.without_apple_flags(flags) if is_for_linux else flags

    def _object(self, file: Path, kept: Sequence[str] = ()) -> Path:
        """Compile a file. To keep names, a second one includes it and takes their addresses."""
        compiler, own = self._compiler, self._commands.get(file.resolve())
        placing = image_flags(compiler) if self._order.is_emulated else []
        flags = [*placing, "-gdwarf-4", *self._flags_of(file)]
        # An image that stands for this machine's library must be optimised as that is.
        flags += ["-fPIC"] * (compiler.arch == host.arch())
        if compiler.family == "zig" and file.suffix in CPP:  # Only then has it C++'s headers.
            command = ("c++" if word == "cc" else word for word in compiler.command)
            compiler = replace(compiler, command=tuple(command))
        if kept:
            text = "".join(self._keeping(name, file.suffix in CPP) for name in kept)
            flags += ["-include", str(file)]
            file = toolchain.write_sources({file.name: text}) / file.name
        include, folder = self._target.include, own.folder if own else None
        make = partial(toolchain.build, file, compiler=compiler, kind="object", flags=flags)
        try:
            key = file, compiler, tuple(flags), include, folder
            return self._order.once(key, partial(make, include=include, folder=folder))
        except toolchain.BuildError as error:
            if re.search(_MISSING_CPP, str(error)):
                triple = toolchain.architecture(compiler.arch).gnu_triple.replace("_", "-")
                package = f"g++-{triple}" if compiler.is_cross else "g++"
                advice = f"try --cc zig, or: {host.SYSTEM.installing(package)}"
                raise MissingTool(
                    f"{compiler.name} has no C++ for {compiler.arch}; {advice}"
                ) from None
            if (
                compiler.is_cross
                and not host.SYSTEM.uses_elf
                and re.search(_CPP_HEADER, str(error))
            ):
                raise MissingTool(
                    f"{compiler.name} has no C++ headers for Linux; try --cc zig"
                ) from None
            if not re.search(_MISSING_HEADER, str(error)):
                raise
            advice = "give its folder with -I (include=), or the project's --compile-commands"
            raise toolchain.BuildError(f"{error}; {advice}", error.log) from None

    def _keeping(self, name: str, is_cpp: bool) -> str:
        kind = "auto" if is_cpp else f"__typeof__(&{name})"
        pointer = f"{kind} {pointer_to(name)} = &{name};"
        if self._compiler.makes_elf:
            return f"__attribute__((used)) static {pointer}\n"
        exported = f'__attribute__((visibility("default"))) {pointer}'
        return f'extern "C" {{ {exported} }}\n' if is_cpp else f"{exported}\n"

    def _with_names(self, file: Path) -> Path:
        """Unless it is kept, what is static or inline may be dropped, or lose parameters."""
        made = self._object(file)
        mine = (each for each in self._order.targets if Path(each.library).samefile(file))
        names = dict.fromkeys(name for each in mine for name in each.names if _NAME.fullmatch(name))
        if not names or file.suffix in ASSEMBLY or (self._compiler.makes_elf and not is_elf(made)):
            return made
        hidden, kept = list(names), list[str]()
        if self._compiler.makes_elf:
            find = Binary(made).find
            hidden = [name for name in names if not ((found := find(name)) and found.is_global)]
        with suppress(toolchain.BuildError):
            return self._object(file, hidden)
        for name in hidden:  # Some are not declared here.
            with suppress(toolchain.BuildError):
                made = self._object(file, [*kept, name])
                kept.append(name)
        return made

    def _entries(self, objects: Sequence[Path]) -> list[str] | None:
        """Return the symbols that an image must keep, or None if a static one needs it whole."""
        binaries = [Binary(each) for each in objects if is_elf(each)]
        entries = []
        for name in dict.fromkeys(name for each in self._order.targets for name in each.names):
            symbols = list(filter(None, (binary.find(name) for binary in binaries)))
            if not all(each.is_global for each in symbols):
                return None
            entries.append(symbols[0].name if symbols else name)
        return entries

    def _providers(self, files: Sequence[Path], objects: Sequence[Path]) -> list[Path]:
        """Return the objects of the project's other files that these need."""
        if self._compiler.makes_elf:
            return [each.path for each in self._needed(files, objects).values()]
        readable = _Build(self._order._replace(is_emulated=True))
        needed = readable._needed(files, list(map(readable._with_names, files)))
        return list(map(self._object, needed))

    def _needed(self, files: Sequence[Path], objects: Sequence[Path]) -> dict[Path, Binary]:
        others = sorted(self._commands.keys() - {file.resolve() for file in files})
        with Pool(host.cores()) as pool:
            built = zip(others, pool.map(self._if_it_compiles, others), strict=True)
            usable = {file: binary for file, binary in built if binary}
        file_of = {binary: file for file, binary in usable.items()}
        return {file_of[each]: each for each in providers(list(map(Binary, objects)), usable)}

    def _if_it_compiles(self, file: Path) -> Binary | None:
        with suppress(InvalidInput):  # It may be of another language, or not generated yet.
            made = self._object(file)
            return self._order.once(made, partial(Binary, made))
        return None


def _commands(target: NativeTarget) -> dict[Path, Command]:
    path = target.compile_commands
    return compile_commands.read(path, Path(target.library), target.flags) if path else {}


def _files(target: NativeTarget) -> list[Path]:
    """A list such as src/*.c names the main file again."""
    paths = map(Path, reversed((target.library, *target.sources)))
    unique = {path.resolve(): path for path in paths}
    return sorted(unique.values(), key=lambda path: path != Path(target.library))
