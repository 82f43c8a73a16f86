"""The library as plain C: exported alone, then built and installed without Python."""

import filecmp
import subprocess
import sys
from pathlib import Path

import pytest

from ctperf.crypto import backends
from support import ROOT

pytestmark = pytest.mark.deep


def call(*command, **options):
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True, **options).stdout


@pytest.fixture(scope="module")
def exported(tmp_path_factory):
    folder = tmp_path_factory.mktemp("exported") / "ctperf-c"
    call("make", "c-sources", f"C_SOURCES={folder}", cwd=ROOT)
    return folder


def test_generated_code_is_the_same_every_time(exported):
    """`make build` has generated the same headers, each folder in a process of its own."""
    built = ROOT / "build" / "generated"
    names = [path.relative_to(built) for path in built.glob("*/w32/*.h")]
    names += [path.relative_to(built) for path in built.glob("*/adx/*.h")]
    assert len(names) > len(backends.names())
    assert filecmp.cmpfiles(built, exported / "generated", names, shallow=False)[0] == names


def test_it_holds_the_library_alone(exported):
    top = {"CMakeLists.txt", "LICENSE-APACHE", "LICENSE-MIT", "cmake", "csrc", "generated"}
    assert {path.name for path in exported.iterdir()} == top
    assert {path.name for path in (exported / "csrc").iterdir()} == {"include", "lib"}
    kinds = {path.suffix for path in exported.glob("*/**/*") if path.is_file()}
    assert kinds == {".c", ".h", ".in", ".cmake", ".txt"}


def test_it_builds_and_installs_without_python(exported, tmp_path):
    options = ["-DCTPERF_BACKENDS=best", "-DCTPERF_CURVES=p256", "-DCMAKE_C_FLAGS=-Werror"]
    cmake = Path(sys.executable).with_name("cmake")
    call(cmake, exported, *options, "-DCMAKE_DISABLE_FIND_PACKAGE_Python=ON", cwd=tmp_path)
    call(cmake, "--build", tmp_path, "--target", "ctperf", "--parallel", "2")
    call(cmake, "--install", tmp_path, "--prefix", tmp_path / "prefix")
    assert "ctp_ecdsa_p256" in call("nm", *tmp_path.glob("prefix/lib*/libctperf.a"))
    assert (tmp_path / "prefix/include/ctperf/built_ecdsa.h").exists()
