"""Costs that are modelled: the cycles that a model gives to compiled code."""

from .cpus import CostModel, Cpu
from .figures import Figure
from .kernels import CompiledKernel


def model(build: CompiledKernel, cpu: Cpu, chosen: CostModel) -> list[Figure]:
    """Return the modelled cycles of each workload.

    The models see no dependence through memory, so these are throughputs.

    Raises:
        MissingTool, ModelFailed: the model is not installed, or cannot take this code.
    """
    cycles = build.kernel.totals(lambda symbol: chosen.cycles(build.listing.flattened(symbol)))
    labels = {"unit": "cycles", "cpu": cpu.name, "model": chosen.name}
    return [build.figure("modelled", name, "throughput", n, **labels) for name, n in cycles.items()]
