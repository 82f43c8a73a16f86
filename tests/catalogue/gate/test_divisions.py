import pytest

from ctperf.catalogue.gate import divisions
from support.snippets import built, marked

CODE = """
static inline __attribute__((always_inline)) uint32_t inlined_vartime(uint32_t a) { return 9 / a; }
__attribute__((noinline)) uint32_t called_vartime(uint32_t a) { return 8 % a; }
void f(const unsigned __int128 *s, double *d) {
    sink = inlined_vartime(sink) + called_vartime(sink);
    sink = 7 / sink; // division
    sink = s[0] % s[1]; // division
    sink = sink / 16 * 3;
    d[0] /= d[1]; // division
}
"""


@pytest.mark.needs("clang-19", "riscv64-linux-gnu-gcc")
@pytest.mark.parametrize(
    "build",
    [
        {"cc": "gcc"},
        {"cc": "clang"},
        {"cc": "gcc", "flags": ["-shared-libgcc"]},
        {"cc": "gcc", "flags": ["-shared-libgcc", "-fno-plt"]},
        {"cc": "gcc", "flags": ["-shared-libgcc", "-fcf-protection", "-Wl,-z,ibtplt"]},
        {"cc": "gcc", "arch": ["riscv64"]},
        {"cc": "gcc", "arch": ["riscv64"], "flags": ["-mno-relax"]},
    ],
    ids=str,
)
def test_instructions_and_helper_calls_outside_vartime_functions(build):
    findings = divisions.scan(built(CODE, **build).library)
    assert {(finding.kind, finding.line) for finding in findings} == marked(CODE)
    assert [finding.detail for finding in findings if finding.line == 7] == ["calls __umodti3"]
