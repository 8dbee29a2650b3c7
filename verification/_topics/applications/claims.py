"""The claims about learners, and their controls. A claim's id is also its subjects' role."""

import functools
import operator
from collections.abc import Callable
from typing import Any

import bounds
from estimators import (
    AveragedSGD,
    FixedOrderSGD,
    GradientDescent,
    NearestNeighbour,
    Population,
    RegularizedERM,
    anes96,
    hard_population,
)
from verification._catalog.learners import STABILITY_THEOREMS, StabilityTheorem
from verification._harness.claims import Claim, Subject
from verification._results import Parameters, Topic
from verification._statistics.moments import Mean
from verification._statistics.quantiles import Quantile
from verification._topics.applications import instances
from verification._topics.applications.instances import SIGNS, ExcessRisk, Exhausted, Searched
from verification._topics.stability.claims import FV
from verification._topics.stability.instances import LearnerOnTable

DELTA = 0.05  # of every tail that this topic measures
_DERIVED = "derived in docs/derivations.md"
_Linear = RegularizedERM | GradientDescent

TOPIC = Topic(
    name="learners",
    title="Stable learners",
    notation="The loss is convex and L-Lipschitz on a ball of radius R, with a range of width B. "
    "The change is the most that replacing one point moves a loss. Descent takes T steps of size "
    "η. The excess is the true risk less the best in the ball, and t is the best tail bound.",
)


def _stability(theorem: StabilityTheorem) -> Claim:
    return Claim(
        id=theorem.claim_id,
        kind="theorem",
        statement=f"change ≤ {theorem.formula}",
        source=theorem.source,
        statistic=Mean("value"),
        # The instance's gamma comes from the learner's function in `bounds`.
        bound=operator.itemgetter("gamma"),
        runs_on=theorem.claim_id,
        note=theorem.note,
    )


def _excess(name: str, bias: str, function: Callable[..., float], *own: str) -> Claim:
    names = ("n", "delta", "radius", "lipschitz", "loss_range", *own)
    return Claim(
        id=f"learner.{name}.excess_risk",
        kind="theorem",
        statement=f"q(excess) ≤ t(δ/2) + {bias} + B√(ln(2/δ)/(2n))",
        source=f"{FV}, section 1.1; constants {_DERIVED}",
        statistic=Quantile("excess"),
        bound=lambda p: function(**{key: p[key] for key in names}),
        runs_on=f"learner.{name}.excess_risk",
        sweeps=("delta",),
        note="On the tuned learners the term in R is enough by itself; a control shows that the "
        "rest is needed in general.",
    )


_ALL = (
    *map(_stability, STABILITY_THEOREMS),
    _excess("erm", "λR²/2", bounds.erm_excess_risk, "lam", "solver_error"),
    _excess("gd", "R²/(2ηT)", bounds.gd_excess_risk, "step", "steps", "smoothness"),
    Claim(
        id="learner.erm.rates",
        kind="observation",
        statement="tuned, it falls as n^(−1/2)δ^(−1/2) by Chebyshev, n^(−1/3) by (6), and "
        "n^(−1/2) by the race and degree bounds",
        source=f"{FV}, section 1.1; the last rate is derived in docs/race.md",
        statistic=Mean("value"),
        relation="~",
        tolerance=0.02,
        bound=operator.itemgetter("expected"),
        runs_on="learner.erm.rates",
        note="Least-squares exponents of ERM's bound at its best λ, to within 0.02. They "
        "describe the bound, not a measured risk, for n from 1e8 to 1e15 and δ from 1e-14 to "
        "1e-10. The rate in δ is for δ → 0: above δ = 0.001 the exponent is near −0.3. The "
        "race and degree bounds pay only a factor of about √ln(1/δ).",
    ),
)
CLAIMS = {claim.id.removeprefix("learner."): claim for claim in _ALL}


@functools.cache
def unstable() -> Searched:
    return Searched(LearnerOnTable(NearestNeighbour(), "anes96", anes96(), 100), rounds=1)


def unstable_control() -> Claim:
    return CLAIMS["erm.stability"].control(
        "1-nearest-neighbour has change ≤ 1/n",
        "declares a γ for an unstable learner",
        Subject(unstable()),
        variant="nearest_neighbour",
        drops_hypothesis=True,
    )


