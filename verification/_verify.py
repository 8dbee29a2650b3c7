"""Run a built-in profile or a suite file."""

from collections.abc import Sequence

from verification._execution.folder import PathName
from verification._harness.driver import Progress
from verification._report.files import PROFILE_FIGURES
from verification._results import Results
from verification._running import run_and_report
from verification._suites.build import profile_of
from verification._suites.schema import read_suite
from verification._topics.profiles import built_in_profile


def verify(
    profile: str | None = None,
    *,
    suite: PathName | None = None,
    only: str | Sequence[str] = (),
    seed: int | None = None,
    trials: int | None = None,
    jobs: int | None = None,
    out: PathName | None = None,
    scheduler: str | None = None,
    progress: Progress | None = None,
) -> Results:
    """Hold the claims against their instances, and return the results.

    `profile` is "quick" (the default), "standard" or "deep", and `suite` is the path of a suite
    file. `only` holds glob patterns for claim ids or check ids. `seed` is the suite's, or 0, by
    default. `trials` replaces the trials of every sampled instance. `jobs` is the number of
    processes (default: all cores). If `out` is given, the results and the report are written there,
    and a run that was cut off resumes. `scheduler` is the address of a Dask scheduler to draw on.
    `progress(stage, done, total)` is called as the work advances.

    Bad arguments raise a ValueError. A trial that fails raises a `RunError`.
    """
    if suite is None and str(profile).lower().endswith(".toml"):
        profile, suite = None, profile
    if suite is None:
        chosen, usual_seed = built_in_profile("quick" if profile is None else profile), 0
    elif profile is None:
        file = read_suite(suite)
        chosen, usual_seed = profile_of(file), file.suite.seed
    else:
        raise ValueError("give a suite file or a profile, not both; a suite has the key `profile`")
    return run_and_report(
        chosen,
        only=only,
        seed=usual_seed if seed is None else seed,
        trials=trials,
        jobs=jobs,
        out=out,
        scheduler=scheduler,
        progress=progress,
        figures=PROFILE_FIGURES,
    )
