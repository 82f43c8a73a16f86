"""What CMake would generate, for tests that compile a few of the library's files themselves."""

from ctperf import toolchain
from ctperf._params.backends import BACKENDS
from ctperf.codegen.backends import c_row
from ctperf.limbs.emit import c
from support import ROOT


def include_folders():
    """As in a full build for this machine."""
    foreign = ("umaal", *(("aarch64",) if toolchain.host.arch() == "x86_64" else ("adx", "avx2")))
    names = [*(each.identifier for each in BACKENDS.values()), "tuned", "w64", "w32"]
    lines = [f"#define CTP_HAS_{name} {int(name not in foreign)}\n" for name in names]
    lines += [f"#define CTP_EACH_BACKEND(X, ...) {' '.join(map(c_row, BACKENDS.values()))}\n"]
    built = "".join([*lines, "#define CTP_SMALL 0\n"])
    generated = toolchain.write_sources({"ctperf/built.h": built, "words.h": c.prelude()})
    return [ROOT / "csrc" / "lib", ROOT / "csrc" / "include", generated]
