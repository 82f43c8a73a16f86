"""An image follows each link flag that could change what runs, or else refuses it."""

import pytest

from ctperf.toolchain import BuildError, link_flags


def words(text, is_for_host=True):
    return list(link_flags.for_image(text.split(), is_for_host=is_for_host))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("-Wl,--wrap=g", "--wrap=g"),
        ("-Wl,--wrap,g", "--wrap=g"),
        ("-Xlinker --wrap -Xlinker g", "--wrap=g"),
        ("-Wl,--defsym,f=g", "--defsym=f=g"),
        ("-u g", "--undefined=g"),
        ("-ug", "--undefined=g"),
        ("-Wl,-u -Wl,g", "--undefined=g"),
    ],
)
def test_what_chooses_symbols_is_passed_on(text, expected):
    assert words(text) == [f"-Wl,{expected}"]


def test_what_is_harmless_is_left_out():
    assert not words("-pthread -undef -lm -Wl,-O1,--as-needed,-z,relro,-rpath,lib,--gc-sections")


@pytest.mark.parametrize("text", ["-Wl,-init,i", "-T own.ld", "-Town.ld", "-Wl,@more", "-Wl,--new"])
def test_the_rest_is_refused(text):
    with pytest.raises(BuildError, match="cannot be linked with"):
        words(text)


def test_a_shared_library_hides_the_archive_beside_it(tmp_path):
    (archive := tmp_path / "libg.a").touch()
    (tmp_path / "libg.so").touch()
    assert words(f"-L{tmp_path} -lg") == []
    assert words(f"-L{tmp_path} -Wl,-Bstatic -lg -Wl,-Bdynamic -lg") == [str(archive)]
    assert words(f"-L {tmp_path} -l:libg.a") == [str(archive)]
    assert words(f"-L{tmp_path} -lg", is_for_host=False) == [str(archive)]
