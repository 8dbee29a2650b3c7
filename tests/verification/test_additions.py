"""Claims, witnesses and learners that users add, and the check of their contract."""

import ast
import runpy
import shutil
import subprocess
import sys
from dataclasses import dataclass, replace
from fractions import Fraction
from pathlib import Path

import numpy as np
import pytest

import bounds
import estimators
import verification
from estimators import (
    ExactLaw,
    Memorizer,
    NearestNeighbour,
    Population,
    RareFeature,
    RegularizedERM,
    easy_population,
)
from verification import Control, Results, RunError, Statistic, check_contract, verify
from verification._topics.stability.quantities import QUANTITIES

EXAMPLES = Path(__file__).parents[2] / "examples"
THEOREM = runpy.run_path(EXAMPLES / "theorem.py")["THEOREM"]
ClippedLinear = runpy.run_path(EXAMPLES / "witness.py")["ClippedLinear"]
COIN = Population.from_arrays([[0], [1]], [0, 1])
ON_MEMORIZERS = "*@memorizer,n=1e4,*"


@dataclass(frozen=True)
class MeanLabel:
    """Predicts the sample's mean label, and has the absolute error as its loss."""

    loss_range = 1.0

    def stability(self, population, n):
        return 1 / n

    def losses(self, population, counts):
        return np.abs((counts @ population.y / counts.sum(axis=1))[:, None] - population.y)


@pytest.mark.parametrize("name", ["theorem.py", "witness.py", "learner.py"])
def test_an_example_is_short_uses_public_names_and_runs_elsewhere(tmp_path, monkeypatch, name):
    if name == "learner.py":  # its own class must reach the workers
        monkeypatch.delenv("LOKY_MAX_CPU_COUNT")
    text = (EXAMPLES / name).read_text("utf-8")
    assert len(text.splitlines()) < 50
    ours = {module.__name__: module for module in (bounds, estimators, verification)}
    for node in ast.walk(ast.parse(text)):
        if isinstance(node, ast.ImportFrom) and node.module.partition(".")[0] in ours:
            assert {alias.name for alias in node.names} <= set(ours[node.module].__all__)
    shutil.copy(EXAMPLES / name, tmp_path)
    printed = subprocess.check_output([sys.executable, name], cwd=tmp_path, encoding="utf-8")
    assert "not refuted" in printed
    assert "unexpected=0" in printed


def test_the_statistics_are_those_of_check_bound():
    assert list(Statistic) == list(QUANTITIES)


def test_a_claim_runs_with_its_control_and_is_reported(tmp_path):
    claim = replace(THEOREM, statement="<b>E|Δ|</b> is small")
    results = verify(claims=[claim], only=ON_MEMORIZERS, out=tmp_path)
    verdicts = {(check.claim, check.verdict) for check in results.checks}
    assert verdicts == {("mine.abs_mean", "holds"), ("control.mine.abs_mean", "violated")}
    assert Results.load(tmp_path).checks == results.checks
    report = (tmp_path / "report.md").read_text("utf-8")
    assert "verify('quick', claims=claims, seed=0" in report
    assert "<b>" not in report.replace(r"\<", "")


def test_a_false_claim_is_violated_and_its_control_does_not_count():
    results = verify(claims=[replace(THEOREM, bound=lambda n: n**-0.5)], only=ON_MEMORIZERS)
    assert results.lead[0].startswith("mine.abs_mean: The bound is false")
    assert [c.verdict for c in results.checks if c.kind == "control"] == ["inapplicable"]


def test_a_witness_meets_every_built_in_theorem_and_every_new_claim():
    results = verify(
        claims=[THEOREM], witnesses=[ClippedLinear(n=100, gamma=0.001)], only="*@own.*"
    )
    by_claim = {check.claim: check for check in results.checks}
    assert {"mine.abs_mean", "stability.tail.feldman_vondrak"} < by_claim.keys()
    # The witness is linear here, so its gap is γs²/(2n), whose mean is γ/2.
    assert by_claim["stability.mean"].estimate == pytest.approx(0.0005, rel=1e-12)


