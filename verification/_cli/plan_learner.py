"""`gapcheck plan learner`."""

from dataclasses import dataclass
from decimal import ROUND_UP, Context
from typing import Annotated, Any

import numpy as np
import typer

import bounds
from bounds._arguments import LARGEST_COUNT, at_least, positive
from bounds._search import first_true
from estimators import RegularizedERM
from verification._cli.options import whole_number
from verification._text import number


def learner(
    gap: Annotated[float | None, typer.Option(help="Target for true less empirical risk.")] = None,
    excess: Annotated[
        float | None,
        typer.Option(
            "--excess", "--excess-risk", help="Target for true risk less the best in the ball."
        ),
    ] = None,
    n: Annotated[int | None, whole_number("Fix the sample size.", "--n")] = None,
    lam: Annotated[float | None, typer.Option(help="Fix the regularization.")] = None,
    delta: Annotated[float, typer.Option(help="The chance allowed of missing the target.")] = 0.05,
    radius: Annotated[float, typer.Option(help="Radius of the ball of weights.")] = 1.0,
    loss: Annotated[
        str | None,
        typer.Option(
            help="logistic, squared or hinge, on features of norm at most 1; by default any "
            "convex, 1-Lipschitz loss in [0, 1]."
        ),
    ] = None,
) -> None:
    """Find the n and lam that regularized ERM needs."""
    if (gap is None) == (excess is None):
        raise ValueError("give one target: --gap or --excess")
    for name, value in {"gap": gap, "excess": excess, "lam": lam, "radius": radius}.items():
        positive(name, 1.0 if value is None else value)
    at_least("lam", lam or 1.0, 1e-50)
    lipschitz = width = 1.0
    if loss is not None:
        shape = RegularizedERM(loss=loss, lam=1, radius=radius)._loss
        lipschitz, width = shape.lipschitz(radius), shape.width(radius)

    problem = _Problem(delta, radius, lipschitz, width)
    goal = f"a gap of at most {gap:g}" if gap else f"an excess risk of at most {excess:g}"
    lines = problem.for_gap(gap, n, lam) if gap else problem.for_excess(excess or 0.0, n, lam)
    if (gap or excess or 0.0) >= width:
        lines = ["The target is vacuous: the loss's range alone gives it, for any n and lam."]
    print(
        f"Target: {goal}, except with probability {number(delta, 15)}.",
        f"Proved for the exact minimiser of mean loss + (lam/2)|w|^2 over |w| <= {radius:g}, with "
        "no intercept.",
        f"L = {lipschitz:.4g} and B = {width:.4g}"
        + (", for |x| <= 1 and |y| <= 1" if loss else "")
        + ". It does not cover an unconstrained fit.\n",
        *lines,
        sep="\n",
    )


@dataclass(frozen=True)
class _Problem:
    delta: float
    radius: float
    lipschitz: float
    loss_range: float

    def gap(self, n: Any, lam: Any) -> Any:
        gamma = bounds.erm_stability(n=n, lam=lam, lipschitz=self.lipschitz)
        return bounds.tail(n=n, gamma=gamma, delta=self.delta, loss_range=self.loss_range)

    def excess(self, n: Any, lam: float | None) -> tuple[float, float]:
        """Return the bound and lam. If that is None, take the best one, to three digits."""
        lam = lam or float(number(bounds.best_erm_lam(n=n, **vars(self))))
        return bounds.erm_excess_risk(n=n, lam=lam, **vars(self)), lam

    def for_gap(self, target: float, n: int | None, lam: float | None) -> list[str]:
        options: dict[str, Any] = {"delta": self.delta, "loss_range": self.loss_range}
        notes = [
            "A larger lam lowers the gap and raises the training loss; --excess weighs the two."
        ]
        if n is None:

            def gamma(size: int) -> float:
                return bounds.erm_stability(n=size, lam=lam or size**-0.5, lipschitz=self.lipschitz)

            try:
                n = int(bounds.sample_size(gap=target, gamma=gamma, **options))
            except ValueError as error:
                bounds.tail(
                    n=1, gamma=0, **options
                )  # raises instead, if the fault is an argument's
                return [f"None exists: {error}."]
            notes = (
                notes
                if lam
                else ["That takes lam = 1/sqrt(n); fix --lam or --n for another.", *notes]
            )
            lam = lam or _rounded_up(n**-0.5)
        elif lam is None:
            if (floor := bounds.tail(n=n, gamma=0, **options)) >= target:
                return [
                    f"No lam exists: at n = {n:,}, sampling error alone gives a bound of "
                    f"{floor:.3g}."
                ]
            steps = first_true(lambda s: self.gap(n, 10.0 ** (s / 1000)) <= target, -30_000, 30_000)
            lam = _rounded_up(10.0 ** (int(steps) / 1000))
        return [_outcome(n, lam, self.gap(n, lam), target), *notes]

    def for_excess(self, target: float, n: int | None, lam: float | None) -> list[str]:
        if n is None:
            least = self.excess(LARGEST_COUNT, lam)[0]
            if lam and (bias := lam * self.radius**2 / 2) >= target:
                return [f"No n exists: at lam = {lam:g}, the bias lam R^2/2 alone is {bias:.3g}."]
            if least > target:
                return [f"No n up to 2**53 is enough: the bound there is {least:.3g}."]
            n = int(
                first_true(
                    lambda size: np.array(self.excess(size, lam)[0] <= target), 0, LARGEST_COUNT
                )
            )
        bound, best = self.excess(n, lam)
        lines = [_outcome(n, best, bound, target)]
        lines += ["That bound is vacuous."] * (bound >= self.loss_range)
        if bound > target and lam is None:
            lines.append(
                "No lam exists at this n, as that one is the best. Leave out --n to find one."
            )
        return lines


def _rounded_up(value: float) -> float:
    return float(Context(3, ROUND_UP).create_decimal(repr(value)))


def _outcome(n: int, lam: float, bound: float, target: float) -> str:
    verdict = "meets" if bound <= target else "misses"
    shown = f"a bound of {number(_rounded_up(bound))}"
    return f"n = {n:,} and lam = {number(lam, 15)} give {shown}, which {verdict} the target."
