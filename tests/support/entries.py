"""Audits of the catalogue's entries."""

from ctperf import catalogue
from ctperf.catalogue.audits import of_operation
from ctperf.leaks import request, scheduler


def traced_entry(operation, backend):
    asked, number = request.make("trace", seconds=600, seed=0), catalogue.backends()[backend]
    (result,) = scheduler.run([of_operation(catalogue.library(), operation, asked, "it", number)])
    return result
