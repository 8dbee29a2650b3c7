"""The report's tables about stable learners."""

from collections.abc import Sequence

from verification._execution.evidence import Evidence
from verification._results import TableRecord
from verification._statistics.quantiles import estimates_quantile
from verification._text import number
from verification._topics.applications.claims import CLAIMS, DELTA, TOPIC
from verification._topics.applications.instances import ExcessRisk, Searched


def stability_table(searches: Sequence[Searched], evidence: Evidence) -> TableRecord | None:
    rows = []
    for search in filter(evidence.__contains__, searches):
        gamma, found = search.params["gamma"], search.witness
        numbers = (number(gamma), number(found.change), f"{found.change / gamma:.1%}")
        rows.append(
            [
                search.subject.name.replace(",", ", "),
                *numbers,
                f"{found.first}, {found.second}; {found.point}",
            ]
        )
    if not rows:
        return None
    return TableRecord(
        title="Measured stability",
        caption="The largest change in a loss that a search over neighbouring samples found. "
        "That bounds γ from below, so it can refute a declared γ and cannot confirm one. The "
        "private predictor's votes can move a loss by only tanh(ε/4), half of its general γ. The "
        "nearest neighbour's γ is declared falsely, and the checks of its gap are inapplicable. "
        "The last column gives the two rows that are swapped and the test row; measure_stability "
        "with rng=0 and the check's search_rounds returns the whole witness.",
        header=["Learner", "Declared γ", "Measured", "Reached", "Rows"],
        rows=rows,
        topic=TOPIC.name,
    )


def excess_table(learners: Sequence[ExcessRisk], evidence: Evidence) -> TableRecord | None:
    rows = []
    for learner in filter(evidence.__contains__, learners):
        bound = CLAIMS[f"{learner.params['learner']}.excess_risk"].bound(
            learner.params | {"delta": DELTA}
        )
        excess, measured = evidence.streams(learner)["excess"], "too few trials"
        if estimates_quantile(len(excess), DELTA):
            measured = number(excess.quantile(DELTA))
        rows.append([learner.subject.name.replace(",", ", "), number(bound), measured])
    if not rows:
        return None
    return TableRecord(
        title="Excess risk",
        caption="Each learner runs at the λ or the step that minimises its bound, and is "
        "measured against the population's own optimum in the ball. The bounds are gapcheck's "
        "own derivations, which no person has refereed.",
        header=["Learner", "Proved at δ = 0.05", "Measured 95% quantile"],
        rows=rows,
        topic=TOPIC.name,
    )
