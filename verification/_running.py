"""What every entry point does around the driver: check the options, run, and write the files."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import joblib

from verification._arguments import whole
from verification._execution.folder import PathName, chunk_folder
from verification._failures import RunError
from verification._harness.claims import Profile
from verification._harness.driver import Progress, run
from verification._report.files import ALL_FIGURES, check_report_folder, write_report
from verification._results import Results
from verification._types import MOST_TRIALS


def run_and_report(
    profile: Profile,
    *,
    only: str | Sequence[str] = (),
    seed: int,
    trials: int | None,
    jobs: int | None,
    out: PathName | None,
    scheduler: str | None,
    progress: Progress | None = None,
    figures: Sequence[str] = ALL_FIGURES,
    complete: Callable[[Results], Results] = lambda results: results,
) -> Results:
    """`figures` names those that the run may draw, so that no file of the user's is in the way.

    `complete` adds what is made from the verdicts, before anything is written.
    """
    seed = checked_seed(seed)
    trials = None if trials is None else whole("trials", trials, 1, MOST_TRIALS)
    jobs = joblib.cpu_count() if jobs is None else whole("jobs", jobs, 1, 1024)
    saving: dict[str, Any] = {}
    if out is not None:
        check_report_folder(out, figures)
        saving = {"store": partial(chunk_folder, out)}
    finished: list[Results] = []

    def finish(results: Results) -> None:
        finished.append(complete(results))
        if out is not None:
            write_report(finished[0], out)

    try:
        run(
            profile,
            seed=seed,
            only=[only] if isinstance(only, str) else list(only or ()),
            trials=trials,
            jobs=jobs,
            scheduler=scheduler,
            progress=progress,
            finish=finish,
            **saving,
        )
    except OSError as error:
        remedy = "; once that is mended, the same command resumes" if saving else ""
        raise RunError(f"{error}{remedy}") from error
    return finished[0]


def checked_seed(seed: int) -> int:
    return whole("seed", seed, 0, 2**64 - 1)
