"""gapcheck's own learners in an audit."""

import functools
import math
import re
from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit

from estimators import GradientDescent, RegularizedERM, TrialError
from verification._arguments import positive, whole
from verification._audit import empty, tuning
from verification._audit.data import Data
from verification._audit.draws import Draws
from verification._audit.losses import BoundedLoss, Output, span
from verification._audit.models import Derivation, Fit, Sample
from verification._audit.preparation import UNIT_ROWS, Columns, as_population, draws_to_set_aside
from verification._guarantee import proved_stability
from verification._text import counted, nearest, number
from verification._types import LARGEST_SAMPLE, Array, Rows

PARAMETERS = {
    "logistic": ("lam", "C", "radius"),
    "ridge": ("lam", "alpha"),
    "svm": ("lam", "C", "radius"),
    "gd": ("step", "steps", "radius"),
}
_LOSSES = {"logistic": "logistic", "ridge": "squared", "svm": "hinge"}
_SPARSE_COST = 100  # of a cell in a sparse fit, in cells of a dense one
TUNED = "cv"  # the value of lam that asks for cross-validation


class LinearModel:
    def __init__(
        self, name: str, params: Mapping[str, Any], data: Data, impute: str | None = None
    ) -> None:
        valid = PARAMETERS[name]
        for key in params:
            if key not in valid:
                raise ValueError(
                    f"{name} takes the parameters {', '.join(valid)}; got {key!r}"
                    + nearest(key, valid)
                )
        if "lam" in params and params.keys() & {"C", "alpha"}:
            raise ValueError(f"give {name} either lam or {valid[1]}, not both")
        self.name, self.params, self.draws = name, dict(params), data.draws
        self.is_tuned = isinstance(params.get("lam"), str)
        if self.is_tuned and self.params.pop("lam") != TUNED:
            raise ValueError(
                f"lam must be a positive number, or {TUNED} to choose it by cross-validation; "
                f"got {params['lam']!r}"
            )
        self.classifies = name in ("logistic", "svm") or data.is_text
        self.classifies |= name == "gd" and len(np.unique(data.target)) == 2
        self.loss = _LOSSES.get(name, "logistic" if self.classifies else "squared")
        self.own_loss = "log" if self.loss == "logistic" else self.loss

        self.y: NDArray[Any]
        if self.classifies:
            labels, self.y = data.classes()
            if len(labels) > 2:
                raise ValueError(
                    f"{name} takes two labels, and {data.target_name!r} has {len(labels)}; for "
                    "more, use a learner such as sklearn.linear_model:LogisticRegression"
                )
        else:
            if "radius" in params:
                raise ValueError("radius is for classifiers only")
            self.y = data.quantities()

        if impute == "none" and (cells := empty.listed(data.features)):
            raise ValueError(
                f"{name} cannot take empty cells, and the table has {cells}; choose another "
                "--impute, or --drop-empty"
            )
        self.columns = Columns.of(data.features, impute or empty.USUAL)
        self.imputation = empty.statement(data.features, self.columns.impute, "the rows set aside")
        training = len(self.draws.holding(data.training))
        self.set_aside = draws_to_set_aside(training)
        learner = self.learner(training - self.set_aside)
        self.description = f"{name}: {learner!r}"
        if self.is_tuned:
            self.description = re.sub(r"lam=[^,)]+", f"lam={TUNED!r}", self.description)
        learner.fit(UNIT_ROWS)  # loads the solver, so that the time of the next fit is typical

    @property
    def preparation(self) -> str:
        aside = counted(self.set_aside, f"training {self.draws.noun}")
        text = (
            f"The preparation is fixed on {aside} that the fit "
            "never sees. Numeric columns are standardized, each category gets a column of 0s and "
            "1s, and a column of 1s gives a penalised intercept. Rows are divided by the largest "
            "norm among those set aside, and a longer row is shortened to norm 1."
        )
        if not self.classifies:
            text += (
                " The targets are centred at their mean on the rows set aside. For the fit, a "
                "target is cut off if it is farther from that mean than their whole range."
            )
        if self.draws.are_groups:
            text += " In the fit each group counts the same, so a row has the weight 1/its size."
        if self.is_tuned:
            text += (
                f" The penalty λ is chosen by {tuning.FOLDS}-fold cross-validation on the "
                f"{self.draws.noun}s that are fitted."
            )
        return (
            text
            + f" Every trial sets aside {self.draws.noun}s of its own, and repeats all of this."
        )

    @property
    def offers(self) -> tuple[Output, ...]:
        if not self.classifies:
            return ("value",)
        if self.loss == "logistic":
            return ("label", "score", "probabilities")
        return ("label", "score")

    def learner(self, n: int, lam: float | None = None) -> RegularizedERM | GradientDescent:
        """Return the learner for a sample of n draws. `lam` replaces the user's penalty."""
        given, n = self.params, whole("n", n, 1, LARGEST_SAMPLE)
        shared = {"loss": self.loss, "radius": given.get("radius")}
        if self.name == "gd":
            step = given.get("step", 4 if self.loss == "logistic" else 1)
            return GradientDescent(step=step, steps=given.get("steps", 100), **shared)  # type: ignore[arg-type]
        usual = positive("alpha", given.get("alpha", 1)) / (positive("C", given.get("C", 1)) * n)
        return RegularizedERM(lam=lam or given.get("lam", usual), **shared)  # type: ignore[arg-type]

    def usual_trials(self, n: int) -> int:
        learner = self.learner(n)
        passes = learner.steps if isinstance(learner, GradientDescent) else 20
        work = self.columns.size * (1000 if self.loss == "hinge" else passes)
        if self.columns.table.is_wide:
            work *= _SPARSE_COST
        most = 400
        if self.is_tuned:  # a search takes about 20 fits
            work, most = 20 * work, 50
        return int(np.clip(2e9 / work, 10, most))

    def _centre_and_spread(self, aside: Rows) -> tuple[float, float]:
        """Return what is subtracted from a target, and what it is then divided by."""
        if self.classifies:
            return 0.5, 0.5
        return float(self.y[aside].mean()), span(self.y[aside])

    def fit(self, sample: Sample, rng: np.random.Generator) -> Fit:
        counts, X = sample.all_counts, self.columns.prepared(sample.aside)
        lam = None
        if self.is_tuned:
            found = self._search(X, sample, rng)
            lam = found[1].lam if found else 1 / self.draws.size_of(counts)
        scores = self._scores(X, sample.aside, lam, counts)
        return Fit(functools.partial(self._outputs, sample.aside, scores), tuned_lam=lam)

    def _scores(self, X: Any, aside: Rows, lam: float | None, counts: Array) -> Array:
        """Fit the weights w to these copies of the prepared rows, and return w.x for every row."""
        centre, spread = self._centre_and_spread(aside)
        rows = np.flatnonzero(counts)
        targets = (self.y[rows] - centre).clip(-spread, spread) / spread
        sample = as_population(X[rows], targets, self.draws.weights(counts)[rows])
        return np.asarray(X @ self.learner(self.draws.size_of(counts), lam).fit(sample))

    def _outputs(self, aside: Rows, scores: Array, kind: Output) -> NDArray[Any]:
        if kind == "probabilities":
            return np.column_stack([expit(-scores), expit(scores)])
        if kind == "value":
            centre, spread = self._centre_and_spread(aside)
            return centre + spread * scores
        return scores if kind == "score" else (scores > 0).astype(int)

    def _losses(self, name: str, aside: Rows, scores: Array) -> Array:
        loss = BoundedLoss.named(name, None, self.y[aside])
        return loss.of(self._outputs(aside, scores, loss.reads), self.y)

    def _search(
        self, X: Any, sample: Sample, rng: np.random.Generator, announce: bool = False
    ) -> tuple[tuning.Tried, tuning.Tried] | None:
        counts = sample.all_counts
        fit = functools.partial(self._scores, X, sample.aside)
        losses = functools.partial(self._losses, self.own_loss, sample.aside)
        usual = 1 / self.draws.size_of(counts)
        return tuning.search(fit, losses, counts, self.draws, usual, rng, announce)

    def cautions(self, sample: Sample, rng: np.random.Generator) -> list[str]:
        """Say so if the penalty is the default, and cross-validation finds a much better one."""
        if self.name == "gd" or self.is_tuned or self.params.keys() & {"lam", "C", "alpha"}:
            return []
        try:
            found = self._search(self.columns.prepared(sample.aside), sample, rng, announce=True)
        except TrialError:
            return []
        if found is None:
            return []
        default, best = found
        draws, aside, counts = self.draws, sample.aside, sample.counts
        loss, weights = BoundedLoss.named(self.own_loss, None, self.y[aside]), draws.weights(counts)
        fitted = draws.holding(np.flatnonzero(counts))
        before, after = (draws.means(self._losses(loss.name, aside, x.scores)) for x in found)
        constant = loss.of_best_constant(self.y, weights / weights.sum())
        if not tuning.costs_much(before[fitted], after[fitted], constant):
            return []
        text = (
            f"The default penalty costs much here. In cross-validation on the training rows, the "
            f"{loss.title} is {number(default.loss, 2)} at its λ = {number(default.lam, 2)}, and "
            f"{number(best.loss, 2)} at λ = {number(best.lam, 2)}"
        )
        if self.classifies:
            wrong = (draws.mean(self._losses("zero_one", aside, x.scores), counts) for x in found)
            text += "; the error rates are " + " and ".join(number(rate, 2) for rate in wrong)
        return [
            f"{text}. --param lam={TUNED} chooses λ in that way. A λ that these rows chose gets no "
            "stability guarantee, even if you then pass it as a number."
        ]

    def obstacles(self, on_unseen_rows: bool) -> list[str]:
        if self.is_tuned:
            return ["λ is chosen by cross-validation, which is a fitted step that no γ covers"]
        if self.name != "gd" or self.classifies:
            return []
        if _values_without_one_draw(self.y, self.draws) <= 2:
            noun = self.draws.noun
            return [
                f"gd classifies a target that has two values, and one replaced {noun} could leave "
                f"this one with two (mend that {noun}, or use ridge)"
            ]
        return []

    def derive(self, n: int, aside: Rows, loss: BoundedLoss) -> Derivation:
        # The constants are the same for every population whose rows have norm at most 1.
        learner = self.learner(n)
        known, gamma = learner.constants(UNIT_ROWS), proved_stability(learner, UNIT_ROWS, n).gamma
        if isinstance(learner, RegularizedERM):
            text = f"γ = 2L²/(λn) plus the solver's certified error, with λ = {number(learner.lam)}"
        else:
            text = f"γ = 2L²ηT/n, with η = {number(learner.step)}, T = {learner.steps:,}"
        text += (
            f" and L = {number(known.lipschitz)} for weights of norm up to {number(known.radius)}."
        )
        if self.draws.are_groups:
            text += " Here n counts groups, and a group's mean loss has the same L as a row's."
        radius, lipschitz = known.radius, known.lipschitz
        if self.loss != "squared":
            return Derivation(gamma, known.loss_range, text, radius, lipschitz)
        text += " That is for half the squared error of a target in [−1, 1]"
        if self.classifies:
            text += ", so it is doubled."
            return Derivation(2 * gamma, 2 * known.loss_range, text, radius, 2 * lipschitz)
        # An unseen target may lie anywhere, so only the cap limits the slope of its loss.
        slope = 2 * math.sqrt(loss.cap) * self._centre_and_spread(aside)[1]
        text += (
            f". The weights move by at most γ/L, and the capped loss by {number(slope)} times as "
            "much, whatever the target is."
        )
        return Derivation(slope * gamma / lipschitz, loss.cap, text, radius, slope)


def _values_without_one_draw(y: Array, draws: Draws) -> int:
    """Return the fewest distinct targets that are left when one draw is taken away."""
    codes = np.unique(y, return_inverse=True)[1]
    value, draw = np.divmod(np.unique(codes * draws.count + draws.of_row), draws.count)
    holders = np.bincount(value)
    return len(holders) - int(np.bincount(draw[holders[value] == 1], minlength=1).max())
