"""A check that is public by design must not hide all the code behind it."""

import pytest

from support.snippets import built, found, marked, traced, untimed

pytestmark = pytest.mark.needs("valgrind", "riscv64-linux-gnu-gcc")

BUILDS = [{}, {"opt": "O0"}, {"arch": ["riscv64"]}]
MAGIC = "secret:16=c0ffee11" + "00" * 12
PRELUDE = """static const volatile uint8_t table[256];
#define PUBLIC(x) ({ int value = x; CTPERF_DECLASSIFY(&value, sizeof value); value; })
static const volatile uint8_t magic[4] = {0xc0, 0xff, 0xee, 0x11};
#define DIFFERS ((*(const uint32_t *)s ^ 0x11eeffc0) + 0xffffffffull) >> 32
__attribute__((noinline)) int is_key(const uint8_t *s) {
    for (int i = 0; i < 4; i++) if (s[i] != magic[i]) return 0;
    return 1;
}
"""
LEAK = "sink = table[s[9]]; // address\n"
READ_ALL = "for (int i = 0; i < 16; i++) sink = s[i];"
HIDING = {
    "declassified": (f"if (PUBLIC(DIFFERS)) return -1; {LEAK}", None),
    "after reading it all": (f"{READ_ALL} if (PUBLIC(DIFFERS)) return -1; {LEAK}", None),
    "a chain": (
        f"for (int i = 0; i < 4; i++) if (PUBLIC(s[i] - magic[i])) return -1; {LEAK}",
        None,
    ),
    "suppressed": (f"if (!is_key(s)) return -1; {LEAK}", {"file": "*", "kind": "branch"}),
}


def function(body):
    return f"{PRELUDE} int f(const uint8_t *s) {{ {body} return 0; }}"


@pytest.mark.parametrize("build", BUILDS, ids=str)
@pytest.mark.parametrize("name", HIDING)
def test_inputs_that_all_fail_the_check_decide_nothing(name, build):
    body, suppress = HIDING[name]
    result = untimed(built(function(body), **build), suppress)
    assert result.verdict == "inconclusive"
    assert "every input left early" in result.summary


@pytest.mark.parametrize("name", HIDING)
def test_a_secret_that_passes_it_shows_the_leak(name):
    body, suppress = HIDING[name]
    code = function(body)
    assert found(untimed(built(code, MAGIC, arch=["riscv64"]), suppress)) == marked(code)


@pytest.mark.parametrize("build", BUILDS, ids=str)
@pytest.mark.parametrize(
    "body",
    [
        f"{READ_ALL} if (PUBLIC(DIFFERS)) return -1; sink = 1;",
        f"if (!PUBLIC(DIFFERS)) abort(); {READ_ALL}",
        f"do {{ {READ_ALL} }} while (!PUBLIC(DIFFERS));",
    ],
    ids=["a last verdict", "a rare refusal", "a rare retry"],
)
def test_a_check_that_hides_no_work_is_clean(body, build):
    assert traced(built(function(body), **build)).verdict == "clean"
