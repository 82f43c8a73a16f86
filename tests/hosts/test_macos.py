"""What ctperf does on macOS, with this machine playing a Mac of the same architecture.

Its own libraries still load and run, but ctperf is kept from reading them, as if they were Mach-O.
"""

import json
import shutil
from dataclasses import replace

import pytest

from ctperf import MissingTool, leaks, limbs, testing, toolchain
from ctperf.leaks import scheduler
from ctperf.leaks.methods.timing import live
from ctperf.toolchain import binaries, host
from ctperf.toolchain.configurations import configurations
from support.command import ctperf
from support.hand_written import SUBJECTS
from support.snippets import built, source

pytestmark = pytest.mark.needs("clang-19")

LOOKUP = """
static const volatile uint8_t table[256];
static void f(const uint8_t *s) { sink = table[s[0]]; }
"""
STEADY = "void f(const uint8_t *s) { sink = s[0]; }"


@pytest.fixture(scope="module")
def programs(tmp_path_factory):
    folder = tmp_path_factory.mktemp("bin")
    # Apple gives its Clang all three names. It protects the stack by default, and an image does
    # not, so __SSP__ tells the two builds apart.
    for name in ("cc", "gcc", "clang"):
        protect = "-Qunused-arguments -fstack-protector"
        (folder / name).write_text(f'#!/bin/sh\nexec {shutil.which("clang-19")} {protect} "$@"\n')
        (folder / name).chmod(0o755)
    (folder / "ld").symlink_to(shutil.which("ld"))
    return folder


@pytest.fixture(autouse=True)
def mac(monkeypatch, programs):
    parse = binaries._parse

    def parse_unless_loadable(path, content=None):
        elf = parse(path, content)
        return parse(path, binaries.MACH_O[0]) if elf["e_type"] == "ET_DYN" else elf

    monkeypatch.setattr(binaries, "_parse", parse_unless_loadable)
    monkeypatch.setattr(host, "SYSTEM", host.SYSTEMS["Darwin"])
    monkeypatch.setenv("PATH", str(programs))
    monkeypatch.delenv("CC", raising=False)


@pytest.fixture(autouse=True)
def no_clock(monkeypatch):
    """Timing makes a few real calls, and then says clean."""

    def run(sampler, settings, target, progress):
        sampler.sample(4)
        return leaks.Result(target=target, method="timing", verdict="clean", summary="")

    monkeypatch.setattr(live, "run", run)


def verdicts(result):
    return {part.method: part.verdict for part in result.parts or [result]}


def test_the_cpu_is_read_from_sysctl():
    listing = (
        "machdep.cpu.brand_string: Intel(R) Core(TM) i7-9750H CPU @ 2.60GHz\n"
        "machdep.cpu.features: FPU AES\nmachdep.cpu.leaf7_features: AVX2 BMI2 ADX\n"
    )
    name, flags = host._from_sysctl(listing)
    assert name == "Intel(R) Core(TM) i7-9750H CPU @ 2.60GHz"
    assert flags == ["fpu", "aes", "avx2", "bmi2", "adx"]
    assert host._from_sysctl("machdep.cpu.brand_string: Apple M2\n") == ("Apple M2", [])


def test_apples_gcc_is_not_taken_for_gcc():
    assert [each.name for each in toolchain.compilers()] == ["clang"]
    assert configurations()[0].cc == "clang"
    with pytest.raises(MissingTool, match=r"brew install gcc$"):
        toolchain.find_compiler("gcc")


def test_source_is_timed_here_and_proved_as_built_for_linux():
    result = leaks.audit(source(LOOKUP))
    assert verdicts(result) == {"timing": "clean", "proof": "leak"}
    timing, proof = result.parts
    assert [(each.kind, each.line) for each in proof.findings] == [("address", 3)]
    assert f"a build for {host.arch()} Linux" in " ".join(proof.notes)
    assert "Linux" not in " ".join(timing.notes)


def test_timing_passes_what_the_linux_build_declares():
    code = """
    struct job { uint8_t gap[24]; uint32_t tag; uint8_t key[4]; };
    static uint16_t mode;
    static void f(const struct job *job, int (*rng)(void *, size_t, uint8_t *)) {
        uint8_t drawn[9] = {[8] = 1};
        if (mode != 513 || job->tag != 5 || rng(NULL, 8, drawn) != 7 || drawn[8] != 1) abort();
        sink = job->key[0];
    }"""
    target = source(code, "struct(key=secret:4,tag=int:5),rng=7", globals={"mode": 513})
    assert verdicts(leaks.audit(target)) == {"timing": "clean", "proof": "clean"}


def test_a_library_is_timed_and_the_result_says_why_it_is_not_proved():
    target = built(STEADY, cc="clang")
    assert scheduler.usable_methods(target.library) == ["timing"]
    result = leaks.audit(target)
    assert verdicts(result) == {"timing": "clean"}
    assert "only on x86-64 Linux can this be proved" in " ".join(result.notes)


