"""One audit: the model's own fit, its proved stability, and the search that could refute it."""

import functools
import time
from dataclasses import replace

import numpy as np

import bounds
from estimators import TrialError
from verification._audit.data import Data
from verification._audit.holdout import tested
from verification._audit.losses import BoundedLoss
from verification._audit.models import Derivation, Fit, Model, Sample
from verification._audit.refits import Probe, Refits
from verification._failures import RunError
from verification._guarantee import best_tail_bounds
from verification._harness.driver import Progress
from verification._text import number
from verification._types import Array

# Every learner that gets a γ ignores the order of its sample. A scikit-learn solver may not, but
# its γ is the exact minimiser's, and the solver's distance from that is added to the bound.
TAIL_BOUNDS = best_tail_bounds(symmetric=True)


def own_sample(data: Data, model: Model, seed: int) -> Sample:
    """Split the training draws. Their number and the seed alone decide which are set aside."""
    order = np.random.default_rng([seed, 3]).permutation(data.draws.holding(data.training))
    aside, fitted = np.split(order, [model.set_aside])
    return Sample(data.draws.copies(fitted), data.draws.rows_of(aside))


class Study:
    def __init__(
        self,
        data: Data,
        model: Model,
        sample: Sample,
        loss: BoundedLoss,
        n: int,
        delta: float,
        trials: int,
        seed: int,
        progress: Progress | None = None,
    ) -> None:
        self.data, self.model, self.sample, self.loss = data, model, sample, loss
        self.n, self.delta, self.trials, self.seed = n, delta, trials, seed
        self.progress = progress or (lambda stage, done, total: None)
        self.refits = Refits(model, loss, data.draws, sample.aside, n)
        self.neighbours = int(np.clip(trials // 4, 4, 32))
        rng = np.random.default_rng([seed, 1])

        # The guarantees are about a fit to n draws: the model itself, if that is its size.
        self.is_about_model = n == data.draws.size_of(sample.counts)
        self.fit, self.losses = self._fit(sample, rng)
        self.sample_at_n, self.fit_at_n, self.losses_at_n = sample, self.fit, self.losses
        if not self.is_about_model:
            self.sample_at_n = self.refits.resample(rng)
            self.fit_at_n, self.losses_at_n = self._fit(self.sample_at_n, rng)
        self.held_out = tested(self.fit, model.y, data, loss, delta)
        self.error_rate = None
        if model.y.dtype.kind != "f" and loss.name != "zero_one":
            mistakes = BoundedLoss.named("zero_one", None, model.y)
            self.error_rate = tested(self.fit, model.y, data, mistakes, delta)
        self.cautions = model.cautions(sample, np.random.default_rng([seed, 4]))
        self.obstacles, self.allowance = self._obstacles(), 0.0
        self.derivation = None if self.obstacles else self._derive()

    def _fit(self, sample: Sample, rng: np.random.Generator) -> tuple[Fit, Array]:
        """Return a fit and its loss on every row, and note how long both took."""
        started = time.perf_counter()
        try:
            fit = self.model.fit(sample, rng)
        except TrialError as error:
            raise RunError(error.cause) from error
        losses = self.refits.losses(fit)
        self.fit_seconds = time.perf_counter() - started
        return fit, losses

    def _obstacles(self) -> list[str]:
        own, of_loss = self.model.own_loss, []
        if self.loss.name == "zero_one":
            of_loss.append("the 0-1 loss is not Lipschitz: a small change can flip a prediction")
        elif own and self.loss.name != own:
            of_loss.append(f"γ is derived for the loss that the learner minimises, which is {own}")
        return self.model.obstacles(on_unseen_rows=self.is_about_model and not of_loss) + of_loss

    def _derive(self) -> Derivation | None:
        derivation = self.model.derive(self.n, self.sample.aside, self.loss)
        derivation = replace(derivation, loss_range=min(derivation.loss_range, self.loss.cap))
        try:
            self.allowance = 2 * self.fit_at_n.solver_error()
        except TrialError:
            self.obstacles.append("the fit's distance from the minimiser could not be certified")
            return None
        if self.bound(derivation, "best") < min(self.allowance, derivation.loss_range):
            self.obstacles.append(
                f"the solver's error could add {number(self.allowance)}, which is more than the "
                "bound (lower tol, or raise max_iter)"
            )
            return None
        return derivation

    def bound(self, known: Derivation, method: str) -> float:
        given = {"gamma": known.gamma, "loss_range": known.loss_range, "delta": self.delta}
        return float(bounds.tail(n=self.n, method=method, symmetric=True, **given))  # type: ignore[arg-type]

    @functools.cached_property
    def probe(self) -> Probe:
        rng, is_proved = np.random.default_rng([self.seed, 2]), self.derivation is not None
        progress = functools.partial(self.progress, "neighbouring samples")
        try:
            return self.refits.probe(self.losses_at_n, self.neighbours, is_proved, rng, progress)
        except Exception as error:
            raise RunError(f"a fit to a neighbouring sample failed: {error}") from error
