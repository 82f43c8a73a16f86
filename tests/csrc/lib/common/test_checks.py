"""The checking build accepts operands at their bounds, and catches violations planted in it."""

import shutil
import signal
import subprocess
import sys
from functools import cache
from pathlib import Path

import pytest

from ctperf import toolchain
from ctperf.codegen import shipped
from ctperf.codegen.checks import checked_header
from support import ROOT
from support.cpu import needs_backend
from support.headers import include_folders

LIMB, VALUE = "each limb is within its bounds", "the value is within its bound"
FIELD, VECTOR, SCALAR = (f"curve25519_{part}.h" for part in ("field", "vector", "scalar"))

PROGRAM = """
#include "words.h"
#include <ctperf/built.h>
#include <string.h>
#include "checked/generated.h"
%s
int main(int count, char **arguments) {
    (void)arguments;
    const unsigned excess = count - 1;
    %s
    return 0;
}
"""


@cache
def module_of(backend, header):
    return dict(shipped([f"curve25519/{backend}"]))[f"curve25519/{backend}/{header}"]


def assert_caught(run, where, claim):
    assert run.stderr == f"ctperf: assertion failed in {where}: {claim}\n"
    assert run.returncode == -signal.SIGABRT


def check(module, statements, where, claim, *, includes="", flags=()):
    """The statements must pass when `excess` is 0, and fail this assertion when it is 1."""
    folder = toolchain.write_sources(
        {
            "generated.h": module.source(),
            "checked/generated.h": checked_header("generated.h", module),
            "main.c": PROGRAM % (includes, statements),
        }
    )
    program = toolchain.build(
        [folder / "main.c", ROOT / "csrc/lib/common/checks.c"],
        kind="executable",
        include=include_folders(),
        flags=["-O1", "-DCTP_CHECKED", *flags],
    )
    subprocess.run([program], check=True)
    assert_caught(subprocess.run([program, "1"], capture_output=True, text=True), where, claim)


@pytest.mark.parametrize("backend", ["5x51", "10x25"])
def test_a_missing_reduction(backend):
    statements = """
        fe a = FE_ONE;
        uint8_t bytes[32];
        fe_sub_lazy(&a, &a, &a);
        if (!excess) fe_reduce(&a, &a);
        fe_store(bytes, &a);"""
    check(module_of(backend, FIELD), statements, "fe_store(a)", LIMB)


@pytest.mark.parametrize("backend", ["5x51", pytest.param("adx", marks=needs_backend("adx"))])
def test_the_last_limb_of_a_record(backend):
    module = module_of(backend, FIELD)
    tight = module.field.tight.limbs
    statements = f"""
        ladder r = {{0}};
        r.sum_z.v[{len(tight) - 1}] = {tight[-1].high:#x} + excess;
        ladder_step(&r, &r, &FE_ONE, 0);"""
    name = module.plans["ladder_step"].formula.parameters[0].name
    check(module, statements, f"ladder_step({name})", LIMB)


@needs_backend("avx2")
def test_the_last_lane():
    module = module_of("avx2", VECTOR)
    statements = f"""
        fe4 a = {{0}};
        a.v[9][3] = {module.field.loose.limbs[9].high:#x} + excess;
        fe4_mul(&a, &a, &a);"""
    check(module, statements, "fe4_mul(a)", LIMB, flags=["-mavx2"])


@pytest.mark.parametrize("backend", ["10x25", pytest.param("adx", marks=needs_backend("adx"))])
def test_a_value_whose_limbs_are_all_within_their_bounds(backend):
    statements = """
        sc a;
        memcpy(&a, SC_MODULUS, sizeof a);
        a.v[0] -= 1 - excess;
        sc_add(&a, &SC_ZERO, &a);"""
    check(module_of(backend, SCALAR), statements, "sc_add(b)", VALUE)


def test_a_condition_that_is_not_a_bit():
    statements = "fe a; fe_select(&a, &FE_ZERO, &FE_ONE, 1 + excess);"
    check(module_of("5x51", FIELD), statements, "checked_fe_select", "bit <= 1")


def test_an_invariant_of_the_hand_written_code():
    statements = "word row, table[2] = {0}; lookup(&row, table, sizeof row, 2, 1 + excess);"
    includes = '#include "common/lookup.h"'
    check(module_of("5x51", FIELD), statements, "lookup", "index < count", includes=includes)


@pytest.mark.deep
def test_the_vectors_catch_a_reduction_dropped_from_the_library(tmp_path):
    """The whole route: CMake's option, the generated wrappers, and the vector runner."""
    project = tmp_path / "project"
    for part in ("cmake", "csrc/include", "csrc/lib", "ctperf", "tests/csrc/runner"):
        shutil.copytree(ROOT / part, project / part, ignore=shutil.ignore_patterns("__pycache__"))
    shutil.copy(ROOT / "CMakeLists.txt", project)
    source = project / "csrc/lib/ec/curve25519/x25519.h"
    source.write_text(source.read_text().replace("fe_sub(", "fe_sub_lazy("))
    # RFC 7748, section 6.1: Alice's keys.
    case = (
        "x25519_public_key 77076d0a7318a57d3c16c17251b26645df4c2f87ebc0992ab177fba51db92c2a "
        "8520f0098930a754748b7ddcb43ef75a0dbf3a0d26381af4eba4a98eaa9b4e6a\n"
    )
    cmake, build = Path(sys.executable).with_name("cmake"), tmp_path / "build"
    options = ["-DCTPERF_BACKENDS=5x51", "-DCTPERF_CURVES=none", "-DCTPERF_CHECKED=ON"]
    options += ["-DCMAKE_BUILD_TYPE=Debug", "-DCTPERF_SMALL=ON"]
    subprocess.run([cmake, "-S", project, "-B", build, *options], check=True)
    subprocess.run([cmake, "--build", build, "--target", "ctperf_check", "-j2"], check=True)
    runner = [build / "tests/csrc/runner/ctperf_check", "5x51"]
    run = subprocess.run(runner, input=case, capture_output=True, text=True)
    assert_caught(run, "fe_to_words(a)", LIMB)