@pytest.mark.parametrize(
    ("args", "method", "cause"),
    [
        ("secret:1", "proof", "only on x86-64 Linux"),
        ("secret:1", "trace", "only on x86-64 Linux"),
        ("secret:1", "taint", "Valgrind on Linux"),
        ("struct(key=secret:1)", "timing", "named fields need"),
        ("secret:1,rng", "timing", "name the parameters"),
    ],
)
def test_what_a_library_cannot_have_is_refused_in_one_line(args, method, cause):
    library = built(STEADY, cc="clang").library
    done = ctperf("audit", f"{library}:f", "--args", args, "--method", method)
    assert done.returncode == 2
    (line,) = done.stderr.splitlines()
    assert cause in line


@pytest.mark.parametrize(
    ("condition", "expected"), [("#ifdef", "proof"), ("#ifndef", "timing")], ids=["image", "own"]
)
def test_one_build_is_audited_if_the_other_fails(condition, expected):
    code = f"{condition} __SSP__\n#error not here\n#endif\n{STEADY}"
    result = leaks.audit(source(code))
    assert [method for method, each in verdicts(result).items() if each == "clean"] == [expected]
    assert (result.verdict, "not here" in str(result)) == ("inconclusive", True)


def test_timing_must_decide_since_it_alone_runs_the_hosts_build(monkeypatch):
    def run(sampler, settings, target, progress):
        verdict = "inconclusive" if settings.must_decide else "clean"
        return leaks.Result(target=target, method="timing", verdict=verdict, summary="")

    monkeypatch.setattr(live, "run", run)
    assert verdicts(leaks.audit(source(STEADY))) == {"timing": "inconclusive", "proof": "clean"}


@pytest.mark.parametrize("seed", [0, 417], ids=["usual", "the first random byte is 0"])
def test_a_build_that_timing_must_skip_is_not_clean(seed):
    code = (
        "void f(const uint8_t *s) { uint8_t b = !s[0]; CTPERF_DECLASSIFY(&b, 1); if (b) sink++; }"
    )
    result = leaks.audit(source(code), seed=seed)
    assert verdicts(result) == {"timing": "inconclusive", "proof": "clean"}


def test_reports_name_the_second_build(tmp_path):
    options = ("--args", "secret:1", "--json", tmp_path / "r.json", "--sarif", tmp_path / "r.sarif")
    assert ctperf("audit", f"{source(STEADY).library}:f", *options).returncode == 0
    timing, proof = json.loads((tmp_path / "r.json").read_text())["results"]
    assert {"second_build", "code_sha256"} <= proof.keys() - timing.keys()
    assert proof["second_build"] in (tmp_path / "r.sarif").read_text()


def test_code_that_needs_the_system_is_still_timed():
    code = "int getpgrp(void); void f(const uint8_t *s) { sink = s[0] + getpgrp(); }"
    result = leaks.audit(source(code))
    assert verdicts(result) == {"timing": "clean", "proof": "inconclusive"}
    assert "getpgrp" in str(result)


def test_integers_that_apple_would_pack_are_not_passed(monkeypatch):
    monkeypatch.setattr(host, "SYSTEM", replace(host.SYSTEM, packs_arguments=(host.arch(),)))
    result = leaks.audit(built(STEADY, "secret:1" + ",int:1" * 9, cc="clang"), method="timing")
    assert "packs the integers" in result.summary


def test_a_project_of_cpp_is_linked_from_its_compile_commands(tmp_path):
    files = {
        "a.cpp": "int g(int); namespace n { static int f(const char *s) { return g(*s); } }",
        "b.cpp": "int g(int x) { return x + 1; }",
        "unused.cpp": "int missing(); int h() { return missing(); }",
    }
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    commands = [{"directory": ".", "file": n, "command": f"cc -O2 -c {n}"} for n in files]
    (listed := tmp_path / "compile_commands.json").write_text(json.dumps(commands))
    target = leaks.native(tmp_path / "a.cpp", "n::f", "secret:1", compile_commands=listed)
    assert verdicts(leaks.audit(target)) == {"timing": "clean", "proof": "clean"}


def test_source_is_verified_as_built_for_linux_and_a_library_is_refused():
    options = ("--prime", "2^255-19", "--limbs", "5x51", "--op", "add", "--largest", "2^51")
    options += ("--largest-result", "2^52")
    done = ctperf("verify", f"{SUBJECTS['5x51'].path}:fe_add", *options)
    assert (done.returncode, f"clang O2 {host.arch()} Linux" in done.stdout) == (0, True)
    done = ctperf("verify", f"{toolchain.build(SUBJECTS['5x51'].path)}:fe_add", *options)
    assert done.returncode == 2
    assert done.stderr.endswith("is Mach-O, and ctperf reads only ELF; give its source\n")


def test_check_field_still_reads_that_limbs_are_signed():
    code = "void sub(int64_t *o, int64_t *a, int64_t *b) { o[0] = *a - *b, o[1] = a[1] - b[1]; }"
    adapter = testing.as_limbs([16, 16])
    library = source(code).library
    testing.check_field(2**31 - 1, sub="sub", library=library, adapter=adapter, canonical=False)


def test_the_limb_lab_measures_and_emits(tmp_path):
    study = limbs.explore(2**31 - 1, strategies=[limbs.Montgomery], progress=False)
    assert study.best().cost.kind == "measured"
    evidence = study.best().emit(tmp_path).evidence
    assert any("emulation, and clean: C by clang" in x and "Linux" in x for x in evidence)
