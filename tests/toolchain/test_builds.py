import ctypes
import os
from concurrent.futures import ThreadPoolExecutor

import pytest

from ctperf import InvalidInput, MissingTool, toolchain


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("CTPERF_CACHE", str(tmp_path / "the cache"))
    (tmp_path / "value.h").write_text("#define VALUE 1")
    (tmp_path / "a.c").write_text('#include "value.h"\nint f(void) { return VALUE + EXTRA; }')
    monkeypatch.chdir(tmp_path)
    return toolchain.cache_folder()


def value(extra=0):
    return ctypes.CDLL(str(toolchain.build("a.c", flags=[f"-DEXTRA={extra}"]))).f()


def test_equal_builds_share_an_entry(tmp_path, cache):
    assert (value(), value(), len(list(cache.iterdir()))) == (1, 1, 1)
    (tmp_path / "value.h").write_text("#define VALUE 2")
    assert (value(), value(extra=10)) == (2, 12)


def test_a_linked_object_counts(tmp_path):
    (tmp_path / "main.c").write_text("int f(void); int g(void) { return f(); }")
    for extra in (1, 2):
        part = toolchain.build("a.c", kind="object", flags=["-fPIC", f"-DEXTRA={extra}"])
        (tmp_path / "part.o").write_bytes(part.read_bytes())
        assert ctypes.CDLL(str(toolchain.build("main.c", link=["part.o"]))).g() == 1 + extra


def test_parallel_builds_share_one_entry(cache):
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(value, [5] * 4)) == [6] * 4
    assert len(list(cache.iterdir())) == 1


def test_a_killed_compiler_leaves_no_entry(tmp_path, cache):
    script = tmp_path / "dying-cc"
    script.write_text(
        '#!/bin/sh\ncase "$*" in *-E*) exec cc "$@";; esac\n'
        'for last; do :; done\necho half > "$last"\nkill -9 $$\n'
    )
    script.chmod(0o755)
    with pytest.raises(toolchain.BuildError):
        toolchain.build("a.c", compiler=str(script), flags=["-DEXTRA=0"])
    assert not list(cache.iterdir())


def test_old_drafts_are_swept(cache):
    for name in ("draft-old", "draft-busy"):
        (cache / name).mkdir()
    os.utime(cache / "draft-old", (0, 0))
    value()
    assert [path.name for path in cache.glob("draft-*")] == ["draft-busy"]


def test_errors_name_their_cause(tmp_path, monkeypatch):
    with pytest.raises(toolchain.BuildError, match=r"a\.c:2:.*EXTRA"):
        toolchain.build("a.c")
    with pytest.raises(InvalidInput, match=r"cannot read .*b\.c"):
        toolchain.build("b.c")
    with pytest.raises(MissingTool, match="apt install clang-99"):
        toolchain.find_compiler("clang-99")
    monkeypatch.setenv("CTPERF_CACHE", str(tmp_path / "a.c"))
    with pytest.raises(InvalidInput, match="cannot write the build cache"):
        value()


@pytest.mark.needs("clang-19", "riscv64-linux-gnu-gcc")
def test_a_family_finds_versioned_and_cross_programs():
    assert toolchain.find_compiler("gcc", "riscv64").command[0].endswith("riscv64-linux-gnu-gcc")
    assert toolchain.find_compiler("clang", "arm64").arch == "aarch64"
    with pytest.raises(MissingTool):
        toolchain.find_compiler("riscv64-linux-gnu-gcc")


@pytest.mark.needs("clang-19")
@pytest.mark.parametrize(
    "flags",
    [
        *(["-std=c89", *entry.clang_flags] for entry in toolchain.ARCHITECTURES.values()),
        ["--target=powerpc64-linux-gnu"],
        ["--target=x86_64-windows-msvc"],
        ["-xc++", "-std=c++20"],
        ["-masm=intel"],
        ["-DCTPERF_NO_DECLASSIFY"],
    ],
    ids=" ".join,
)
def test_the_declassifying_header_compiles_anywhere(tmp_path, flags):
    (tmp_path / "d.c").write_text(
        "#include <ctperf/declassify.h>\nint f(int x) { CTPERF_DECLASSIFY(&x, 4); return x; }\n"
    )
    strict = ["-O2", "-ffreestanding", "-Wall", "-Wextra", "-pedantic", "-Werror", *flags]
    assert toolchain.build("d.c", compiler="clang", kind="object", flags=strict).stat().st_size