def test_built_in_witnesses_and_learners_can_be_added():
    results = verify(
        witnesses=[Memorizer(n=77, gamma=0.1)],
        learners=[(RegularizedERM(lam=1), easy_population(), 77)],
        only="stability.tail.mcdiarmid",
        jobs=1,
    )
    assert {check.params["n"] for check in results.checks} == {77}
    assert {check.evidence for check in results.checks} == {"exact", "monte_carlo"}


def test_a_learners_gap_is_measured_alike_on_workers():
    """On a fair coin the gap is s²/(2n²), whose mean is 1/(2n)."""
    here, there = (verify(learners=[(MeanLabel(), COIN, 10)], trials=4000, jobs=j) for j in (1, 2))
    assert here.checks == there.checks
    assert here.samples[0].columns["gap"].mean == pytest.approx(0.05, abs=0.005)


class UnderstatesGamma(MeanLabel):
    def stability(self, population, n):
        return 0.99 / n


class LeavesItsRange(MeanLabel):
    loss_range = 0.25


class UsesChance(MeanLabel):
    def losses(self, population, counts):
        return np.random.default_rng().random(counts.shape) / 1000


class MixesItsBatch(MeanLabel):
    def losses(self, population, counts):
        return super().losses(population, counts + counts.sum(axis=0))


class HasOneLossASample(MeanLabel):
    def losses(self, population, counts):
        return super().losses(population, counts).mean(axis=1)


class TrustsItsLastPoint:
    loss_range, stability = 1.0, MeanLabel.stability

    def losses_in_order(self, population, samples):
        return np.abs(population.y[samples[:, -1:]] - population.y)


class TrustsItsFirstPoint(TrustsItsLastPoint):
    def losses_in_order(self, population, samples):
        return super().losses_in_order(population, samples[:, ::-1])


class MemorizesAllButItsLastPoint(TrustsItsLastPoint):
    def losses_in_order(self, population, samples):
        losses = np.ones((len(samples), population.rows))
        np.put_along_axis(losses, samples[:, :-1], 0, axis=1)
        return losses


class InheritsAProof(RegularizedERM):
    pass


class SteeperThanItSays(ClippedLinear):
    def value(self, sample, points):
        return super().value(2 * sample, points)


class HasAnotherLaw(ClippedLinear):
    def law(self):
        return Memorizer(n=self.n, gamma=self.gamma).law()


@dataclass(frozen=True)
class Hidden(ClippedLinear):
    _secret: int


class HasNoLaw(ClippedLinear):
    def law(self):
        return [(0, 1)]


class IgnoresItsGenerator(ClippedLinear):
    def draw(self, rng, size):
        return super().draw(np.random.default_rng(), size)


def with_control_on(witness):
    return replace(THEOREM, controls=[Control(statement="none", bound=lambda: 0, witness=witness)])


TRUE_CONTROL = Control(statement="true", bound=lambda: 0.5, witness=Memorizer(n=100, gamma=0.1))


