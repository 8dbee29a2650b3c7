"""Print the tables of docs/rare.md: `python -m tests.estimators.rare_accuracy exact|tables`."""

import sys
import time
import warnings

import numpy as np

from estimators import (
    GradientDescent,
    RegularizedERM,
    anes96,
    easy_population,
    gap_law,
    hard_population,
    randhie,
    rare_quantile,
)
from tests.estimators.test_rare_quantile import CASES, DESCENT, HINGE

DELTA = 1e-12
LOGISTIC = RegularizedERM(lam=0.01, radius=1)

TABLES = [  # with n, and the number of seeds
    (easy_population, LOGISTIC, 100, 20),
    (easy_population, HINGE, 1e4, 10),
    (easy_population, DESCENT, 1e4, 20),
    (anes96, LOGISTIC, 1e4, 10),
    (anes96, DESCENT, 1e4, 5),
    (randhie, LOGISTIC, 1e4, 3),
    (anes96, LOGISTIC, 300, 3),
    (hard_population, LOGISTIC, 1e4, 4),
    (hard_population, GradientDescent(step=8, steps=10), 1000, 2),
]


def report(name, learner, population, n, seeds, exact=None):
    """Print errors about the exact quantile, or without one about the mean over the seeds."""
    start = time.process_time()
    found = [rare_quantile(learner, population, n=n, delta=DELTA, rng=s) for s in range(seeds)]
    seconds = (time.process_time() - start) / seeds
    estimates = np.array([one.estimate for one in found])
    centre = estimates.mean() if exact is None else float(exact.low + exact.high) / 2
    errors = estimates / centre - 1
    spread = errors.std(ddof=1) if exact is None else np.sqrt(np.mean(errors**2))
    cells = {
        "quantile": f"{centre:.4g}",
        "typical error": f"{spread:.2%}",
        "worst": f"{np.abs(errors).max():.2%}",
        "standard error": f"{np.mean([one.standard_error for one in found]) / centre:.2%}",
        "limit below": f"{1 - np.mean([one.certified_lower for one in found]) / centre:.2%}",
        "warnings": sum(one.collapsed for one in found),
        "fits": found[0].fits,
        "seconds": f"{seconds:.1f}",
    }
    if exact is not None:
        cells["limits too high"] = sum(one.certified_lower > exact.high for one in found)
    print(name, learner, f"n={n:g}", f"seeds={seeds}", cells, flush=True)


if __name__ == "__main__":
    warnings.filterwarnings("ignore", "the importance weights")
    if sys.argv[1:] == ["exact"]:
        for name, (learner, population, n) in CASES.items():
            exact = gap_law(learner, population, n=n).quantile(DELTA)
            report(name, learner, population, n, 50 if population.rows == 2 else 20, exact)
    else:
        for table, learner, n, seeds in TABLES:
            report(table.__name__, learner, table(), n, seeds)
