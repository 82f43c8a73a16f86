"""One back end for each implementation of the curves, which several back ends may share."""

from ctperf._params.backends import one_per_implementation
from ctperf.crypto import backends

IMPLEMENTATIONS = one_per_implementation(backends.available())


def on_each_implementation(function, *arguments):
    """Return what the function returns, once the implementations are seen to agree on it."""
    results = {}
    for name in IMPLEMENTATIONS:
        with backends.using(name):
            results[name] = function(*arguments)
    first = next(iter(results.values()))
    assert results == dict.fromkeys(results, first)
    return first
