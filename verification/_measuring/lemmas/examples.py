"""Small examples that attain a stability constant, or break a statement, in rational arithmetic."""

import itertools
import math
from collections import Counter
from collections.abc import Callable, Sequence
from fractions import Fraction

_HALF = Fraction(1, 2)

SLOPES: dict[str, Callable[[Fraction], Fraction]] = {
    "huber": lambda w: _clip(w, Fraction(1)),
    "absolute": lambda w: Fraction(1 if w > 0 else -1) if w else Fraction(0),
}


def _clip(value: Fraction, limit: Fraction) -> Fraction:
    return max(-limit, min(limit, value))


def _linear_loss_change(n: int, fit: Callable[[Fraction], Fraction]) -> Fraction:
    """The loss is 1/2 + z w, for z = +-1 and |w| <= 1/2, and `fit` maps the mean z to w."""
    weights = [fit(Fraction(2 * plus - n, n)) for plus in range(n + 1)]
    return max(abs(a - b) for a, b in itertools.pairwise(weights))


def linear_erm_change(n: int, lam: Fraction) -> Fraction:
    """Return the exact stability of regularized ERM on the linear loss."""
    return _linear_loss_change(n, lambda mean: _clip(-mean / lam, _HALF))


def linear_descent_change(n: int, step: Fraction, steps: int) -> Fraction:
    """Return the exact stability of projected gradient descent on the linear loss."""

    def fit(mean: Fraction) -> Fraction:
        w = Fraction(0)
        for _ in range(steps):
            w = _clip(w - step * mean, _HALF)
        return w

    return _linear_loss_change(n, fit)


def _linear_sgd(points: Sequence[int], step: Fraction) -> Fraction:
    """Return the weight after one projected step on each point in turn."""
    w = Fraction(0)
    for z in points:
        w = _clip(w - step * z, _HALF)
    return w


def linear_averaged_sgd_change(n: int, step: Fraction, steps: int) -> Fraction:
    """Return the exact stability of projected SGD on the linear loss, averaged over its draws."""
    ends = {draws: _linear_sgd(draws, step) for draws in itertools.product((-1, 1), repeat=steps)}

    def fit(mean: Fraction) -> Fraction:
        terms = (w * math.prod((1 + z * mean) / 2 for z in draws) for draws, w in ends.items())
        return sum(terms, Fraction(0))

    return _linear_loss_change(n, fit)


def linear_fixed_order_sgd_change(n: int, step: Fraction, epochs: int) -> Fraction:
    """Return the exact stability of projected SGD on the linear loss, in the sample's own order."""
    samples = itertools.product((-1, 1), repeat=n)
    ends = {sample: _linear_sgd(sample * epochs, step) for sample in samples}
    return max(
        abs(w - ends[(*sample[:i], -sample[i], *sample[i + 1 :])])
        for sample, w in ends.items()
        for i in range(n)
    )


def descent_change(others: str, n: int, step: Fraction, steps: int) -> Fraction:
    """Return how far apart two unprojected runs from 0 end, which is the change in the loss w.

    One loss is +w in one run and -w in the other. The other n - 1 have the slope `SLOPES[others]`.
    """
    ends = []
    for sign in (1, -1):
        w = Fraction(0)
        for _ in range(steps):
            w -= step * (sign + (n - 1) * SLOPES[others](w)) / n
        ends.append(w)
    return abs(ends[0] - ends[1])


def randomized_response_change(odds: Fraction) -> Fraction:
    """Return the stability of repeating one sample point's label at these odds, under 0-1 loss."""
    wrong = {
        (label, z): (1 if label == z else odds) / (1 + odds) for label in (0, 1) for z in (0, 1)
    }
    return max(abs(wrong[0, z] - wrong[1, z]) for z in (0, 1))


def spelling_mean(sample: Sequence[int]) -> Fraction:
    """Return the exact sample mean of q(i) = (n + 1)**-i, on points 1, 2, and so on."""
    n, top = len(sample), max(sample)
    return Fraction(sum((n + 1) ** (top - i) for i in sample), n * (n + 1) ** top)


def read_sample(mean: Fraction, n: int, size: int) -> Counter[int]:
    """Recover a sample from `spelling_mean`: in base n + 1, digit i of the sum counts point i."""
    digits, counts = int(mean * n * (n + 1) ** size), Counter[int]()
    for point in range(size, 0, -1):
        digits, counts[point] = divmod(digits, n + 1)
    return +counts
