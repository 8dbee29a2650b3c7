"""The population whose every point is a new unit vector, alone or mixed with a table."""

import hashlib
from dataclasses import dataclass

from estimators._arguments import between
from estimators._population import InfinitePopulation, Population, checked_population


@dataclass(frozen=True)
class OrthogonalPopulation(InfinitePopulation):
    """What `orthogonal_population` returns."""

    table: Population | None
    share: float

    @property
    def key(self) -> str:
        table = None if self.table is None else self.table.key
        return hashlib.sha256(f"orthogonal {table} {self.share!r}".encode()).hexdigest()


def orthogonal_population(
    table: Population | None = None, share: float = 1.0
) -> OrthogonalPopulation:
    """Build a population on which a linear model can only memorize.

    An orthogonal point is a unit vector that is orthogonal to every other point ever drawn. Its
    label is -1 or +1, by a fair coin. A fit can lower its loss on the orthogonal points of its
    sample, and predicts 0 on a fresh one. So its gap comes close to its stability at every n.

    `RegularizedERM` and `GradientDescent` run on it through `sample_gaps`, at a cost that does not
    grow with n. It has no finite table, so whatever needs one refuses it.

    Parameters
    ----------
    table : Population, optional
        A table to mix in. It may be sparse, or have a kernel. Its rows are divided by their largest
        norm, as usual, and the orthogonal points have norm 1 after that division.
    share : float, default 1.0
        The chance that a point is orthogonal, from 0 to 1. Any other point is drawn from `table`.
        Without a table it must be 1.

    Returns
    -------
    population
        An object with the attributes `table`, `share`, and `key`, a digest of the two.

    Examples
    --------
    Hinge ERM has a gap of 1 / (lam n) on every sample, which is half of its stability:

    >>> from estimators import RegularizedERM, sample_gaps
    >>> learner = RegularizedERM(loss="hinge", lam=0.002, radius=1)
    >>> sample_gaps(learner, orthogonal_population(), n=1e6, trials=2, rng=0).round(12)
    array([0.0005, 0.0005])
    """
    share = between("share", share, 0, 1) + 0.0  # the sum turns -0.0 into 0.0
    if table is not None:
        checked_population(table, "table")
    elif share != 1:
        raise ValueError(f"share must be 1 without a table for the other points, got {share:g}")
    return OrthogonalPopulation(table, share)
