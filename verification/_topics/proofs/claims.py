"""The lemmas as claims, each with its control."""

import functools
import math
from collections.abc import Callable

from verification._harness.claims import Claim, Subject, under
from verification._instances.protocols import AnyInstance
from verification._results import Parameters, Relation, Topic
from verification._statistics.moments import Mean
from verification._topics.proofs import instances
from verification._topics.proofs.instances import SmallFunction
from verification._topics.stability.claims import FV

TOPIC = Topic(
    name="proofs",
    title="Proof steps",
    notation="These are the lemmas behind (5), (6) and the race and degree bounds. All but one are "
    "computed exactly on a tiny domain. M "
    "is γ-stable into [0, 1], and L is unbiased and γ-stable into [−1, 1]. There are m draws or "
    "options, and V is the expected empirical loss.",
)

_SAMPLING_ONLY = (
    "On four points the term in n is enough by itself, so only that term is put to the test here. "
    "The witnesses test the term in γ, through the second-moment bounds."
)
_Bound = Callable[[Parameters], float]


def _lemma(
    name: str,
    statement: str,
    source: str,
    role: str,
    column: str,
    bound: _Bound,
    control: tuple[str, str, AnyInstance, _Bound],
    note: str = "",
    relation: Relation = "<=",
) -> tuple[Claim, Claim]:
    """Return a lemma and its control, given as its statement, change, instance and bound."""
    claim = Claim(
        id=f"proof.{name}",
        kind="theorem",
        statement=statement,
        source=f"{FV}, {source}",
        statistic=Mean(column),
        relation=relation,
        bound=bound,
        runs_on=role,
        note=note,
    )
    return claim, claim.control(control[0], control[1], Subject(control[2]), bound=control[3])


def _shortfall(p: Parameters) -> float:
    return math.log(p["m"]) / math.log(p["base"])


