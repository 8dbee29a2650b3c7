"""The n and lam that regularized ERM needs for a target, worked out and put in words."""

import bisect
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import bounds
from verification._guarantee import least_tail
from verification._text import number, rounded_up
from verification._types import LARGEST_COUNT


@dataclass(frozen=True)
class LearnerPlan:
    delta: float
    radius: float
    lipschitz: float
    loss_range: float
    method: str

    def gap(self, n: Any, lam: Any) -> Any:
        gamma = bounds.erm_stability(n=n, lam=lam, lipschitz=self.lipschitz)
        return bounds.tail(
            n=n,
            gamma=gamma,
            delta=self.delta,
            loss_range=self.loss_range,
            method=self.method,
            symmetric=True,
        )

    def excess(self, n: Any, lam: float | None) -> tuple[float, float]:
        """Return the bound and lam. If that is None, take the best one, to three digits."""
        lam = lam or float(number(bounds.best_erm_lam(n=n, **vars(self))))
        return bounds.erm_excess_risk(n=n, lam=lam, **vars(self)), lam

    def for_gap(self, target: float, n: int | None, lam: float | None) -> list[str]:
        options: dict[str, Any] = {
            "delta": self.delta,
            "loss_range": self.loss_range,
            "method": self.method,
            "symmetric": True,  # ERM ignores the order of its sample
        }
        notes = [
            "A larger lam lowers the gap and raises the training loss; --excess weighs the two."
        ]
        if n is None:

            def gamma(size: int) -> float:
                return bounds.erm_stability(n=size, lam=lam or size**-0.5, lipschitz=self.lipschitz)

            try:
                n = int(bounds.sample_size(gap=target, gamma=gamma, **options))
            except ValueError as error:
                # If the fault is an argument's, this raises it.
                bounds.tail(n=1, gamma=0, **options)
                return [f"None exists: {error}."]
            if not lam:
                notes.insert(0, "That takes lam = 1/sqrt(n); fix --lam or --n for another.")
                lam = float(rounded_up(n**-0.5))
        elif lam is None:
            if (floor := bounds.tail(n=n, gamma=0, **options)) >= target:
                return [
                    f"No lam exists: at n = {n:,}, sampling error alone gives a bound of "
                    f"{floor:.3g}."
                ]
            steps = _least(lambda s: self.gap(n, 10.0 ** (s / 1000)) <= target, -30_000, 30_000)
            lam = float(rounded_up(10.0 ** (steps / 1000)))
        return [self._outcome(n, lam, self.gap(n, lam), target, self.delta), *notes]

    def for_excess(self, target: float, n: int | None, lam: float | None) -> list[str]:
        if n is None:
            least = self.excess(LARGEST_COUNT, lam)[0]
            if lam and (bias := lam * self.radius**2 / 2) >= target:
                return [f"No n exists: at lam = {lam:g}, the bias lam R^2/2 alone is {bias:.3g}."]
            if least > target:
                return [f"No n up to 2**53 is enough: the bound there is {least:.3g}."]
            n = _least(lambda size: self.excess(size, lam)[0] <= target, 1, LARGEST_COUNT)
        bound, best = self.excess(n, lam)
        lines = [self._outcome(n, best, bound, target, self.delta / 2)]
        if bound >= self.loss_range:
            lines.append("That bound is vacuous.")
        if bound > target and lam is None:
            lines.append(
                "No lam exists at this n, as that one is the best. Leave out --n to find one."
            )
        return lines

    def _outcome(self, n: int, lam: float, bound: float, target: float, delta: float) -> str:
        gamma = bounds.erm_stability(n=n, lam=lam, lipschitz=self.lipschitz)
        point = {"n": n, "gamma": gamma, "delta": delta, "loss_range": self.loss_range}
        _, method, derived = least_tail(self.method, symmetric=True, **point)
        verdict = "meets" if bound <= target else "misses"
        own = " (derived by gapcheck, and not peer-reviewed)" if derived else ""
        return (
            f"n = {n:,} and lam = {number(lam, 15)} give a bound of {rounded_up(bound)}, which "
            f"{verdict} the target.\nThat is by the method {method}{own}."
        )


def _least(holds: Callable[[int], bool], low: int, high: int) -> int:
    """Return the least integer from `low` on at which a monotone condition holds, or `high`."""
    return low + bisect.bisect_left(range(low, high), True, key=holds)