def _term_in_radius(p: Parameters) -> float:
    strength = p["lam"] if "lam" in p else 1 / (p["step"] * p["steps"])
    return float(strength * p["radius"] ** 2 / 2)


def controls() -> tuple[Claim, ...]:
    def smaller(name: str, statement: str, *subjects: Any, also: tuple[Any, ...] = ()) -> Claim:
        return CLAIMS[f"{name}.stability"].control(
            statement,
            "shrinks the constant by 1%",
            *map(Subject, subjects),
            bound=lambda p: 0.99 * p["gamma"],
            also=tuple(map(Subject, also)),
        )

    def smooth_formula(p: Parameters) -> float:
        return float(2 * p["step"] * p["steps"] / p["n"])

    def excess(
        learner: _Linear, table: str, population: Population, n: int, trials: int
    ) -> Subject:
        instance = ExcessRisk(LearnerOnTable(learner, table, population, n))
        return Subject(instance, trials, sweeps={"delta": (DELTA,)})

    def without_bias(name: str, learner: _Linear, vacuous: _Linear) -> Claim:
        claim = CLAIMS[f"{name}.excess_risk"]
        return claim.control(
            "q(excess) ≤ t(δ/2) + B√(ln(2/δ)/(2n))",
            "drops the term in R",
            excess(learner, "anes96", anes96(), 10**6, 500),
            bound=lambda p: claim.bound(p) - _term_in_radius(p),
            also=(excess(vacuous, "anes96", anes96(), 10**6, 250),),
        )

    def bias_alone(name: str, learner: _Linear, vacuous: _Linear) -> Claim:
        return CLAIMS[f"{name}.excess_risk"].control(
            "q(excess) ≤ the term in R",
            "drops the gap and the sampling error",
            excess(learner, "signs", SIGNS, 10**4, 500),
            bound=_term_in_radius,
            variant="bias_alone",
            also=(excess(vacuous, "hard", hard_population(), 100, 250),),
        )

    linear: dict[str, Any] = {"loss": "linear", "step": 1 / 32, "radius": 0.5}
    return (
        smaller("erm", "change ≤ 1.98L²/(λn)", instances.linear_erm()),
        unstable_control(),
        CLAIMS["gd.stability"].control(
            "change ≤ 2L²ηT/n, for η = 3/β",
            "drops the condition η ≤ 2/β",
            Subject(instances.unprojected_descent("huber", 3, 5)),
            bound=smooth_formula,
            drops_hypothesis=True,
        ),
        smaller(
            "sgd",
            "change ≤ 1.98L²ηT/n",
            instances.linear_averaged_sgd(),
            instances.linear_fixed_order_sgd(),
            # The same in floats, which cannot confirm a bound that is attained.
            also=(
                Exhausted(LearnerOnTable(AveragedSGD(steps=6, **linear), "signs", SIGNS, 6)),
                Exhausted(LearnerOnTable(FixedOrderSGD(epochs=2, **linear), "signs", SIGNS, 6)),
            ),
        ),
        CLAIMS["gd_nonsmooth.stability"].control(
            "change ≤ 2L²ηT/n, for the loss |w|",
            "drops the term η√T",
            Subject(instances.unprojected_descent("absolute", 0.5, 4)),
            bound=smooth_formula,
        ),
        smaller("private_prediction", "change ≤ 0.99 tanh(ε/2)", instances.randomized_response(3)),
        without_bias("erm", RegularizedERM(lam=0.1, radius=4), RegularizedERM(lam=1, radius=4)),
        without_bias(
            "gd",
            GradientDescent(step=1, steps=10, radius=4),
            GradientDescent(step=0.1, steps=10, radius=4),
        ),
        bias_alone(
            "erm", RegularizedERM(lam=0.02, radius=0.05), RegularizedERM(lam=0.002, radius=2)
        ),
        bias_alone(
            "gd",
            GradientDescent(step=2, steps=25, radius=0.05),
            GradientDescent(step=4, steps=60, radius=2),
        ),
    )
