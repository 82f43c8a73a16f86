"""What ctperf does where it reads ELF but needs the emulator to follow it, as on AArch64 Linux."""

import subprocess
import sys
from dataclasses import replace

import pytest

from ctperf import MissingTool, leaks, limbs, toolchain
from ctperf.limbs.emit.target import PORTABLE
from ctperf.limbs.export import pipeline
from ctperf.toolchain import host, lifter
from support.snippets import proved, source, untimed

DIVIDES = "unsigned f(const uint8_t *s) { return 1000 / (s[0] + 1u); }"


@pytest.fixture(autouse=True)
def untraced(monkeypatch):
    monkeypatch.setattr(host, "SYSTEM", replace(host.SYSTEM, traced_natively=()))


def test_an_object_is_proved_in_an_image():
    made = toolchain.build(source(DIVIDES).library, kind="object", flags=["-O1", "-fPIC"])
    result = untimed(leaks.native(made, "f", "secret:1"))
    assert [each.kind for each in result.findings] == ["division"]
    assert "run in the emulator" in " ".join(result.notes)


def test_the_image_is_optimised_as_the_library_is():
    """In a shared library GCC does not inline `reduce`, so the division stays."""
    code = """
    unsigned reduce(unsigned x, unsigned q) { return x % q; }
    unsigned f(const uint16_t *s) { return reduce(*s, 3329); }"""
    result = leaks.audit(source(code, "secret:2"), method="proof", cc="gcc", opt="O2")
    assert [each.kind for each in result.findings] == ["division"]


WEAK = """
__attribute__((weak)) int %s(void);
void f(const uint8_t *s) { sink = %s ? 1000 / (s[0] + 1u) : s[0]; }"""


def archive(code, folder, flags="rcs"):
    options = ["-O1", "-fPIC", "-ffunction-sections"]
    made = toolchain.build(source(code).library, kind="object", flags=options)
    subprocess.run(["ar", flags, path := folder / "libown.a", made], check=True)
    return path


@pytest.mark.parametrize("place", ["source", "archive", "thin archive", "flags"])
def test_a_weak_symbol_is_not_taken_for_absent(place, tmp_path):
    code = WEAK % ("getpgrp", "getpgrp")
    made = archive(code, tmp_path, "rcsT" if place == "thin archive" else "rcs")
    (caller := tmp_path / "g.c").write_text("void f(const void *); void g(char *s) { f(s); }")
    target = {
        "source": source(code),
        "flags": leaks.native(caller, "g", "secret:1", flags=[str(made)]),
    }.get(place, leaks.native(made, "f", "secret:1"))
    with pytest.raises(MissingTool, match="weak symbol getpgrp"):
        leaks.audit(target, method="proof")


def test_a_weak_symbol_of_glibc_is_taken_for_present():
    result = leaks.audit(source(WEAK % ("gettid", "gettid")), method="proof")
    assert [each.kind for each in result.findings] == ["division"]


def test_an_archive_comes_before_the_small_c_library(tmp_path):
    code = "void explicit_bzero(void *to, size_t n) { sink = n / (*(uint8_t *)to + 1u); }"
    (caller := tmp_path / "g.c").write_text(
        "void explicit_bzero(void *, unsigned long); void g(char *s) { explicit_bzero(s, 9); }"
    )
    target = leaks.native(caller, "g", "secret:9", flags=[str(archive(code, tmp_path))])
    assert [each.kind for each in leaks.audit(target, method="proof").findings] == ["division"]


def test_a_weak_symbol_that_cannot_be_reached_does_no_harm(tmp_path):
    code = WEAK % ("getpgrp", "getpgrp") + "void g(const uint8_t *s) { sink = s[0]; }"
    assert proved(leaks.native(archive(code, tmp_path), "g", "secret:1")).verdict == "clean"


