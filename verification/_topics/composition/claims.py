"""The claims about composition, and their controls. A claim's id is also its subjects' role."""

from typing import Any

import bounds
from estimators import Composition, TwoAlgorithmComposition
from verification._harness.claims import Claim, Subject
from verification._instances.protocols import AnyInstance
from verification._results import Parameters, Topic
from verification._statistics.moments import Mean
from verification._statistics.quantiles import Ceiling, Quantile
from verification._topics.adaptive.claims import NSSSU
from verification._topics.composition import instances

TOPIC = Topic(
    name="composition",
    title="Composition",
    notation="The sample is n uniform points of d = ⌈5 log₂ n⌉ bits. The overfit is how far a "
    "query in [−1, 1], chosen after seeing what is published, is from its true mean on the "
    "sample; q is the 1 − δ quantile.",
    paragraphs=[
        "Why does composition fail? The order of a sample is pure chance, and no query's mean "
        "depends on it. Encrypermute turns the order of the first k points into a one-time pad, "
        "and publishes the next t ≈ k log(k)/(20 log n) points under that pad. Alone, its output "
        "is a uniform number whatever the points are, so it helps nobody overfit. Publishing the "
        "first √n points is nearly harmless too, as they are so small a part of the sample.",
        "But those first points give away their own order, which is the pad of the first copy of "
        "Encrypermute. That reveals t more points. The order of all k + t is the pad of the next "
        "copy, and so on. Each copy enlarges the known part by a few percent, so a number of "
        "copies that grows as log n reveals everything. The query that is +1 on the sample and "
        "−1 elsewhere then overfits by almost 2, the most there is.",
    ],
)

_EVERY_RUN = "One missed point would refute it; a pass certifies a 1 − δ share of runs."


def _claim(name: str, statement: str, source: str, **fields: Any) -> Claim:
    id = f"composition.{name}"
    defaults: dict[str, Any] = {"kind": "theorem", "sweeps": ("delta",)}
    return Claim(
        id=id, statement=statement, source=f"{NSSSU}, {source}", runs_on=id, **defaults | fields
    )


def _alone(p: Parameters) -> float:
    return float(bounds.encrypermute_overfit(n=p["n"], delta=p["delta"]))


_ALL = (
    _claim(
        "independence",
        "Encrypermute's output is uniform, whatever the points",
        "Claim 3.2",
        statistic=Mean("distance"),
        bound=lambda _: 0.0,
        sweeps=(),
        note="The total variation distance from uniform is 0, over all 120 orders of each of the "
        "56 sets of five 3-bit points, with k = 4 and t = 1.",
    ),
    _claim(
        "encrypermute",
        "Encrypermute alone: q(overfit) ≤ √(2 ln(2/δ)/n)",
        "Lemma 3.3",
        statistic=Quantile("overfit"),
        bound=_alone,
        note="The claim is about every analyst, and the check runs one: it reads the output as "
        "if it had no pad.",
    ),
    _claim(
        "prefix",
        "m points alone: q(overfit) ≤ 2m/n + √(2(n−m) ln(2/δ))/n",
        "section 3; constants derived in docs/derivations.md",
        statistic=Quantile("overfit"),
        bound=lambda p: bounds.prefix_overfit(n=p["n"], m=p["m"], delta=p["delta"]),
    ),
    _claim(
        "failure",
        "together they reveal every point, in every run tried",
        "Theorems 1.4 and 3.1",
        statistic=Ceiling("missed"),
        bound=lambda _: 0.0,
        note=f"For distinct points. The overfit is then 2 − 2n/2^d. {_EVERY_RUN}",
    ),
    _claim(
        "failure.distinct",
        "P(two points are equal) ≤ 1/(2n³)",
        "the proof of Theorem 3.1",
        statistic=Mean("collision"),
        bound=lambda p: 0.5 / p["n"] ** 3,
        sweeps=(),
    ),
    _claim(
        "computational",
        "so do the prefix and one ciphertext",
        "Theorem 1.5",
        statistic=Ceiling("missed"),
        bound=lambda _: 0.0,
        note=f"A reconstruction, as the conference paper omits the construction. {_EVERY_RUN}",
    ),
    _claim(
        "computational.alone",
        "the ciphertext alone: q(overfit) ≤ √(2 ln(2/δ)/n)",
        "Theorem 1.5",
        kind="observation",
        statistic=Quantile("overfit"),
        bound=_alone,
        note="Against one analyst, who reads the ciphertext as if it were plain. Its secrecy "
        "against every efficient analyst is assumed.",
    ),
)
CLAIMS = {claim.id.removeprefix("composition."): claim for claim in _ALL}


def controls() -> tuple[Claim, ...]:
    def on(instance: AnyInstance, trials: int, delta: float = 0.05) -> Subject:
        return Subject(instance, trials, sweeps={"delta": (delta,)})

    return (
        CLAIMS["independence"].control(
            "the output is uniform without its pad",
            "drops the pad",
            Subject(instances.all_orders(pad=False)),
            drops_hypothesis=True,
        ),
        CLAIMS["encrypermute"].control(
            "without its pad: q(overfit) ≤ √(2 ln(2/δ)/n)",
            "drops the pad",
            on(instances.encrypermute_alone(4096, 3900, pad=False), 50),
            drops_hypothesis=True,
        ),
        CLAIMS["encrypermute"].control(
            "Encrypermute alone: q(overfit) ≤ ¼√(2 ln(2/δ)/n)",
            "shrinks the bound to a quarter",
            on(instances.encrypermute_alone(4096, 3900), 200, delta=0.25),
            bound=lambda p: _alone(p) / 4,
            variant="shrunk",
        ),
        CLAIMS["prefix"].control(
            "m points alone: q(overfit) ≤ √(2 ln(2/δ)/n)",
            "drops the terms in m",
            on(instances.prefix_alone(4096, 0.75), 70, delta=0.25),
            also=(on(instances.prefix_alone(4096, 0.75), 50),),
            bound=_alone,
        ),
        CLAIMS["failure"].control(
            "the copies alone reveal every point",
            "withholds the prefix",
            on(instances.together(Composition(n=4096), prefix=False), 2),
            drops_hypothesis=True,
        ),
        CLAIMS["failure.distinct"].control(
            "P(two points are equal) ≤ 1/(2n³), with d − 1 bits",
            "shortens the points by one bit",
            Subject(instances.collisions(4096, bits=59)),
            drops_hypothesis=True,
        ),
        CLAIMS["computational"].control(
            "the ciphertext alone reveals every point",
            "withholds the prefix",
            on(instances.together(TwoAlgorithmComposition(n=4096), prefix=False), 2),
            drops_hypothesis=True,
        ),
    )
