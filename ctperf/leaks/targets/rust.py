"""A function of a Rust file or a Cargo package, called through an entry that is added to it."""

import re
from collections.abc import Sequence
from importlib import resources
from pathlib import Path

from ... import toolchain
from ...errors import InvalidInput
from ...toolchain import rust
from ...toolchain.configurations import Configuration, configurations
from . import entries, guesses
from .arguments import Call, Joined, SecretInteger
from .kind import Built, Choices, Kind, Order, Signature
from .native import NativeTarget
from .objects import link

_COMPILER = "rustc"
_PATH = re.compile(r"[\w:<>,\[\]; &]+")
_ADVICE = {
    r"FromBuffer|FromInteger|type annotations needed": "--args can give references, slices, "
    "arrays, pointers and integers of up to 64 bits; build anything else in a harness",
    r"InOrder": "Rust reorders fields, so only an array or a slice takes parts; write a harness",
    r"is private": "make it pub(crate), or audit its caller",
    r"cannot find|failed to resolve": "name it by its path from the root of the crate",
}

# The result is never dropped, since that could branch on what the function returns.
_ENTRY = """
#[{exported}]
pub unsafe extern "C" fn {name}({parameters}) -> i64 {{
    let result = black_box(Returned(crate::{function}({arguments})));
    let word = result.word();
    mem::forget(result);
    word
}}
"""


class RustCrate(Kind):
    name = "Rust"
    options = ("opt", "arch", "flags")

    def claims(self, path: Path) -> bool:
        return path.suffix == ".rs" or (path / rust.MANIFEST).is_file()

    def configurations(self, target: NativeTarget, choices: Choices) -> Sequence[Configuration]:
        usual = rust.RELEASE if rust.Crate(target.library).is_package else "O3"
        listed = configurations([_COMPILER], choices.opt, choices.arch)
        if unknown := [each.opt for each in listed if each.opt not in rust.LEVELS]:
            raise InvalidInput(
                f"Rust has no level {unknown[0]}; choose from {', '.join(rust.LEVELS)}"
            )
        return listed if choices.opt else [Configuration(c.cc, usual, c.arch) for c in listed]

    def build(self, order: Order) -> Built:
        target = order.targets[0]
        crate, calls = rust.Crate(target.library), entries.distinct_calls(order.targets)
        config = order.config or self.configurations(target, Choices())[0]
        module = resources.files(__package__).joinpath("rust_entry.rs").read_text()
        module += "".join(_entry(name, call, crate) for name, call in calls.items())
        if order.is_emulated and any("link-arg" in flag for flag in target.flags):
            raise toolchain.BuildError("emulated Rust cannot be linked with -C link-arg")
        try:
            built = crate.build(module, config, target.flags, is_emulated=order.is_emulated)
        except toolchain.BuildError as error:
            raise toolchain.BuildError(_explained(error, crate), error.log) from None
        if not order.is_emulated:
            return Built(str(built), crate.version(), target.flags)
        names = [*calls, *(name for each in order.targets for name in each.names[1:])]
        linker = toolchain.find_compiler(None, config.arch, elf=True)
        linked = link(order, linker, [built], (), (), names)
        return Built(str(linked.path), crate.version(), target.flags, linked.unresolved)

    def entry(self, call: Call) -> Call:
        return entries.entry(call)

    def signature(self, target: NativeTarget) -> Signature:
        crate = rust.Crate(target.library)
        name = re.findall(r"\w+", target.symbol.partition("::<")[0])[-1]
        others = sorted(crate.root.parent.rglob("*.rs")) if crate.is_package else []
        for file in (crate.root, *others):
            text = file.read_text(errors="replace")
            if found := re.search(rf"\bfn\s+{name}\s*(<[^(]*>)?\s*\(([^{{]*)", text):
                own = list(entries.split_parameters(found[2]))
                shown = f"fn {name}({', '.join(own)})"
                return Signature(shown, guesses.items([_parameter(each) for each in own]))
        raise InvalidInput(f"{Path(target.library).name} has no function {name}")


def _explained(error: toolchain.BuildError, crate: rust.Crate) -> str:
    """Return the compiler's complaint, with advice if the audit's description caused it."""
    given = re.search(r"Fit::<(.+), (\d+)(?:_?usize)?>::ONE", error.log)
    if given and (size := re.search(r"the length is 0 but the index is (\d+)", error.log)):
        return f"--args gives {given[2]} bytes for `{given[1]}`, whose size is {size[1]}"
    is_module = not crate.is_package and any(
        (folder / rust.MANIFEST).is_file() for folder in crate.root.parents
    )
    if is_module and re.search(r"unresolved import|cannot find|failed to resolve", str(error)):
        return (
            f"{error}; {crate.root.name} was compiled alone, so name its package and the "
            "function's path, as in src/lib.rs:module::function"
        )
    if rust.MODULE not in error.log:
        return str(error)
    if feature := re.search(r"gated behind the `(.+)` feature", error.log):
        return f'{error}; enable its feature with --flags "--features {feature[1]}"'
    advice = (text for pattern, text in _ADVICE.items() if re.search(pattern, str(error)))
    return "; ".join([str(error), *advice][:2])


def _entry(name: str, call: Call, crate: rust.Crate) -> str:
    if not _PATH.fullmatch(call.symbol):
        raise InvalidInput(f"{call.symbol!r} is not the path of a Rust function")
    parameters, values = [], []
    for number, argument in enumerate(call.arguments):
        if (size := entries.size_of(argument, "Rust")) is not None:
            kind, value = "*mut u8", f"FromBuffer::<{size}>::take(a{number})"
        else:
            kind, value = "i64", f"FromInteger::take(a{number} as u64)"
        if isinstance(argument, SecretInteger):
            kind = f"{'ui'[argument.is_signed]}{8 * argument.buffer.size}"
            value = f"secret::<_, {argument.buffer.size}>(a{number} as u64)"
        elif isinstance(argument, Joined):
            value = f"InOrder::checked({value})"
        parameters.append(f"a{number}: {kind}")
        values.append(f"black_box({value})")  # or the function would be specialised for them
    return _ENTRY.format(
        exported="unsafe(no_mangle)" if crate.has_unsafe_attributes else "no_mangle",
        name=name,
        parameters=", ".join(parameters),
        function=call.symbol.removeprefix("crate::").removeprefix(f"{crate.name}::"),
        arguments=", ".join(values),
    )


def _parameter(text: str) -> guesses.Parameter:
    name, _, kind = (part.strip() for part in text.partition(":"))
    if kind == "bool" or re.fullmatch(r"[ui](\d+|size)", kind):
        return guesses.Parameter(name, "integer", kind.replace("size", "64").replace("bool", "u1"))
    array = re.search(r"\[[ui](\d+); *(\d+)\]", kind)
    size = int(array[1]) // 8 * int(array[2]) if array else 0
    return guesses.Parameter(name, "output" if "mut " in kind else "input", size)
