"""The table of how close real learners come to the bounds."""

import math
from collections.abc import Sequence

import numpy as np

import bounds
from estimators import (
    Population,
)
from verification._execution.evidence import Evidence
from verification._results import Check, TableRecord, outcome_of
from verification._text import number
from verification._topics.stability.claims import TOPIC, tail_claim
from verification._topics.stability.close import listed
from verification._topics.stability.instances import ExactLearner

_RARE = 1e-6


def table(is_quick: bool, evidence: Evidence) -> TableRecord | None:
    rows = []
    for instance, pressed in listed(is_quick):
        checks = [c for c in evidence.checks if c.instance.split(",delta=")[0] == instance.name]
        for name in pressed:
            rows += [_row(instance, check) for check in _shown(name, checks)]
    if not rows:
        return None
    return TableRecord(
        title="How close real learners come",
        caption="The three problems below are chosen to be hard, and their gaps are computed, not "
        "sampled. On the orthogonal one, each point is a new direction with a random label, so ERM "
        "can only memorize. The coin has one constant feature, and a label that is +1 with "
        "probability 0.6, or 0.5 if it is fair. The marks problem is convex, and is not a linear "
        'model. λ is the strength of ERM\'s penalty. The column "Without stability" is the most '
        "that any model of norm 1 or less could reach. Where that is above the bound, the row "
        "tests stability itself. On the coins it is below the bound, so those rows test only the "
        "bound's allowance for sampling error. The verdict goes by a coarser test: it is trivial "
        "if a general formula that needs no stability is below the bound. No person has refereed a "
        "derived bound, nor these learners' γ, which gapcheck derived too.",
        header=[
            *("Learner and problem", "n", "γ√n/B", "Bound", "δ"),
            *("Bound's value", "Gap", "Slack", "Without stability", "Verdict"),
        ],
        rows=rows,
        topic=TOPIC.name,
    )


_LABELS = {tail_claim(record).id: record.marked_label for record in bounds.CATALOG["tail"]}
_BEST = {tail_claim(record).id for record in bounds.CATALOG["tail"] if record.in_best}


def _shown(name: str, checks: Sequence[Check]) -> list[Check]:
    """Choose the check of a claim at the largest δ, or those of the least tail at each rare δ."""
    if name != "best":
        named = [check for check in checks if check.claim == name]
        return sorted(named, key=lambda check: -check.params.get("delta", 0))[:1]
    tails = [check for check in checks if check.claim in _BEST and check.params["delta"] <= _RARE]
    return [
        min((c for c in tails if c.params["delta"] == delta), key=lambda c: c.bound or math.inf)
        for delta in sorted({check.params["delta"] for check in tails}, reverse=True)
    ]


def _description(instance: ExactLearner) -> str:
    params, problem = instance.params, instance.table.replace("_", " ")
    if "lam" in params:
        return f"{params['loss']} ERM, λ = {number(params['lam'])}, {problem}"
    return f"descent, {params['steps']} steps of {number(params['step'])}, {problem}"


def _row(instance: ExactLearner, check: Check) -> list[str]:
    known = instance.stability
    values = (check.params.get("delta"), check.bound, check.estimate, check.slack)
    return [
        _description(instance),
        number(instance.n),
        number(known.gamma * math.sqrt(instance.n) / known.loss_range, 3),
        _LABELS.get(check.claim, "mean gap ≤ γ"),
        *("–" if value is None else number(value, 4) for value in values),
        number(_without_stability(instance, check), 4),
        outcome_of(check),
    ]


def _without_stability(instance: ExactLearner, check: Check) -> float:
    """Return the largest value that any learner in the unit ball can have, stable or not.

    docs/derivations.md has the three cases.
    """
    if instance.table == "marks":
        return math.sqrt(0.5)
    if instance.table == "orthogonal":
        return 1 / math.sqrt(instance.n)
    # On a coin, the worst model's gap is twice the sampling error of the share of heads.
    from scipy.stats import binom  # slow to import

    assert isinstance(instance.population, Population)
    n, chance = instance.n, instance.population.weights[1]
    heads = np.arange(n + 1)
    gaps = 2 * np.abs(heads / n - chance)
    order = np.argsort(-gaps)
    beyond = np.cumsum(binom.pmf(heads[order], n, chance))
    return float(gaps[order][np.searchsorted(beyond, check.params["delta"], side="right")])
