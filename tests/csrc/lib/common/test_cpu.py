"""The library detects each CPU feature that it has code for.

Many tests loop over whichever back ends run here, and the hashes and ciphers choose their own
instructions. So a skip in this file is also the notice that such code went untested.
"""

import ctypes
import re

import pytest

from ctperf import toolchain
from support import ROOT
from support.cpu import needs_cpu
from support.headers import include_folders

COMMON = ROOT / "csrc/lib/common"
X86 = {
    "ADX": "adx bmi1 bmi2",
    "AVX2": "avx2",
    "AVX512": "avx512f avx512bw avx512dq avx512vl",
    "IFMA": "avx512ifma avx512vl",
    "AES": "aes",
    "VAES": "vaes",
    "SHA": "sha_ni",
    "BMI": "bmi1 bmi2",
}
AARCH64 = {"NEON": "asimd", "AES": "aes", "SHA": "sha1 sha2", "SHA3": "sha3 sha512"}
FEATURES = AARCH64 if toolchain.host.arch() == "aarch64" else X86


@pytest.mark.parametrize(
    "name",
    [pytest.param(name, marks=needs_cpu(*flags.split())) for name, flags in FEATURES.items()],
)
def test_a_feature_is_detected(name):
    bit = re.search(rf"CTP_CPU_{name} = 1 << (\d+)", (COMMON / "cpu.h").read_text())[1]
    library = ctypes.CDLL(toolchain.build([COMMON / "cpu.c"], include=include_folders()))
    assert library.ctp_cpu_supports(1 << int(bit)) == 1
