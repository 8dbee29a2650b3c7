"""The comparison of what happens with what theory says.

Each name is imported on first use, so that a worker process loads only what its trials need.
"""

import importlib
from typing import TYPE_CHECKING

if TYPE_CHECKING:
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

_HOMES = {
    "_audit.result": ("Audit",),
    "_audit.run": ("audit",),
    "_guarantee": ("Guarantee", "guarantee"),
    "_harness.instances": ("RunError",),
    "_own.asserting": ("assert_holds",),
    "_own.bound": ("check_bound",),
    "_own.function": ("StabilityResults", "check_stability"),
    "_own.games": ("check_analyst", "check_mechanism"),
    "_refute.result": ("Refutation",),
    "_refute.run": ("refute",),
    "_replay": ("Replay", "replay"),
    "_report.files": ("write_report",),
    "_report.plots": (
        "plot_barrier",
        "plot_best_bound",
        "plot_gap_against_n",
        "plot_gaps",
        "plot_own_bound",
        "plot_sandwich",
        "plot_second_moment_against_n",
        "plot_tail",
    ),
    "_results": ("Check", "Results"),
    "_verify": ("verify",),
}

if not TYPE_CHECKING:  # a type checker must not take every other name for valid

    def __getattr__(name: str) -> object:
        for module, names in _HOMES.items():
            if name in names:
                return getattr(importlib.import_module(f"{__name__}.{module}"), name)
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")

    def __dir__() -> list[str]:
        return __all__
