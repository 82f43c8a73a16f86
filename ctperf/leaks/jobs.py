"""Running audits one after another, so that an error or Ctrl-C costs no finished result."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

import numpy as np

from ..errors import Error
from .methods.timing import live
from .methods.timing.native_sampler import NativeSampler
from .methods.timing.settings import Settings
from .result import Progress, Reporter, Result, failure
from .target import NativeTarget


@dataclass(frozen=True)
class Job:
    """One method on one target. `labels` are fields to set on each of its results."""

    target: str
    method: str
    work: Callable[[Reporter], Result | list[Result]]
    labels: Mapping[str, Any] = field(default_factory=dict)
    essential: bool = False  # an error ends the whole run, since the target itself is at fault


def run(jobs: Iterable[Job], progress: Reporter | None = None) -> Iterator[Result]:
    """Yield results as they come. The last one says so if the run was interrupted."""
    for job in jobs:
        try:
            done = job.work(partial(_report, progress, job))
        except KeyboardInterrupt:
            done = interrupted(job.target, job.method)
        except Error as error:
            if job.essential:
                raise
            done = failure(job.target, job.method, error)
        results = done if isinstance(done, list) else [done]
        yield from (replace(result, **job.labels) for result in results)
        if any(result.interrupted for result in results):
            return


def interrupted(target: str, method: str) -> Result:
    summary = "interrupted before any result"
    return Result(
        target=target, method=method, verdict="inconclusive", summary=summary, interrupted=True
    )


def time_native(target: NativeTarget, settings: Settings, seed: int, progress: Reporter) -> Result:
    """The timing audit of a shared library's function."""
    with NativeSampler(target, np.random.default_rng(seed), settings.hang_seconds) as sampler:
        result = live.run(sampler, settings, target=target.name, progress=progress)
    return replace(result, seed=seed)


def _report(progress: Reporter | None, job: Job, news: Progress) -> None:
    if progress:
        progress(news._replace(message=f"{job.target}, {job.method}: {news.message}"))
