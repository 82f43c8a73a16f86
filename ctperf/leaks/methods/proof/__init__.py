"""The proof method: follow the secrecy of each bit through the machine code of one run.

If no secret bit reaches a branch, an address or a variable-time operand, then every secret takes
the same path. csrc/auditor/proof/proof.h has the argument.
"""

from ....errors import InvalidInput, MissingTool
from ....toolchain import host
from ...case import Case
from ...result import Interrupted, Result, located
from ..trace import EMULATED
from .analysis import Analysis

DEFAULT_SECONDS = 120.0

_UNSEEN = "The proof does not cover {}speculative execution, or power."
_PRODUCTS = "multiplications whose time depends on their operands (see --multiplications), "
_NATIVE = "The proof covers only the code that this CPU's features select."


class ProofMethod:
    name = "proof"
    is_deterministic = True
    is_fallback = False

    def check(self, case: Case) -> None:
        if not case.session.can_record:
            raise MissingTool("a library can be proved only on x86-64 Linux; audit its C source")
        if not host.IS_64_BIT:
            raise MissingTool("the proof needs a 64-bit Python")

    def run(self, case: Case) -> Result:
        analysis = Analysis(case, case.budget(DEFAULT_SECONDS, "following the secret"))
        try:
            analysis.run()
        except KeyboardInterrupt as interrupt:
            raise Interrupted(analysis.findings.all()) from interrupt
        findings, checks_products = analysis.findings.all(), case.audit.request.multiplications
        if analysis.crash and not findings:
            raise InvalidInput(f"{case.target.name}: {analysis.crash}; check its arguments")
        if not (shortfall := analysis.crash or analysis.shortfall):
            case.tainted = {finding.identity for finding in findings}
        never_ran = [] if shortfall or case.audit.is_vetted else analysis.coverage.never_ran()
        return located(
            case.target.name,
            self.name,
            findings,
            shortfall,
            clean=f"proved for every secret, {analysis.scope}",
            blind_spots=(
                _UNSEEN.format("" if checks_products else _PRODUCTS),
                EMULATED if case.session.is_emulated else _NATIVE,
            ),
            notes=tuple(filter(None, [analysis.coverage.describe(never_ran)])),
            # No other method checks multiplications, so none can stand in.
            is_unsupported=bool(analysis.shortfall) and not checks_products,
            seed=case.audit.request.seed,
            extra={
                "inputs": analysis.inputs,
                "all_public_bytes": analysis.holds_for_all and not (findings or shortfall),
                "never_ran": [vars(frame) for frame in never_ran],
            },
        )