@pytest.mark.parametrize(
    ("addition", "fault"),
    [
        ((UnderstatesGamma(), COIN), "is refuted: replacing row"),
        ((LeavesItsRange(), COIN), "not from 0 to the declared loss_range of 0.25"),
        ((UsesChance(), COIN), "not deterministic"),
        ((MixesItsBatch(), COIN), "in a batch"),
        ((HasOneLossASample(), COIN), r"must give \(4, 2\)"),
        ((TrustsItsLastPoint(), COIN), "is refuted"),
        ((TrustsItsFirstPoint(), COIN), "is refuted"),
        (MemorizesAllButItsLastPoint(), "is refuted"),
        ([THEOREM], "one addition at a time"),
        (with_control_on(HasAnotherLaw(10, 0.25)), "the law disagrees"),
        (
            with_control_on(RareFeature(n=10**4, gamma=0.1, threshold=6000)),
            "only where its claim holds",
        ),
        (replace(THEOREM, bound=lambda n, gamma: gamma + 1 / n), "is violated"),
        (InheritsAProof(lam=1), "the method stability"),
        (NearestNeighbour(), "proved gamma"),
        (MeanLabel, "not a class"),
        (SteeperThanItSays(10, 0.1), "is refuted"),
        (HasAnotherLaw(10, 0.25), "the law disagrees"),
        (HasNoLaw(10, 0.25), "must return an ExactLaw"),
        (IgnoresItsGenerator(10, 0.25), "all of its chance from the rng"),
        (replace(THEOREM, controls=[]), "has no control"),
        (replace(THEOREM, controls=[TRUE_CONTROL]), "is not refuted"),
        (replace(THEOREM, bound=lambda: 2), "is vacuous on memorizer"),
        (replace(THEOREM, bound=lambda n, gamma: 0.95 * gamma + n**-0.5), "a witness reaches"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_the_contract_names_each_defect(addition, fault):
    with pytest.raises(AssertionError, match=fault):
        check_contract(addition)


def test_a_gamma_that_is_attained_keeps_the_contract():
    assert check_contract((MeanLabel(), COIN, [3, 1000])) is None


@pytest.mark.parametrize(
    "added",
    [{"learners": [(UnderstatesGamma(), COIN, 50)]}, {"witnesses": [SteeperThanItSays(10, 0.1)]}],
)
def test_a_false_gamma_is_blamed_and_no_theorem_is(added):
    results = verify(**added, trials=50, jobs=1)
    assert [check.claim for check in results.unexpected] == ["own.stability"]
    assert {c.verdict for c in results.checks if c.claim != "own.stability"} == {"inapplicable"}


def test_a_claim_with_no_decided_check_is_not_called_safe():
    claim, learner = (
        replace(THEOREM, bound=lambda: 1e-9, controls=[]),
        (UnderstatesGamma(), COIN, 50),
    )
    results = verify(claims=[claim], learners=[learner], only="mine*@own*", trials=50, jobs=1)
    assert "says nothing about it" in results.lead[0]


def test_a_failing_learner_is_named():
    with pytest.raises(RunError, match=r"your learner.* not from 0 to the declared"):
        verify(learners=[(LeavesItsRange(), COIN)], jobs=1)


@pytest.mark.parametrize(
    ("added", "message"),
    [
        ({"claims": THEOREM}, "must be a list"),
        ({"claims": [lambda n: n]}, "objects of verification.Claim"),
        ({"claims": [THEOREM, THEOREM]}, "is taken"),
        ({"claims": [replace(THEOREM, id="stability.mean")]}, "is taken"),
        ({"learners": (MeanLabel(), COIN, 50)}, "each entry of learners"),
        (
            {"witnesses": [Hidden(50, 0.02, 1)], "claims": [with_control_on(Hidden(50, 0.02, 2))]},
            "both named own.hidden",
        ),
        ({"witnesses": [object()]}, "the method draw"),
        ({"learners": [MeanLabel(), MeanLabel()]}, "both named own.mean_label.anes96,n=100"),
        ({"learners": [(MeanLabel(), np.eye(2))]}, "estimators.Population"),
        ({"learners": [(MeanLabel(), COIN, 2.5)]}, "whole number"),
    ],
)
def test_bad_additions_are_refused(added, message):
    with pytest.raises(ValueError, match=message):
        verify(**added)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"id": "a b"}, "id must be"),
        ({"statistic": "abs_meen"}, "nearest is abs_mean"),
        ({"bound": lambda n, delta: n}, "takes delta"),
        ({"controls": [lambda n: n]}, "list of Control"),
    ],
)
def test_a_bad_claim_is_refused(change, message):
    with pytest.raises(ValueError, match=message):
        replace(THEOREM, **change)


@pytest.mark.parametrize(
    ("atoms", "message"),
    [
        ([], "at least one"),
        ([(2, 1)], "from -1 to 1"),
        ([(0, -1)], "probabilities from 0"),
        ([(0, 0.1)] * 10, "give them as Fractions"),
    ],
)
def test_atoms_that_are_no_law_are_refused(atoms, message):
    with pytest.raises(ValueError, match=message):
        ExactLaw.from_atoms(atoms)


def test_mass_that_the_atoms_leave_out_may_lie_anywhere():
    assert ExactLaw.from_atoms([(0, Fraction(3, 4))]).mean() == (Fraction(-1, 4), Fraction(1, 4))
