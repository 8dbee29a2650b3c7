"""The statistics of the gap that a user's bound can be about, and what is known of each."""

import functools
from collections.abc import Callable
from dataclasses import dataclass

import bounds
from verification._statistics.moments import AbsMean, SecondMoment, SizeOfMean
from verification._statistics.quantiles import Quantile
from verification._statistics.statistic import Statistic
from verification._topics.stability.instances import GAP


@dataclass(frozen=True)
class Quantity:
    symbol: str
    statistic: Statistic
    upper: Callable[..., float]  # the best proved bound, for a loss in [0, 1]
    lower: Callable[..., float]  # what the best witness is proved to reach
    power: int = 1  # it scales as this power of the loss's range
    sweeps: tuple[str, ...] = ()


def _tail(n: float, gamma: float, delta: float, two_sided: bool = False) -> float:
    return float(bounds.tail(n=n, gamma=gamma, delta=delta, two_sided=two_sided))


QUANTITIES = {
    "mean": Quantity("|EΔ|", SizeOfMean(GAP), bounds.mean, bounds.mean_lower),
    "abs_mean": Quantity(
        "E|Δ|", AbsMean(GAP), functools.partial(bounds.moment, p=1), bounds.mean_lower
    ),
    "second_moment": Quantity(
        "EΔ²",
        SecondMoment(GAP),
        bounds.second_moment,
        functools.partial(bounds.second_moment_lower, method="best"),
        power=2,
    ),
    "tail": Quantity("q(Δ)", Quantile(GAP), _tail, bounds.tail_lower, sweeps=("delta",)),
    "abs_tail": Quantity(
        "q(|Δ|)",
        Quantile(GAP, absolute=True),
        functools.partial(_tail, two_sided=True),
        bounds.tail_lower,
        sweeps=("delta",),
    ),
}
