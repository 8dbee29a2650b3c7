"""A model's loss on held-out rows, with an upper limit that is valid at every sample size."""

import math

import numpy as np
from scipy.optimize import brentq
from scipy.special import logsumexp

from verification._audit.losses import BoundedLoss
from verification._results.audit import HeldOut
from verification._statistics.intervals import clopper_pearson
from verification._text import number, rounded_up
from verification._types import Array


def held_out(losses: Array, loss: BoundedLoss, delta: float) -> HeldOut:
    if loss.name == "zero_one":
        method, upper = (
            "Clopper–Pearson",
            clopper_pearson(int(losses.sum()), len(losses), 2 * delta)[1],
        )
    else:
        method, upper = "a mixture of bets", loss.cap * upper_mean(losses / loss.cap, delta)
    return HeldOut(
        loss=losses.mean(), upper=upper, confidence=1 - delta, rows=len(losses), method=method
    )


def upper_mean(values: Array, delta: float) -> float:
    """Bound the mean m of independent values in [0, 1] from above, except with probability delta.

    For each bet b, the product of 1 - b + b (1 - x) / (1 - m) has mean 1 at the true m, and rises
    with m. By Markov's inequality, its average over fixed bets reaches 1 / delta that rarely.
    """
    bets = np.append(0.95, 2.0 ** -np.arange(0.5, 1 + math.log2(len(values)) / 2))

    def evidence(m: float) -> float:
        logs = [np.log1p(bet * (m - values) / (1 - m)).sum() for bet in bets]
        return float(logsumexp(logs) - math.log(len(bets) / delta))

    top = 1 - 1e-9
    return float(brentq(evidence, 0.0, top, xtol=1e-13)) + 1e-12 if evidence(top) > 0 else 1.0


def sentence(loss: BoundedLoss, result: HeldOut, training_rows: int) -> str:
    title = f"capped {loss.title}" if loss.is_cut else loss.title
    return (
        f"Fitted on {training_rows:,} rows and tested on {result.rows:,} held-out ones, the "
        f"model's {loss} is {number(result.loss)}; with {100 * result.confidence:.10g}% "
        f"confidence its true {title} is at most "
        f"{rounded_up(result.upper)}, assuming that the rows are independent draws from the "
        "distribution on which it will be used."
    )
