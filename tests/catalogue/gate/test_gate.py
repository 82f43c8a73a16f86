"""The gate fails on each kind of leak, planted in a copy of the library."""

import re
import shutil
from pathlib import Path

import pytest

from ctperf import InvalidInput, catalogue
from ctperf.catalogue import gate
from ctperf.leaks.result import exit_status
from ctperf.toolchain.configurations import Configuration
from support import ROOT

PLANTED = Path(__file__).with_name("planted.c")
WRAPPED = re.findall(r"^PLANT\((\w+)\)", PLANTED.read_text(), re.MULTILINE)
OPERATIONS = [
    operation
    for operation in catalogue.OPERATIONS
    if f"ctp_{operation.name}" in (*WRAPPED, "ctp_f25519_sqr")
]


def test_configurations():
    assert [(config.cc, config.opt) for config in gate.configurations()] == [
        ("gcc", "release"),
        ("clang", "release"),
    ]
    mixed = gate.matrix_configurations(["clang"], ["release", "O3"], ["native"])
    assert [config.opt for config in mixed] == ["release", "O3"]
    full = gate.configurations(full=True)
    assert {config.arch for config in full} == {
        "x86_64",
        "riscv64",
        "riscv32",
        "aarch64",
        "armv7",
        "i386",
    }


def test_a_missing_compiler_fails():
    assert exit_status(gate.run(ROOT, gate.configurations(["no-such-cc"]))) == 2


@pytest.mark.parametrize("varied", [{"opt": ["O0"]}, {"arch": ["riscv64"]}])
def test_the_installed_library_does_not_stand_in_for_another_build(varied, tmp_path):
    """It needs no checkout."""
    (result,) = gate.run(tmp_path, gate.configurations(["installed"], **varied))
    assert "built already" in result.error


def test_nothing_to_audit_is_an_error(tmp_path):
    with pytest.raises(InvalidInput, match="not a checkout"):
        gate.run(tmp_path, gate.configurations())
    public = [operation for operation in catalogue.OPERATIONS if not operation.handles_secrets]
    with pytest.raises(InvalidInput, match="handles a secret"):
        gate.run(ROOT, gate.configurations(), public)


@pytest.mark.deep
def test_each_planted_leak_fails_the_gate(tmp_path):
    checkout = tmp_path / "a copy"
    for folder in ("cmake", "csrc", "ctperf"):
        shutil.copytree(ROOT / folder, checkout / folder)
    shutil.copy(ROOT / "CMakeLists.txt", checkout)
    (planted := checkout / "csrc/lib/planted").mkdir()
    shutil.copy(PLANTED, planted)
    (planted / "CMakeLists.txt").write_text(
        "target_sources(ctperf PRIVATE planted.c)\n"
        f"target_link_options(ctperf INTERFACE {' '.join(f'LINKER:--wrap={f}' for f in WRAPPED)})\n"
    )

    results = gate.run(checkout, [Configuration("gcc", "Og", "x86_64")], OPERATIONS)

    assert exit_status(results) == 1
    caught = {
        (result.method, result.target, finding.kind, finding.function.removeprefix("plant_ctp_"))
        for result in results
        if not result.control
        for finding in result.findings
    }
    everywhere = [
        ("proof", "scalar25519_reduce", "address"),
        ("proof", "scalar25519_inv", "division"),
        ("proof", "scalar25519_muladd", "division"),
        ("trace", "ristretto255_mul_base", "address"),
    ]
    assert caught == {
        ("proof", "x25519_public_key [10x25.5]", "branch", "x25519_public_key"),
        ("scan", "the library", "division", "scalar25519_muladd"),
        ("scan", "the library", "division", "scalar25519_inv"),
        *(
            (method, f"{name} [{backend}]", kind, name)
            for method, name, kind in everywhere
            for backend in catalogue.backends()
        ),
    }
    rest = [result for result in results if result.control or not result.findings]
    assert exit_status(rest) == 0
    assert exit_status(gate.condense(results)) == 1
    assert len(gate.condense(rest)) < len(rest)
