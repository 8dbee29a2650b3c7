"""The marks problem: a convex problem on which uniform convergence fails."""

import hashlib
from dataclasses import dataclass

from estimators._population import InfinitePopulation


@dataclass(frozen=True)
class MarksPopulation(InfinitePopulation):
    """What `marks_population` returns."""

    @property
    def key(self) -> str:
        return hashlib.sha256(b"marks").hexdigest()


def marks_population() -> MarksPopulation:
    """Build the population of the marks problem, on which uniform convergence fails.

    A point z marks each of infinitely many coordinates by a fair coin. It goes with the loss
    "marks", which is convex and 1-Lipschitz, and is not that of a linear model:

        max(norm of w on the coordinates that z marks, largest coordinate of w)

    Every sample leaves some coordinate j unmarked. The unit vector -e_j then has empirical risk 0
    and true risk 1/2, at any n. `RegularizedERM` returns 0, and has no gap. `GradientDescent`
    breaks ties toward the first coordinate that it has not used and no sample point marks. On
    every sample, its gap is step * E sqrt(Binomial(steps, 1/2)). `sample_gaps` returns that value,
    and needs step * sqrt(steps) <= radius.

    Returns
    -------
    population
        An object with the attribute `key`. It has no finite table, so whatever needs one refuses
        it.

    Examples
    --------
    >>> from estimators import GradientDescent, sample_gaps
    >>> learner = GradientDescent(loss="marks", step=1e-3, steps=100, radius=1)
    >>> sample_gaps(learner, marks_population(), n=1e10, trials=2).round(8)
    array([0.00706214, 0.00706214])
    """
    return MarksPopulation()
