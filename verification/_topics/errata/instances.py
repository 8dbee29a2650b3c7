"""The two counterexamples about adaptive queries, as instances."""

import numpy as np

from estimators import fingerprinting_attack
from verification._instances.protocols import Column
from verification._instances.simple import Repeated
from verification._measuring.lemmas.examples import read_sample, spelling_mean
from verification._text import instance_name
from verification._topics.applications.instances import exponent

SIZES, EPS, ROUNDS = (50, 100, 200), 0.25, 20_000


def spelling_game(n: int) -> Repeated:
    """Two queries to the exact sample mean: one spells out the sample, and the other marks it."""
    size = 10 * n

    def trial(rng: np.random.Generator) -> dict[str, float]:
        sample = rng.integers(1, size + 1, n).tolist()
        marked = read_sample(spelling_mean(sample), n, size)  # from the answer alone
        return {"error": abs(sum(point in marked for point in sample) / n - len(marked) / size)}

    params = {"n": n, "k": 2}
    return Repeated(
        instance_name("spelling.vs.exact_mean", params), params, {"error": Column(0, 1)}, trial, 10
    )


def last_query_scaling() -> Repeated:
    """Algorithm 2's last overfit at fixed k and eps, and its least-squares exponent in n."""

    def trial(rng: np.random.Generator) -> dict[str, float]:
        overfits = [fingerprinting_attack(n=n, eps=EPS, k=ROUNDS, rng=rng).overfit for n in SIZES]
        named = {f"overfit at n={n}": overfit for n, overfit in zip(SIZES, overfits, strict=True)}
        return named | {"exponent": exponent(SIZES, overfits)}

    columns = {f"overfit at n={n}": Column(0, 2) for n in SIZES} | {"exponent": Column(-100, 100)}
    params = {"eps": EPS, "rounds": ROUNDS}
    return Repeated(
        instance_name("algorithm2.vs.sample_mean.over_n", params), params, columns, trial, 5
    )
