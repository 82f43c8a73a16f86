"""Costs that are modelled: the cycles that a model gives to compiled code."""

from .cpus import CostModel, Cpu
from .figures import Figure
from .kernels import CompiledKernel


def model(build: CompiledKernel, cpu: Cpu, chosen: CostModel) -> list[Figure]:
    """The models see no dependence through memory, so these are throughputs.

    Raises:
        MissingTool, ModelFailed: the model is not installed, or cannot take this code.
    """
    workloads = build.kernel.workloads
    cycles = {
        name: chosen.cycles(build.listing.flattened(f"workload_{name}"))
        for name, workload in workloads.items()
        if not workload.parts
    }
    figures = []
    for name, workload in workloads.items():
        total = sum(cycles[part] * times for part, times in (workload.parts or {name: 1}).items())
        labels = {"unit": "cycles", "cpu": cpu.name, "model": chosen.name}
        figures.append(build.figure("modelled", name, "throughput", total, **labels))
    return figures
