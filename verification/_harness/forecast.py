"""Say what a run will do, and roughly how long it will take, before it starts."""

from collections.abc import Sequence

from verification._execution.evidence import Evidence
from verification._harness.claims import Subject
from verification._harness.plan import Planned
from verification._instances.protocols import is_estimated
from verification._text import counted

# Seconds on the machine of docs/performance.md.
_START = 3.0
_CHUNK = 0.1  # of an instance that does not know its cost
_CHECK = 0.002
_EXACT_INSTANCE = 0.05
_READ = 1e-8  # one trial, for one check


def forecast(
    checks: Sequence[Planned], subjects: Sequence[Subject], evidence: Evidence, workers: int
) -> str:
    timed = {subject.instance.name: subject.seconds for subject in subjects}
    files, drawing = evidence.files.values(), 0.0
    for file in files:
        size, each = file.instance.chunk_size, timed[file.instance.name]
        each = each or getattr(file.instance, "seconds", 0.0) or _CHUNK / size
        drawing += (file.needed - file.saved) * size * each
    exact = {check.subject.instance.name for check in checks if not check.trials}
    judging = sum(_CHECK + _READ * check.trials for check in checks if not check.is_vacuous)
    instances = {subject.instance.name: subject.instance for subject in subjects}
    estimating = sum(each.total_seconds for each in instances.values() if is_estimated(each))
    shared = (drawing + _EXACT_INSTANCE * len(exact) + estimating) / workers
    seconds = _START + max(shared, estimating) + judging  # no worker helps with the estimates

    saved, needed = sum(file.saved for file in files), sum(file.needed for file in files)
    resumed = f" Resuming, with {saved:,} of {needed:,} chunks saved." if saved else ""
    return (
        f"{counted(len(checks), 'check')} on {counted(sum(f.trials for f in files), 'trial')}: "
        f"roughly {_duration(seconds)} with {counted(workers, 'worker')}.{resumed}"
    )


def _duration(seconds: float) -> str:
    """
    >>> _duration(47), _duration(330), _duration(1e5)
    ('47 s', '5.5 min', '28 h')
    """
    unit, size = next((u, s) for u, s in (("h", 3600), ("min", 60), ("s", 1)) if seconds >= 1.5 * s)
    return f"{float(f'{seconds / size:.2g}'):g} {unit}"
