"""What every entry point does around the driver: check the options, run, and write the files."""

import os
from collections.abc import Sequence
from typing import TypeAlias

import joblib

from estimators._arguments import whole
from estimators._types import MOST_TRIALS
from verification._harness.claims import Profile
from verification._harness.driver import Progress, run
from verification._report.files import check_writable, write_report
from verification._results import Results

PathName: TypeAlias = str | os.PathLike[str]


def run_and_report(
    profile: Profile,
    *,
    only: str | Sequence[str] = (),
    seed: int,
    trials: int | None,
    jobs: int | None,
    out: PathName | None,
    progress: Progress | None = None,
) -> Results:
    seed = checked_seed(seed)
    trials = None if trials is None else whole("trials", trials, 1, MOST_TRIALS)
    jobs = joblib.cpu_count() if jobs is None else whole("jobs", jobs, 1, 1024)
    if out is not None:
        check_writable(out)
    results = run(
        profile,
        seed=seed,
        only=[only] if isinstance(only, str) else list(only or ()),
        trials=trials,
        jobs=jobs,
        progress=progress,
    )
    if out is not None:
        write_report(results, out)
    return results


def checked_seed(seed: int) -> int:
    return whole("seed", seed, 0, 2**64 - 1)
