import subprocess

import pytest
from elftools.elf.elffile import ELFFile

import corpus
from ctperf import InvalidInput, toolchain
from ctperf.toolchain import line_table
from ctperf.toolchain.binaries import Binary
from ctperf.toolchain.images import build_image

SOURCES = [corpus.FOLDER / "divisions.c", corpus.FOLDER / "addresses.c"]


@pytest.mark.needs("clang-19", "llvm-symbolizer-19")
@pytest.mark.parametrize("cc", ["gcc", "clang"])
@pytest.mark.parametrize("dwarf", ["-gdwarf-4", "-gdwarf-5"])
def test_lines_and_inlining_agree_with_llvm(cc, dwarf):
    binary = Binary(toolchain.build(SOURCES, compiler=cc, flags=["-O2", dwarf]))
    addresses = [instruction.address for instruction in binary.code()]
    answers = subprocess.run(
        ["llvm-symbolizer-19", "-e", binary.path, *map(hex, addresses)],
        capture_output=True,
        text=True,
        check=True,
    ).stdout.split("\n\n")
    compared = 0
    for address, answer in zip(addresses, answers, strict=False):
        lines = answer.splitlines()
        places = [place.rsplit(":", 2)[:2] for place in lines[1::2]]
        if binary.function_at(address) and all(line != "0" for _, line in places):
            ours = binary.places(address)
            assert [[place.file, str(place.line)] for place in ours] == places
            assert [place.function for place in ours[:-1]] == lines[:-2:2]
            compared += 1
    assert compared > 300


def test_debug_information_in_a_file_beside_the_library(tmp_path):
    library = toolchain.build(SOURCES, flags=["-O2", "-g"])
    subprocess.run(["objcopy", "--only-keep-debug", library, tmp_path / "a.debug"], check=True)
    split = ["objcopy", "--strip-debug", "--add-gnu-debuglink=a.debug", library, "a.so"]
    subprocess.run(split, check=True, cwd=tmp_path)
    binary = Binary(tmp_path / "a.so")
    start = next(symbol.address for symbol in binary.functions if symbol.name == "s_box")
    assert binary.places(start)[-1].file == str(SOURCES[1])


def test_a_file_that_is_not_elf():
    with pytest.raises(InvalidInput, match="not an ELF"):
        Binary(SOURCES[0])


@pytest.mark.needs("clang-19", "riscv64-linux-gnu-gcc")
@pytest.mark.parametrize("version", [4, 5])
@pytest.mark.parametrize(
    ("cc", "arch"), [("gcc", "native"), ("gcc", "riscv64"), ("clang-19", "cortex-m4")]
)
def test_line_tables_are_those_of_pyelftools(cc, arch, version):
    names = [case.name for case in corpus.WRITTEN if case.file.name == "branches.c"]
    compiler, flags = toolchain.find_compiler(cc, arch), ["-O2", f"-gdwarf-{version}"]
    image = build_image([corpus.FOLDER / "branches.c"], names, compiler=compiler, flags=flags)
    with image.open("rb") as file:
        dwarf = ELFFile(file).get_dwarf_info()
        program = dwarf.line_program_for_CU(next(dwarf.iter_CUs()))
        states = filter(None, (entry.state for entry in program.get_entries()))
        expected = [
            (s.address, *((None, 0) if s.end_sequence else (s.file, s.line))) for s in states
        ]
        assert len(expected) > 100
        assert list(line_table.rows(program)) == expected
