"""Run a profile."""

import itertools
import platform
import tempfile
import time
from collections.abc import Callable, Mapping, Sequence
from importlib.metadata import version
from pathlib import Path
from typing import Any, TypeAlias

from verification._harness.claims import Profile
from verification._harness.evidence import Evidence
from verification._harness.instances import AnyInstance, RunError, SampledInstance
from verification._harness.plan import Planned, plan, select, with_requirements
from verification._harness.verdicts import inapplicable, judge
from verification._results import (
    Check,
    ColumnSummary,
    FigureRecord,
    LeftOut,
    Results,
    SampleRecord,
    TableRecord,
)
from verification._results.audit import AuditRecord

Progress: TypeAlias = Callable[[str, int, int], None]  # the stage, steps done, steps in all

_PACKAGES = ("gapcheck", "numpy", "scipy", "numba", "statsmodels")


def run(
    profile: Profile,
    *,
    seed: int = 0,
    only: Sequence[str] = (),
    trials: int | None = None,
    jobs: int = 1,
    progress: Progress | None = None,
) -> Results:
    """Run the checks of `profile`. A check's record depends on neither `only` nor `jobs`."""
    started = time.perf_counter()

    def stage(name: str, total: int) -> Callable[[], None]:
        done = itertools.count()

        def advance() -> None:
            if progress and total:
                progress(name, next(done), total)

        advance()
        return advance

    planned = plan(profile, trials)
    wanted = select(planned, only)
    needed = with_requirements(wanted, planned)
    measured = [check for check in needed if not check.subject.unmet]

    with tempfile.TemporaryDirectory(prefix="gapcheck-") as folder:
        drawn = [(s.instance, trials or s.trials) for s in profile.shown]
        evidence = Evidence(
            Path(folder), drawn + [(c.subject.instance, c.trials) for c in measured]
        )
        exact, sampled = ([c for c in measured if bool(c.trials) == kind] for kind in (False, True))
        with evidence.drawing(seed, jobs, stage("sampling chunks", len(evidence.chunks()))):
            outcomes, _ = _judge_all(exact, evidence, stage("exact checks", len(exact)))
        judged, samples = _judge_all(sampled, evidence, stage("sampled checks", len(sampled)))
        outcomes |= judged
        topics = dict.fromkeys(check.claim.topic for check in wanted)
        exhibits = [make(evidence) for topic in topics for make in profile.exhibits.get(topic, ())]

    for check in needed:
        if reason := check.subject.unmet or _broken_premise(check, outcomes):
            outcomes[check.id] = inapplicable(check, reason)
    kept = [outcomes[check.id] for check in wanted]
    results = Results(
        format=1,
        seed=seed,
        profile=profile.name,
        only=list(only),
        trials=trials,
        budget=profile.budget,
        versions={"python": platform.python_version()} | {p: version(p) for p in _PACKAGES},
        timing={"seconds": round(time.perf_counter() - started, 1), "jobs": jobs},
        claims=[claim.record() for claim in profile.claims],
        checks=[outcome for outcome in kept if isinstance(outcome, Check)],
        left_out=[outcome for outcome in kept if isinstance(outcome, LeftOut)],
        samples=samples,
        figures=[exhibit for exhibit in exhibits if isinstance(exhibit, FigureRecord)],
        tables=[exhibit for exhibit in exhibits if isinstance(exhibit, TableRecord)],
        topics=list(profile.topics),
        origin=profile.origin,
        audit=next((exhibit for exhibit in exhibits if isinstance(exhibit, AuditRecord)), None),
    )
    return results.model_copy(update={"lead": profile.lead(results)})


def _judge_all(
    checks: Sequence[Planned], evidence: Evidence, advance: Callable[[], None]
) -> tuple[dict[str, Check | LeftOut], list[SampleRecord]]:
    by_instance: dict[str, list[Planned]] = {}
    for check in checks:
        by_instance.setdefault(check.subject.instance.name, []).append(check)

    outcomes, samples = {}, []
    for group in by_instance.values():
        instance, trials = group[0].subject.instance, group[0].trials
        columns = _columns(instance, evidence)
        for check in group:
            outcomes[check.id] = judge(check, columns)
            advance()
        if trials:
            summary = {
                name: ColumnSummary(mean=v.mean(), sd=v.std(), low=v.min(), high=v.max())
                for name, v in columns.items()
            }
            samples.append(
                SampleRecord(
                    instance=instance.name, params=instance.params, trials=trials, columns=summary
                )
            )
    return outcomes, samples


def _columns(instance: AnyInstance, evidence: Evidence) -> Mapping[str, Any]:
    if isinstance(instance, SampledInstance):
        return evidence.values(instance)
    try:
        return instance.laws()
    except Exception as error:
        raise RunError(f"{instance.name}: the exact law failed: {error!r}") from error


def _broken_premise(check: Planned, outcomes: Mapping[str, Check | LeftOut]) -> str:
    for required in check.subject.requires:
        premise = outcomes[required]
        if isinstance(premise, Check) and (premise.refuted or premise.verdict == "inapplicable"):
            return f"it rests on {required}, which is {premise.verdict}"
    return ""
