"""How many queries defeat the Gaussian mechanism: measured, fitted and drawn."""

import itertools
import math
from dataclasses import dataclass

import numpy as np

import bounds
from estimators import GaussianNoise, attack_until_won
from verification._execution.evidence import Evidence
from verification._instances.protocols import Column
from verification._instances.simple import Repeated
from verification._results import CurvePanel, FigureRecord
from verification._topics.curves import curve
from verification._types import Array

# Small enough that the answers stay within eps, so that the game is lost by overfitting.
_NOISE_PER_EPS = 1 / 5
_MOST_ROUNDS = 10**6
_EPSILONS = (0.18, 0.25, 0.33)
_DELTA = 0.05


@dataclass(frozen=True)
class Barrier:
    """A trial plays one game in each cell of a grid over n and eps, and fits the two exponents."""

    sizes: tuple[int, ...]

    @property
    def cells(self) -> dict[str, tuple[int, float]]:
        grid = itertools.product(self.sizes, _EPSILONS)
        return {f"k at n={n}, eps={eps}": (n, eps) for n, eps in grid}

    @property
    def instance(self) -> Repeated:
        # A least-squares slope is at most the range of ln k over the spacing of its regressor.
        steepest = math.log(_MOST_ROUNDS) / math.log(_EPSILONS[2] / _EPSILONS[1])
        columns = dict.fromkeys(("n_exponent", "eps_exponent"), Column(-steepest, steepest))
        columns |= dict.fromkeys(self.cells, Column(1, _MOST_ROUNDS))
        name = f"sharpened.vs.gaussian_noise.grid,n={'+'.join(map(str, self.sizes))}"
        seconds = 1e-10 * max(self.sizes) ** 3
        return Repeated(name, {"sigma_over_eps": _NOISE_PER_EPS}, columns, self._trial, 1, seconds)

    def _trial(self, rng: np.random.Generator) -> dict[str, float]:
        from statsmodels.regression.linear_model import OLS

        rounds: dict[str, float] = {}
        for cell, (n, eps) in self.cells.items():
            mechanism = GaussianNoise(sigma=_NOISE_PER_EPS * eps)
            game = attack_until_won(n=n, eps=eps, k=_MOST_ROUNDS, mechanism=mechanism, rng=rng)
            if not game.lost_by(eps):
                raise RuntimeError(f"the analyst had not won after {game.rounds:,} rounds")
            rounds[cell] = game.rounds
        regressors = np.log([(math.e, n, eps) for n, eps in self.cells.values()])
        _, in_n, in_eps = OLS(np.log(list(rounds.values())), regressors).fit().params
        return rounds | {"n_exponent": in_n, "eps_exponent": in_eps}

    def figure(self, evidence: Evidence) -> FigureRecord | None:
        if self.instance not in evidence:
            return None
        values = evidence.values(self.instance)
        medians = {point: np.median(values[cell]) for cell, point in self.cells.items()}
        # The grid is balanced, so the mean of the trials' exponents is the fit to all the games.
        in_n, in_eps = (
            f"{v.mean():.2f} ± {v.std() / math.sqrt(max(1, len(v) - 1)):.2f}"
            for v in (values["n_exponent"], values["eps_exponent"])
        )

        def estimate(n: Array, eps: float) -> Array:
            return np.asarray(
                bounds.estimated_sharpened_rounds(n=n, eps=eps, sigma=_NOISE_PER_EPS * eps)
            )

        eps, n = _EPSILONS[1], np.geomspace(300, 1e8, 23)
        proved = []
        for style, record in enumerate(r for r in bounds.CATALOG["query_width"] if r.in_best):
            capacity = bounds.query_capacity(n=n, width=eps / 2, delta=_DELTA, method=record.name)
            proved.append(curve(f"proved: {record.marked_label}", "upper", style, n, capacity))
        measured = [
            (
                f"attack wins, measured at ε = {e}",
                style,
                np.array([medians[s, e] for s in self.sizes]),
            )
            for style, e in enumerate(_EPSILONS)
        ]
        guess, near = "attack wins, estimated", np.geomspace(10, 1000, 9)
        against_n = CurvePanel(
            title=f"ε = {eps}",
            x_label="n",
            y_label="queries, k",
            series=[
                *proved,
                curve(guess, "estimate", 0, n, estimate(n, eps)),
                curve(measured[1][0], "measured", 1, self.sizes, measured[1][2]),
            ],
        )
        collapsed = CurvePanel(
            title="every n and ε",
            x_label="n ε²",
            y_label="queries, k",
            series=[
                curve(guess, "estimate", 0, near, estimate(near / eps**2, eps)),
                *(
                    curve(
                        label, "measured", style, np.multiply(self.sizes, _EPSILONS[style] ** 2), k
                    )
                    for label, style, k in measured
                ),
            ],
        )
        return FigureRecord(
            name="barrier",
            title="The barrier",
            caption="Markers are the median k at which the sharpened analyst defeats Gaussian "
            "noise with σ = ε/5, and the dotted line is a first-order estimate of it. The "
            "coloured lines are the queries in [−1, 1] that each mechanism is proved to answer "
            f"within ε, at δ = {_DELTA} and at its own best m or σ. Splitting and rounding rise "
            "as n. The Gaussian lines rise as n², up to logarithms, which is as fast as the "
            "attack allows. On the right, games at different ε fall on one curve in nε². The "
            f"fitted exponents, with their standard errors, are {in_n} for n and {in_eps} for ε.",
            columns=2,
            panels=[against_n, collapsed],
            topic="adaptive",
        )
