import sys

import pytest

from ctperf import InvalidInput
from ctperf.leaks import Finding, Result, suppressions

BRANCH = Finding("branch", "rsa_generate_prime", "/src/rsa/keygen.c", 40, "if (composite)", "a.so")
ADDRESS = Finding("address", "aes_round", "/src/aes.c", 7, "sbox[x]", "b.so")


def applied(tmp_path, text, findings=(BRANCH, ADDRESS), **extra):
    (tmp_path / "s.toml").write_text(text, encoding="utf-8-sig")
    result = Result(
        target="t", method="trace", verdict="leak", summary="", findings=findings, **extra
    )
    return suppressions.load(tmp_path / "s.toml").apply(result)


@pytest.mark.parametrize(
    ("keys", "matches"),
    [
        ('function = "rsa_generate_*"', True),
        ('function = "rsa_generate"', False),
        ('file = "rsa/keygen.c"\nline = 40', True),
        ('file = "keygen.c"\nline = 41', False),
        ('file = "gen.c"', False),
        ('module = "a.so"\nsource = "composite"', True),
        ('module = "a.so"\nkind = "address"', False),
    ],
)
def test_an_entry_matches_by_all_its_keys(tmp_path, keys, matches):
    result = applied(tmp_path, f'format = 1\n[[suppress]]\n{keys}\nreason = "why"')
    assert result.verdict == "leak"
    assert result.findings == ((ADDRESS,) if matches else (BRANCH, ADDRESS))
    assert [finding.suppressed for finding in result.suppressed] == ["why"] * matches


@pytest.mark.parametrize(("shortfall", "verdict"), [(None, "clean"), ("late", "inconclusive")])
def test_with_nothing_left_only_a_complete_search_is_clean(tmp_path, shortfall, verdict):
    text = '[[suppress]]\nfile = "*.c"\nreason = "why"'
    result = applied(tmp_path, text, shortfall=shortfall)
    assert (result.verdict, len(result.to_json()["suppressed"])) == (verdict, 2)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('[[suppress]]\nfunction = "f"', "entry 1 needs a reason"),
        ('[[suppress]]\nfunction = "f"\nreason = " "', "needs some text as its reason"),
        ('[[suppress]]\nkind = "branch"\nreason = "r"', "would match everything"),
        ('[[suppress]]\nfunc = "f"\nreason = "r"', "unknown key 'func'"),
        ('[[suppress]]\nfile = "f"\nline = "3"\nreason = "r"', "whole number"),
        ('[[suppress]]\nfile = "f"\nkind = "jump"\nreason = "r"', "unknown kind"),
        ('[suppress]\nfile = "f"', "double brackets"),
        ("format = 2", "format 2 is unknown"),
        ("fun:f", "line 1"),
        pytest.param("format" + ".a" * 3000 + " = 1", "format dict is unknown", id="deep format"),
        pytest.param("format = 0x" + "f" * 5000, "an int of 20000 bits", id="huge format"),
    ],
)
def test_a_malformed_file_is_refused(tmp_path, text, message):
    with pytest.raises(InvalidInput, match=message):
        applied(tmp_path, text)


@pytest.mark.parametrize("opening", ["[", "{a="])
def test_deep_nesting_is_refused(tmp_path, opening):
    depth = sys.getrecursionlimit()  # which some libraries raise when imported
    with pytest.raises(InvalidInput, match="nested too deeply"):
        applied(tmp_path, "a = " + opening * depth)


def test_a_missing_file_is_refused(tmp_path):
    with pytest.raises(InvalidInput, match="No such file"):
        suppressions.load(tmp_path / "absent.toml")
