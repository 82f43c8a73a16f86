"""How a multi-scalar multiplication on BLS12-381 grows, from Python, up to 2^20 points."""

import resource
import time
from itertools import accumulate, repeat
from random import Random

from ctperf._table import tabulate
from ctperf._units import time_cell
from ctperf.catalogue.benchmarking import WrongResult
from ctperf.crypto import curves


def row(bits: int) -> tuple[str, ...]:
    group, rng, count = curves.get("BLS12-381").G1, Random(bits), 1 << bits
    points = list(accumulate(repeat(group.generator, count)))
    scalars = [rng.randrange(group.order) for _ in range(count)]
    start = time.process_time_ns()
    total = group.msm_vartime(points, scalars)
    elapsed = time.process_time_ns() - start
    if total != group.generator * sum(i * k for i, k in enumerate(scalars, 1)):
        raise WrongResult(f"the sum of {count} multiples is wrong")
    megabytes = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024 / 1e6
    return f"2^{bits}", time_cell(elapsed / count), f"{megabytes:.0f} MB"


if __name__ == "__main__":
    heading = "Points", "Time for each", "Peak memory of the process"
    print(tabulate([heading, *map(row, (12, 16, 20))], markdown=True))
