"""The comparison of what happens with what theory says."""

from verification._guarantee import Guarantee, guarantee
from verification._harness.instances import RunError
from verification._plots import (
    plot_barrier,
    plot_best_bound,
    plot_gap_against_n,
    plot_sandwich,
    plot_second_moment_against_n,
    plot_tail,
)
from verification._report.files import write_report
from verification._results import Check, Results
from verification._verify import verify

__all__ = [
    "Check",
    "Guarantee",
    "Results",
    "RunError",
    "guarantee",
    "plot_barrier",
    "plot_best_bound",
    "plot_gap_against_n",
    "plot_sandwich",
    "plot_second_moment_against_n",
    "plot_tail",
    "verify",
    "write_report",
]
