"""The library as plain C: exported, built without Python, and tidy with secrets."""

import filecmp
import subprocess
import sys
from pathlib import Path

import pytest

from ctperf import toolchain
from ctperf.catalogue import OPERATIONS
from ctperf.catalogue.builds import RELEASE, Build, curves_of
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
    """`make build` has generated this machine's copies too, each in a process of its own."""
    built = ROOT / "build" / "generated"
    names = [path.relative_to(built) for path in built.glob("*/w32/*.h")]
    names += [path.relative_to(built) for path in built.glob("*/adx/*.h")]
    assert len(names) > len(backends.names())
    assert filecmp.cmpfiles(built, exported / "generated", names, shallow=False)[0] == names


def test_it_builds_without_python(exported, tmp_path):
    options = ["-DCTPERF_BACKENDS=best", "-DCTPERF_CURVES=p256", "-DCMAKE_C_FLAGS=-Werror"]
    cmake = Path(sys.executable).with_name("cmake")
    call(cmake, exported, *options, "-DCMAKE_DISABLE_FIND_PACKAGE_Python=ON", cwd=tmp_path)
    call(cmake, "--build", tmp_path, "--target", "ctperf", "--parallel", "2")
    assert "ctp_ecdsa_p256" in call("nm", tmp_path / "libctperf.a")


def installed_archive():
    return str(next(ROOT.glob("build/cp311-abi3-*/libctperf.a")))


def clang_archive():
    """The gate's build, which has the flags that ship."""
    clang = toolchain.find_compiler("clang")
    return Build(ROOT, clang, RELEASE, curves=curves_of(OPERATIONS)).archives()[1]


@pytest.mark.parametrize(
    "archive", [installed_archive, pytest.param(clang_archive, marks=pytest.mark.needs("clang-19"))]
)
def test_no_secret_stays_on_the_stack(archive):
    program = toolchain.build(
        [Path(__file__).with_name("stack.c")],
        kind="executable",
        include=[ROOT / "csrc/include"],
        link=[archive(), "-pthread"],
    )
    # The raw-limb functions do not wipe, which shows that the check can see a secret.
    assert call(program).splitlines() == [f"{name} control" for name in backends.available()]
