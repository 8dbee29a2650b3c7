"""Run a profile."""

import fnmatch
import functools
import itertools
import logging
import math
import tempfile
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, ExitStack, contextmanager
from pathlib import Path
from typing import TypeAlias

from verification._execution.drawing import Drawing
from verification._execution.identity import versions
from verification._execution.workers import hired
from verification._harness.claims import About, Profile
from verification._harness.evidence import RunEvidence
from verification._harness.forecast import forecast
from verification._harness.independence import probe
from verification._harness.plan import Planned, plan, select, with_requirements
from verification._harness.verdicts import inapplicable, judge, unmeasured
from verification._instances.protocols import Column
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
from verification._statistics.streams import Stream

Progress: TypeAlias = Callable[[str, int, int], None]  # the stage, steps done, steps in all
# Given all that the chunks depend on, it provides their folder.
Store: TypeAlias = Callable[[object], AbstractContextManager[Path]]

_LARGEST_SUMMARIZED = 1e140


@contextmanager
def _temporary(_: object) -> Iterator[Path]:
    with tempfile.TemporaryDirectory(prefix="gapcheck-") as folder:
        yield Path(folder)


def run(
    profile: Profile,
    *,
    seed: int = 0,
    only: Sequence[str] = (),
    trials: int | None = None,
    jobs: int = 1,
    scheduler: str | None = None,
    progress: Progress | None = None,
    store: Store = _temporary,
    finish: Callable[[Results], object] = lambda _: None,
) -> Results:
    """Run the checks of `profile`, and call `finish` before the `store` is given up.

    A check's record depends neither on `only` nor on where, or in how many goes, it was drawn.
    """
    started, stage = time.perf_counter(), functools.partial(_stage, progress)
    planned = plan(profile, trials)
    wanted = select(planned, only)
    needed = with_requirements(wanted, planned)
    is_whole = not only and profile.origin is None
    own, spare = _exhibits(profile, wanted, is_whole)
    drawn_by_exhibits = {instance.name for about in own for instance in about.needs}
    vacuous = [check for check in needed if check.is_vacuous]
    plotted = [check for check in vacuous if check.subject.instance.name in drawn_by_exhibits]
    measured = [check for check in needed if not check.subject.unmet and not check.is_vacuous]
    exact = [check for check in measured if not check.trials]
    sampled = [check for check in measured if check.trials]
    subjects = [*profile.shown, *(check.subject for check in measured + plotted)]
    work = [(subject.instance, trials or subject.trials) for subject in profile.shown]
    work += [(check.subject.instance, check.trials) for check in measured + plotted]

    with ExitStack() as kept, ExitStack() as working:
        drawn = {instance.name: (instance, count) for instance, count in work if count}
        evidence = RunEvidence(kept.enter_context(store((seed, drawn))), work, seed)
        files = evidence.files.values()
        probed = probe(files)
        if profile.origin:  # a built-in profile has no code but ours
            for file in files:
                file.drop_unless_reproduced(seed)
        saved, total = sum(file.saved for file in files), sum(file.needed for file in files)
        workers = working.enter_context(hired(min(jobs, total - saved), scheduler))
        count = workers.count() if workers else 1
        logging.getLogger("gapcheck").info(forecast(wanted, subjects, evidence, count))

        drawing = Drawing(files, seed, workers, stage("sampling chunks", total, saved))
        drawing.tend()  # the workers draw while this process judges the exact checks
        outcomes, _ = _judge_all(exact, evidence, stage("exact checks", len(exact)), drawing.tend)
        drawing.finish()
        working.close()
        for trial in probed:
            trial.confirm(evidence)
        judged, samples = _judge_all(sampled, evidence, stage("sampled checks", len(sampled)))
        outcomes |= judged
        outcomes |= {check.id: unmeasured(check) for check in vacuous}
        for check in needed:
            if reason := check.subject.unmet or _broken_premise(check, outcomes):
                outcomes[check.id] = inapplicable(check, reason)

        shown = [outcomes[check.id] for check in wanted]
        evidence.checks = [outcome for outcome in shown if isinstance(outcome, Check)]
        exhibits = [about.make(evidence) for about in own]
        spares = [about.make(evidence) for about in spare]
        results = Results(
            format=1,
            seed=seed,
            profile=profile.name,
            only=list(only),
            trials=trials,
            budget=profile.budget,
            versions=versions(),
            timing={"seconds": round(time.perf_counter() - started, 1), "jobs": count}
            | ({"resumed_chunks": saved} if saved else {}),
            claims=[claim.record() for claim in profile.claims],
            checks=evidence.checks,
            left_out=[outcome for outcome in shown if isinstance(outcome, LeftOut)],
            samples=samples,
            figures=[exhibit for exhibit in exhibits if isinstance(exhibit, FigureRecord)],
            spare_figures=[exhibit for exhibit in spares if isinstance(exhibit, FigureRecord)],
            tables=[exhibit for exhibit in exhibits if isinstance(exhibit, TableRecord)],
            topics=list(profile.topics),
            origin=profile.origin,
            audit=next((x for x in exhibits if isinstance(x, AuditRecord)), None),
        )
        results = results.model_copy(update={"lead": profile.lead(results)})
        finish(results)
    return results


