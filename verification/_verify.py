"""Run a built-in profile."""

import functools
import operator
import os
from collections.abc import Sequence

import joblib

from estimators._arguments import whole
from estimators._types import MOST_TRIALS
from verification._adaptive import suite as adaptive
from verification._applications import suite as applications
from verification._composition import suite as composition
from verification._errata import suite as errata
from verification._harness.claims import Claim, Profile
from verification._harness.driver import Progress, run
from verification._proofs import suite as proofs
from verification._report.files import check_writable, write_report
from verification._results import Results
from verification._stability import suite as stability

PROFILES = ("quick", "standard", "deep")
_SUITES = (stability, applications, proofs, adaptive, composition, errata)
TOPICS = tuple(suite.TOPIC for suite in _SUITES)


def all_claims() -> tuple[Claim, ...]:
    return tuple(claim for suite in _SUITES for claim in suite.claims())


def built_in_profile(name: str) -> Profile:
    joined = functools.reduce(operator.add, (suite.profile(name) for suite in _SUITES))
    return applications.with_premises(joined)


def verify(
    profile: str = "quick",
    *,
    only: str | Sequence[str] = (),
    seed: int = 0,
    trials: int | None = None,
    jobs: int | None = None,
    out: str | os.PathLike[str] | None = None,
    progress: Progress | None = None,
) -> Results:
    """Hold the claims against their instances, and return the results.

    `profile` is "quick", "standard" or "deep". `only` holds glob patterns for claim ids or check
    ids. `trials` replaces the trials of every sampled instance. `jobs` is the number of processes
    (default: all cores). If `out` is given, the results and the report are written there.
    `progress(stage, done, total)` is called as the work advances.

    Bad arguments raise a ValueError. A trial that fails raises a `RunError`.
    """
    if profile not in PROFILES:
        raise ValueError(f"profile must be one of {', '.join(PROFILES)}; got {profile!r}")
    seed = whole("seed", seed, 0, 2**64 - 1)
    trials = None if trials is None else whole("trials", trials, 1, MOST_TRIALS)
    jobs = joblib.cpu_count() if jobs is None else whole("jobs", jobs, 1, 1024)
    if out is not None:
        check_writable(out)
    results = run(
        built_in_profile(profile),
        seed=seed,
        only=[only] if isinstance(only, str) else list(only or ()),
        trials=trials,
        jobs=jobs,
        progress=progress,
    )
    if out is not None:
        write_report(results, out)
    return results
