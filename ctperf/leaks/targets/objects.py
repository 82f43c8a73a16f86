"""Object files and archives, which are linked so that they can run."""

import re
from collections.abc import Sequence
from itertools import filterfalse
from pathlib import Path

from ... import toolchain
from ...errors import InvalidInput
from ...toolchain import images, link_flags, linking
from ...toolchain.binaries import ARCHIVES, ELF, MACH_O, Binary
from ...toolchain.builds import StrPath
from ...toolchain.loading import NOWHERE
from ...toolchain.names import plain
from .kind import Built, Kind, Order
from .native import NativeTarget

_REPEATED = re.compile(r"multiple definition of [`'](\S+)'|duplicate symbol: (\S+)")
_BITCODE = b"BC\xc0\xde"
_RELOCATABLE = b"\1\0"  # as the type of a little-endian ELF file
_MACH_O_OBJECT = re.compile(MACH_O[0] + rb".{8}\x01\0\0\0", re.DOTALL)
_IN_GLIBC = ("gettid", "statx", "__cxa_thread_atexit_impl")  # Any panic in Rust may test for these.


class Objects(Kind):
    name = "an object or an archive"
    options = ("flags",)

    def claims(self, path: Path) -> bool:
        if not path.is_file():
            return False
        with path.open("rb") as file:
            start = file.read(18)
        is_object = start.startswith(ELF) and start.endswith(_RELOCATABLE)
        return (
            is_object
            or bool(_MACH_O_OBJECT.match(start))
            or start.startswith((*ARCHIVES, _BITCODE))
        )

    def has_image(self, target: NativeTarget) -> bool:
        return not _is_mach_o(Path(target.library))

    def build(self, order: Order) -> Built:
        """All of an archive goes in, since a static function has no name to ask for."""
        target = order.targets[0]
        path = Path(target.library)
        if _is_mach_o(path):
            return _from_mach_o(order, path)
        arch = _architecture(path)
        whole = ["-Wl,--whole-archive", str(path), "-Wl,--no-whole-archive"]
        compiler = toolchain.find_compiler(None, arch, elf=True)
        order = order._replace(is_emulated=order.is_emulated or compiler.is_cross)
        try:
            linked = link(order, compiler, whole, (), target.flags, None)
        except toolchain.BuildError as error:
            if not (repeated := {plain(a or b) for a, b in _REPEATED.findall(error.log)}):
                raise
            for name in repeated.intersection(n for each in order.targets for n in each.names):
                raise InvalidInput(
                    f"{path.name} defines {name} twice; audit one of its objects"
                ) from None
            # Of any other, the first counts, as it would for a program that used the archive.
            inputs = [*whole, "-Wl,--allow-multiple-definition"]
            linked = link(order, compiler, inputs, (), target.flags, None)
        return Built(str(linked.path), flags=target.flags, unresolved=linked.unresolved)


def link(
    order: Order,
    compiler: toolchain.Compiler,
    objects: Sequence[StrPath],
    flags: Sequence[str],
    libraries: Sequence[str],
    entries: Sequence[str] | None,
) -> linking.Linked:
    """Link for this machine, or else an image. That keeps what `entries` need, or with none all."""
    name = Path(order.targets[0].library).stem
    if not order.is_emulated:
        return linking.for_this_machine(compiler, [*flags, *map(str, objects), *libraries], name)
    if any(target.has_generator for target in order.targets):
        machine = [*images.image_flags(compiler), "-O1", *link_flags.for_machine(flags)]
        generator = toolchain.build(
            images.GENERATOR, compiler=compiler, kind="object", flags=machine
        )
        objects, entries = [*objects, generator], entries and [*entries, images.GENERATOR_SYMBOL]
    # A Cortex-M can call only odd addresses.
    nowhere = NOWHERE + compiler.arch.startswith(("arm", "cortex"))

    def image(
        kept: Sequence[str] | None, options: Sequence[str] = (), present: tuple[str, ...] = ()
    ) -> linking.Linked:
        def with_options(traps: list[str]) -> Path:
            return images.link_image(objects, kept, compiler, flags, libraries, [*traps, *options])

        return linking.with_traps(with_options, nowhere, present)

    linked = image(entries)
    if compiler.arch != toolchain.host.arch():
        return linked
    # An image takes an undefined weak symbol for 0, and names it only if it keeps its relocations.
    reachable = image(entries or _roots(order, linked.path), ["--emit-relocs", "--strip-debug"])
    weak = tuple(Binary(reachable.path).weak_imports)
    for name in filterfalse(_IN_GLIBC.__contains__, weak):
        raise toolchain.BuildError(f"a shared library may define the weak symbol {name}")
    return image(entries, present=weak) if weak else linked


def _roots(order: Order, image: Path) -> list[str] | None:
    """Return the symbols that the audits start from, or None if the linker cannot name one."""
    find = Binary(image).find
    symbols = [find(name) for target in order.targets for name in target.names]
    roots = [each.name for each in symbols if each and each.is_global]
    return roots if len(roots) == len(symbols) else None


def _is_mach_o(path: Path) -> bool:
    content = path.read_bytes()
    return ELF not in content and bool(_MACH_O_OBJECT.search(content))


def _from_mach_o(order: Order, path: Path) -> Built:
    if order.is_emulated or toolchain.host.SYSTEM.uses_elf:
        raise toolchain.BuildError(
            f"{path.name} is Mach-O, which ctperf can only time, on macOS; audit its source"
        )
    flags, whole = order.targets[0].flags, ["-Wl,-all_load", str(path)]
    linked = link(order, toolchain.find_compiler(), whole, (), flags, None)
    return Built(str(linked.path), flags=flags)


def _architecture(path: Path) -> str:
    """Return that of the object, or of the first in an archive."""
    content = path.read_bytes()
    if content.startswith(ARCHIVES[1]):  # Its members lie elsewhere.
        return toolchain.host.arch()
    if (start := content.find(ELF)) < 0:
        raise InvalidInput(
            f"{path.name} has no machine code for ELF; if it was built with -flto, audit what it "
            "is linked into"
        )
    first = Binary(path, content[start:])
    if first.arch not in toolchain.ARCHITECTURES:
        raise InvalidInput(f"{path.name} is for {first.arch}, which ctperf cannot run")
    return first.core or first.arch