def _exhibits(
    profile: Profile, checks: Sequence[Planned], is_whole: bool
) -> tuple[list[About], list[About]]:
    """Find the exhibits of these checks, and those that their trials fill for other claims."""
    claims = {check.claim.id for check in checks}
    own: list[About] = []
    spare: list[About] = []
    for topic in dict.fromkeys(check.claim.topic for check in checks):
        for exhibit in profile.exhibits.get(topic, ()):
            if not isinstance(exhibit, About):
                own.append(About(exhibit))
            elif exhibit.is_spare:
                spare.append(exhibit)
            elif is_whole or (exhibit.claims and fnmatch.filter(claims, exhibit.claims)):
                own.append(exhibit)
            elif exhibit.claims:
                spare.append(exhibit)
    return own, spare


def _stage(progress: Progress | None, name: str, total: int, done: int = 0) -> Callable[[], None]:
    steps = itertools.count(done)

    def advance() -> None:
        if progress and total:
            progress(name, next(steps), total)

    advance()
    return advance


def _judge_all(
    checks: Sequence[Planned], evidence: RunEvidence, *after_each: Callable[[], None]
) -> tuple[dict[str, Check | LeftOut], list[SampleRecord]]:
    by_instance: dict[str, list[Planned]] = {}
    for check in checks:
        by_instance.setdefault(check.subject.instance.name, []).append(check)

    outcomes, samples = {}, []
    for group in by_instance.values():
        instance, trials = group[0].subject.instance, group[0].trials
        columns = evidence.columns(instance)
        for check in group:
            outcomes[check.id] = judge(check, columns)
            for call in after_each:
                call()
        if trials:
            summaries = {
                name: _summary(stream)
                for name, stream in columns.items()
                if not _is_too_large(instance.columns[name], stream)
            }
            samples.append(
                SampleRecord(
                    instance=instance.name, params=instance.params, trials=trials, columns=summaries
                )
            )
    return outcomes, samples


def _is_too_large(column: Column, stream: Stream) -> bool:
    """Whether a column with no limits has a value, such as infinity, that cannot be squared."""
    is_unlimited = math.isinf(column.high - column.low)
    return is_unlimited and stream.count(lambda values: abs(values) > _LARGEST_SUMMARIZED) > 0


def _summary(stream: Stream) -> ColumnSummary:
    mean, squares, low, high = stream.summary
    return ColumnSummary(mean=mean, sd=math.sqrt(squares / len(stream)), low=low, high=high)


def _broken_premise(check: Planned, outcomes: Mapping[str, Check | LeftOut]) -> str:
    for required in check.subject.requires:
        premise = outcomes[required]
        if isinstance(premise, Check) and (premise.refuted or premise.verdict == "inapplicable"):
            return f"it rests on {required}, which is {premise.verdict}"
        holds = isinstance(premise, Check) and premise.verdict == "holds"
        if check.claim.kind == "control" and not holds:
            return f"a control counts only where its claim holds, and {required} is undecided"
    return ""
