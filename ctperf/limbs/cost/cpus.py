"""The table of CPUs that can be modelled, and the description of this machine's."""

from dataclasses import dataclass

from ... import toolchain
from ..._checks import instance, unknown
from ...toolchain import host
from .inorder import InOrder
from .mca import Mca

CostModel = InOrder | Mca


@dataclass(frozen=True)
class Cpu:
    name: str
    title: str
    arch: str
    models: tuple[CostModel, ...]
    """The first is the one that ranks."""
    flags: tuple[str, ...] = ()
    features: tuple[str, ...] = ()
    caveat: str = ""
    zig_cpu: str = ""

    def options(self, compiler: toolchain.Compiler) -> tuple[str, ...]:
        return (
            (f"-mcpu={self.zig_cpu}",) if self.zig_cpu and compiler.family == "zig" else self.flags
        )

    @property
    def word(self) -> int:
        return toolchain.architecture(self.arch).bits

    @property
    def is_native(self) -> bool:
        return self.name == "native"


def _x86(name: str, title: str, model: str, *features: str, caveat: str = "") -> Cpu:
    return Cpu(name, title, "x86_64", (Mca("x86_64", model),), (), features, caveat)


CPUS = {
    cpu.name: cpu
    for cpu in (
        _x86("skylake", "Skylake", "skylake", "adx", "avx2", "bmi2"),
        _x86("zen3", "Zen 3", "znver3", "adx", "avx2", "bmi2"),
        _x86(
            "westmere",
            "Westmere",
            "westmere",
            caveat="llvm-mca has no model of Westmere, and uses that of Sandy Bridge.",
        ),
        Cpu(
            "sifive-u74",
            "SiFive U74",
            "riscv64",
            (InOrder(), Mca("riscv64", "sifive-u74", "+zba,+zbb")),
            ("-march=rv64gc_zba_zbb", "-mtune=sifive-7-series"),
            zig_cpu="sifive_u74+zba+zbb",
        ),
        Cpu(
            "cortex-a9",
            "Cortex-A9",
            "armv7",
            (Mca("armv7a-linux-gnueabihf", "cortex-a9", "+neon"),),
            ("-mcpu=cortex-a9", "-marm"),
            zig_cpu="cortex_a9",
        ),
        Cpu(
            "cortex-a53",
            "Cortex-A53",
            "aarch64",
            (Mca("aarch64", "cortex-a53"),),
            ("-mcpu=cortex-a53",),
            zig_cpu="cortex_a53",
        ),
    )
}
_ALIASES = {"znver3": "zen3", "u74": "sifive-u74", "a9": "cortex-a9", "a53": "cortex-a53"}


def native() -> Cpu:
    arch = host.arch()
    features = tuple(host.features()) if host.SYSTEM.uses_elf else ()  # as the assembly needs
    model = Mca(toolchain.architecture(arch).clang_triple, "native")
    return Cpu("native", host.cpu(), arch, (model,), (), features)


def find(name: str | Cpu, argument: str = "cpu") -> Cpu:
    if isinstance(name, Cpu):
        return name
    wanted = _plain(instance(argument, name, str))
    if wanted in ("native", "host"):
        return native()
    for known, cpu in (CPUS | {alias: CPUS[full] for alias, full in _ALIASES.items()}).items():
        if _plain(known) == wanted:
            return cpu
    raise unknown("cpu", name, ["native", *CPUS])


def _plain(name: str) -> str:
    return "".join(filter(str.isalnum, name.lower()))