@pytest.mark.needs("clang-19")
def test_an_archive_that_the_linker_has_passed_is_not_searched(tmp_path):
    """This machine's build gets glibc's memcmp, which leaks."""
    for name, code in {
        "first": "int memcmp(const void *a, const void *b, size_t n) { return *(char *)a; }",
        "second": "void g(char *s, size_t n) { sink = memcmp(s, s + n, n); }",
    }.items():
        archive(code, tmp_path).rename(tmp_path / f"{name}.a")
    flags = [f"{tmp_path}/first.a", f"{tmp_path}/second.a"]
    target = source("void g(char *, size_t); void f(char *s) { g(s, 8); }", flags=flags)
    with pytest.raises(MissingTool, match="backward reference"):
        proved(target, cc="clang-19")


def test_a_wrapped_function_is_the_one_that_is_proved():
    other = source("void g(char *s) { sink = *s; }").library
    code = "void g(char *); void __wrap_g(char *s) { sink = 99 / (*s | 1u); }"
    target = source(code + "void f(char *s) { g(s); }", sources=[other], flags=["-Wl,--wrap=g"])
    assert [each.kind for each in proved(target, cc="gcc").findings] == ["division"]


@pytest.mark.needs("clang-19")
def test_lld_does_not_wrap_for_another_linker():
    with pytest.raises(MissingTool, match="--wrap by GCC"):
        proved(source(DIVIDES, flags=["-Wl,--wrap=g"]), cc="clang-19")


def test_the_keys_of_a_hash_table_are_public():
    code = """long getrandom(void *, size_t, unsigned);
    void f(uint8_t *s) { sink = *s; uint8_t r; getrandom(&r, 1, %d); sink = 99 / (r | 1u); }"""
    assert [proved(source(code % flags)).verdict for flags in (0, 4)] == ["leak", "clean"]


@pytest.mark.deep
def test_with_no_emulator_nothing_is_emitted(monkeypatch, tmp_path):
    study = limbs.explore(2**31 - 1, strategies=[limbs.Montgomery], measure=0, progress=False)
    monkeypatch.setitem(sys.modules, "unicorn", None)
    with pytest.raises(MissingTool, match="no emulator"):
        study.best().emit(tmp_path)
    assert not list(tmp_path.iterdir())


@pytest.mark.needs("rustc")
def test_rust_is_proved_in_an_image(tmp_path):
    (file := tmp_path / "f.rs").write_text(
        "pub fn f(s: &[u8; 1], n: u32) -> u32 { assert!(n > 0); n / (s[0] as u32 + 1) }"
    )
    result = leaks.audit(leaks.native(file, "f", "secret:1,int:999"), method="proof")
    assert [each.kind for each in result.findings] == ["division"]


def test_with_no_emulator_the_proof_says_how_to_install_one(monkeypatch):
    monkeypatch.setitem(sys.modules, "unicorn", None)
    with pytest.raises(MissingTool, match=r"^no emulator; install one with"):
        leaks.audit(source(DIVIDES), method="proof")


def test_x86_code_with_no_decoder_is_refused(monkeypatch):
    monkeypatch.setitem(sys.modules, "iced_x86", None)
    monkeypatch.delitem(sys.modules, f"{lifter.__name__}.x86", raising=False)
    with pytest.raises(MissingTool, match="pip install iced-x86"):
        lifter.lift("x86_64", b"\x90", 0)


@pytest.mark.deep
@pytest.mark.parametrize(
    ("lang", "evidence"),
    [
        pytest.param("rust", "under emulation, and clean", marks=pytest.mark.needs("rustc")),
        pytest.param("go", "Not audited: Go's", marks=[pytest.mark.needs("go"), pytest.mark.long]),
    ],
)
def test_an_export_says_how_it_was_audited(tmp_path, lang, evidence):
    options = {"prefix": "fe", "target": PORTABLE, "multiples": (), "unproved": False, "search": 0}
    options |= {"audit_arch": host.arch(), "report": lambda *_: None, "lang": lang}
    written = pipeline.write(limbs.Montgomery(2**31 - 1, 64), tmp_path, **options)
    assert evidence in " ".join(written.evidence)
