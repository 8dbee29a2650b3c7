"""`gapcheck plan learner`."""

from typing import Annotated

import typer

from bounds._arguments import at_least, positive
from estimators import RegularizedERM
from verification._cli.options import whole_number
from verification._text import number
from verification._topics.applications.planning import LearnerPlan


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
    method: Annotated[
        str, typer.Option(help="The tail bound to use, as `gapcheck bound` names them.")
    ] = "best",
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

    problem = LearnerPlan(delta, radius, lipschitz, width, method)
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