@functools.cache
def claims() -> tuple[Claim, ...]:
    coin, many = SmallFunction("coin"), instances.scores(10_000, 2)
    pairs = (
        _lemma(
            "max_to_tail",
            "P(v ≥ 2E max{0, v₁, …, vₘ}) ≤ (ln 2)/m, if that mean is positive",
            "Lemma 3.1",
            "law",
            "value",
            lambda p: math.log(2) / p["m"],
            (
                "P(v ≥ 2E max{0, v₁, …, vₘ}) ≤ 0.65/m",
                "shrinks ln 2",
                instances.bernoulli(10),
                lambda p: 0.65 / p["m"],
            ),
            note="It needs that expectation to be positive; see the errata.",
        ),
        _lemma(
            "stable_max",
            "max v − Σvᵢ softmax(εv)ᵢ ≤ ln(m)/ε",
            "section 3",
            "scores",
            "value",
            _shortfall,
            (
                "max v − Σvᵢ softmax(εv)ᵢ ≤ ln(m)/(2ε)",
                "halves the bound",
                many,
                lambda p: _shortfall(p) / 2,
            ),
            note="The scores are whole numbers, and e^ε is the instance's base.",
        ),
        _lemma(
            "exponential_mechanism",
            "a neighbour changes the chance of a choice by at most e^ε",
            "Theorem 3.2",
            "neighbouring scores",
            "value",
            lambda p: p["base"] ** 2,
            (
                "a neighbour changes it by at most e^(ε/2)",
                "forgets that the total weight moves too",
                instances.neighbouring_scores(3, 1.5),
                lambda p: p["base"],
            ),
            note="The weights are exp(εf/2), for whole scores f of sensitivity 1, so e^(ε/2) is "
            "the instance's base.",
        ),
        _lemma(
            "exponential_mechanism.utility",
            "its choice loses at most 2 ln(m)/ε on average",
            "Theorem 3.2",
            "scores",
            "value",
            _shortfall,
            (
                "its choice loses at most ln(m)/ε on average",
                "drops the factor 2",
                many,
                lambda p: _shortfall(p) / 2,
            ),
            note="This is proof.stable_max at ε/2, so it shares that claim's instances.",
        ),
        _lemma(
            "gap_sensitivity",
            "replacing a point moves Δ by at most 2γ + 1/n",
            "Lemma 3.3",
            "function",
            "gap_sensitivity",
            lambda p: 2 * p["gamma"] + 1 / p["n"],
            (
                "replacing a point moves Δ by at most γ + 1/n",
                "drops the factor 2",
                SmallFunction("lever"),
                lambda p: p["gamma"] + 1 / p["n"],
            ),
        ),
        _lemma(
            "private_selection",
            "on an ε-privately chosen sample, E true loss ≤ e^ε V + γ",
            "Lemma 3.4",
            "function",
            "true_if_high",
            lambda p: p["odds"] * p["empirical_if_high"] + p["gamma"],
            (
                "E true loss ≤ V + γ",
                "drops e^ε",
                coin,
                lambda p: p["empirical_if_high"] + p["gamma"],
            ),
            note="Of two samples, the one with the larger gap is chosen at odds of e^ε = 5/4.",
        ),
        _lemma(
            "private_selection.lower",
            "on an ε-privately chosen sample, E true loss ≥ e^(−ε)V − γ",
            "Lemma 3.4",
            "function",
            "true_if_low",
            lambda p: p["empirical_if_low"] / p["odds"] - p["gamma"],
            (
                "E true loss ≥ V − γ",
                "drops e^(−ε)",
                coin,
                lambda p: p["empirical_if_low"] - p["gamma"],
            ),
            note="Here the one with the smaller gap is favoured.",
            relation=">=",
        ),
        _lemma(
            "centering",
            "M − EM is 2γ-stable",
            "equation (7)",
            "function",
            "centred_stability",
            lambda p: 2 * p["gamma"],
            (
                "M − EM is γ-stable",
                "drops the factor 2",
                SmallFunction("tilt"),
                lambda p: p["gamma"],
            ),
            note="The run fails unless M − EM is also unbiased, with an empirical mean of "
            "exactly −Δ.",
        ),
        _lemma(
            "unbiased_second_moment",
            "E(mean L(S, Sᵢ))² ≤ 4γ² + 2/n",
            "Lemma 4.1",
            "function",
            "second_moment",
            lambda p: 4 * p["unbiased_gamma"] ** 2 + 2 / p["n"],
            (
                "E(mean L(S, Sᵢ))² ≤ 4γ² + 0.9/n",
                "takes the sampling term below 1/n",
                coin,
                lambda p: 4 * p["unbiased_gamma"] ** 2 + 0.9 / p["n"],
            ),
            note=_SAMPLING_ONLY,
        ),
        _lemma(
            "leave_one_out",
            "with Sᵢ left out of S, that is at most γ² + 1/n",
            "Lemma 4.2",
            "function",
            "leave_one_out",
            lambda p: p["unbiased_gamma"] ** 2 + 1 / p["n"],
            (
                "with Sᵢ left out of S, it is at most γ² + 0.99/n",
                "shrinks the sampling term by 1%",
                coin,
                lambda p: p["unbiased_gamma"] ** 2 + 0.99 / p["n"],
            ),
            note=_SAMPLING_ONLY,
        ),
    )
    lemmas = {lemma.id: lemma for lemma, _ in pairs}
    without_gamma = (
        lemmas["proof.private_selection"].control(
            "E true loss ≤ e^ε V",
            "drops γ",
            Subject(SmallFunction("unseen")),
            bound=lambda p: p["odds"] * p["empirical_if_high"],
            variant="no_stability",
        ),
        lemmas["proof.private_selection.lower"].control(
            "E true loss ≥ e^(−ε)V",
            "drops γ",
            Subject(SmallFunction("seen", lift=1 / 16)),  # so that e^(−ε)V − γ is above 0
            also=(Subject(SmallFunction("seen")),),
            bound=lambda p: p["empirical_if_low"] / p["odds"],
            variant="no_stability",
        ),
    )
    return under(TOPIC, *lemmas.values(), *(control for _, control in pairs), *without_gamma)
