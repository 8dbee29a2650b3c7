"""The comparison of what happens with what theory says."""

from verification._audit.result import Audit
from verification._audit.run import audit
from verification._guarantee import Guarantee, guarantee
from verification._harness.instances import RunError
from verification._own.asserting import assert_holds
from verification._own.bound import check_bound
from verification._own.function import StabilityResults, check_stability
from verification._own.games import check_analyst, check_mechanism
from verification._refute.result import Refutation
from verification._refute.run import refute
from verification._replay import Replay, replay
from verification._report.files import write_report
from verification._report.plots import (
    plot_barrier,
    plot_best_bound,
    plot_gap_against_n,
    plot_gaps,
    plot_own_bound,
    plot_sandwich,
    plot_second_moment_against_n,
    plot_tail,
)
from verification._results import Check, Results
from verification._verify import verify

__all__ = [
    "Audit",
    "Check",
    "Guarantee",
    "Refutation",
    "Replay",
    "Results",
    "RunError",
    "StabilityResults",
    "assert_holds",
    "audit",
    "check_analyst",
    "check_bound",
    "check_mechanism",
    "check_stability",
    "guarantee",
    "plot_barrier",
    "plot_best_bound",
    "plot_gap_against_n",
    "plot_gaps",
    "plot_own_bound",
    "plot_sandwich",
    "plot_second_moment_against_n",
    "plot_tail",
    "refute",
    "replay",
    "verify",
    "write_report",
]
