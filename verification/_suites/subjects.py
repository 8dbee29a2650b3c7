"""The witnesses and the learners of a suite file, as subjects of the harness."""

import functools
import itertools
from collections.abc import Iterator
from dataclasses import MISSING, fields

from estimators import Population, marks_population
from verification._catalog.learners import LEARNERS, ignores_order
from verification._catalog.populations import POPULATIONS
from verification._harness.claims import Subject
from verification._suites.formulas import Formula
from verification._suites.populations import population_of
from verification._suites.schema import Learner, Place, SuiteFile
from verification._text import exactly
from verification._topics.applications.instances import Searched
from verification._topics.applications.suite import change_subject
from verification._topics.stability import claims as stability
from verification._topics.stability import importance
from verification._topics.stability.grids import witness_gamma, witness_subjects
from verification._topics.stability.instances import (
    ExactLearner,
    SampledLearner,
    checked_size,
    learner_on,
)

_USUAL_TRIALS = 500
_WITNESS_TRIALS = 50_000
_FITTED = ("erm", "gd")  # the kinds that run on every population
_KINDS = {record.name: record.type for record in LEARNERS if record.in_suite_files}


def witnesses_of(file: SuiteFile) -> Iterator[tuple[str, Subject]]:
    """Yield each subject, after a title that it shares with its like at the other n."""
    grid, chosen = file.suite.grid, file.suite.witnesses
    if chosen is None:
        return
    if not (chosen.gamma or chosen.exponent):
        raise file.error(["witnesses"], "give gamma or exponent")
    deltas = tuple(dict.fromkeys(chosen.delta or grid.delta))
    for n in grid.n:
        gammas = [(f"γ = {exactly(gamma)}", gamma) for gamma in chosen.gamma or ()]
        gammas += [(f"γ ≈ n**-{exactly(e)}", witness_gamma(n, e)) for e in chosen.exponent or ()]
        for rule, gamma in gammas:
            try:
                for subject in witness_subjects(n, gamma, deltas, _WITNESS_TRIALS, grid.deltas):
                    yield f"{_head(subject)}, {rule}", subject
            except ValueError as error:
                raise file.error(["witnesses"], f"at n = {n:,}: {error}") from None


def _head(subject: Subject) -> str:
    return subject.instance.name.partition(",")[0]


def learners_of(file: SuiteFile) -> Iterator[tuple[str, Subject]]:
    """Yield each subject, after a title that it shares with its like at the other n."""
    suite, table = file.suite, functools.cache(functools.partial(population_of, file))
    for index, spec in enumerate(suite.learners):
        place: Place = ["learners", index]
        settings = spec.settings
        _check_learner(file, place, spec)
        for name, n, *values in itertools.product(
            spec.tables, spec.n or suite.grid.n, *settings.values()
        ):
            population = table(name, "squared" in values)
            given = dict(zip(settings, values, strict=True))
            at_n = {key: _value_at(file, [*place, key], given[key], n) for key in given}
            where = name if at_n == given else f"{name} at n = {n:,}"
            if population == marks_population() and spec.kind in _FITTED:
                at_n.setdefault("loss", "marks")
            try:
                learner = _KINDS[spec.kind](**at_n)
                size = checked_size(learner, n)
                subjects = _subjects(
                    file, spec, learner_on(learner, name, population, size, spec.exact)
                )
            except ValueError as error:
                raise file.error(place, f"on {where}: {error}") from None
            words = [f"{key} = {exactly(value)}" for key, value in given.items() if key != "loss"]
            title = ", ".join([_head(subjects[0]), *words])
            for subject in subjects:
                yield title, subject


def _subjects(file: SuiteFile, spec: Learner, on: SampledLearner | ExactLearner) -> list[Subject]:
    """Return a learner's gap, then the search for neighbours and the far tail, where they run."""
    trials = (
        0 if isinstance(on, ExactLearner) else spec.trials or file.suite.trials or _USUAL_TRIALS
    )
    roles = stability.stable_roles(ignores_order(on.learner))
    subjects = [Subject(on, trials, roles, {"delta": file.suite.grid.deltas})]
    if table := on.on_dense_table():
        subjects.append(change_subject(Searched(table, rounds=2)))
    if spec.rare_delta:
        if spec.kind not in _FITTED or not isinstance(on.population, Population):
            raise ValueError("rare_delta is for erm or gd on a finite table")
        deltas = tuple(dict.fromkeys(spec.rare_delta))
        far = importance.ImportanceSampled(on, deltas, spec.importance_trials)
        subjects.append(importance.subject_of(far))
    return subjects


def _value_at(file: SuiteFile, place: Place, setting: object, n: int) -> object:
    if not isinstance(setting, Formula):
        return setting
    try:
        return setting.at(n)
    except ValueError as error:
        raise file.error(place, str(error), setting.text) from None


def _check_learner(file: SuiteFile, place: Place, spec: Learner) -> None:
    file.require([*place, "kind"], "kind of learner", spec.kind, _KINDS)
    for name in spec.tables:
        file.require([*place, "tables"], "table", name, [*POPULATIONS, *file.suite.tables])
    takes = {field.name: field.default is MISSING for field in fields(_KINDS[spec.kind])}
    for key in spec.settings:
        file.require([*place, key], f"{spec.kind} parameter", key, takes)
    for key, required in takes.items():
        if required and key not in spec.settings:
            raise file.error(place, f"{spec.kind} needs the key {key}", spec.kind)
