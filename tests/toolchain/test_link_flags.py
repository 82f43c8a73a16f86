"""An image follows each link flag that could change what runs, or else refuses it."""

import shutil
import subprocess

import pytest

from ctperf import toolchain
from ctperf.toolchain import BuildError, link_flags


def words(text, arch=None):
    return list(link_flags.for_image(text.split(), toolchain.find_compiler(None, arch, elf=True)))


@pytest.fixture
def libraries(tmp_path, monkeypatch):
    """libg.so, libg.so.1.0, libg.a and g.obj, which define g and cos, in the current folder."""
    monkeypatch.chdir(tmp_path)
    (source := tmp_path / "g.c").write_text("void g(void) {} double cos(double x) { return x; }")
    shutil.copy(toolchain.build(source, kind="object"), "g.obj")
    for name in ("libg.so", "libg.so.1.0"):
        shutil.copy(toolchain.build(source), name)
    subprocess.run(["ar", "rcs", "libg.a", "g.obj"], check=True)
    return tmp_path


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("-Wl,--wrap=g", "--wrap=g"),
        ("-Wl,--wrap,g", "--wrap=g"),
        ("-Xlinker --wrap -Xlinker g", "--wrap=g"),
        ("-Wl,--defsym,f=g", "--defsym=f=g"),
        ("-u g", "--undefined=g"),
        ("-Wl,-ug", "--undefined=g"),
        ("-ug", "--undefined=g"),
        ("-Wl,-u -Wl,g", "--undefined=g"),
    ],
)
def test_what_chooses_symbols_is_passed_on(text, expected):
    assert words(text) == [f"-Wl,{expected}"]


@pytest.mark.parametrize(
    "text",
    [
        "-pthread -undef -lm -I inc -Wl,-O1,--as-needed,-z,relro,-znow,-rpath,lib,--gc-sections",
        "-Wl,--push-state,--as-needed -latomic -Wl,--pop-state -Wl,-R/opt/lib",
        "-undefined dynamic_lookup -Wl,-undefined,dynamic_lookup,-search_paths_first",
        "-mllvm -unroll-threshold=0",
    ],
)
def test_what_is_harmless_is_left_out(text):
    assert not words(text)


@pytest.mark.parametrize("text", ["-Wl,-init,i", "-T own.ld", "-Town.ld", "-Wl,@more", "-Wl,--new"])
def test_the_rest_is_refused(text):
    with pytest.raises(BuildError, match="cannot be linked with"):
        words(text)


def test_a_shared_library_hides_the_archive_beside_it(libraries):
    archive = [str(libraries / "libg.a")]
    assert words("-L. -lg libg.so libg.so.1.0 -l:libg.so.1.0") == []
    assert words("-L. -Wl,-Bstatic -lg -Wl,-Bdynamic -lg") == archive
    assert words("-L. -Wl,--push-state,-Bstatic -lg -Wl,--pop-state -lg") == archive
    assert words("-L . -l:libg.a") == archive
    assert words("-L. -lg", "riscv32") == archive


@pytest.mark.parametrize("shared", ["-L. -lg", "libg.so.1.0", "-l:libm.so.6"])
def test_an_archive_does_not_stand_in_for_a_shared_library(libraries, shared):
    with pytest.raises(BuildError, match=r"and libg\.a both define"):
        words(f"{shared} libg.a")
    assert words(f"libg.a {shared}") == ["libg.a"]


def test_inputs_are_known_by_their_content_and_found_in_a_file_of_flags(libraries):
    (libraries / "more").write_text("-include g.c g.obj -Wl,--wrap=g")
    assert words("@more") == ["g.obj", "-Wl,--wrap=g"]
