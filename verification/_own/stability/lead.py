"""The paragraphs that open the results of `check_stability`."""

from collections.abc import Sequence

from verification._measuring.sources import SamplerSource
from verification._own.declared import DECLARED, DeclaredFunction
from verification._own.stability.averaged import DeclaredOnAverage
from verification._own.unit_bound import OWN_BOUND, UnitBound
from verification._results import Results

_RANDOM = (
    "M is random, so γ is taken as its stability in expectation: replacing a point moves the mean "
    "of M over rng by at most γ. That gives |EΔ| ≤ γ. It does not limit the spread of one run's "
    "gap Δ, so gapcheck's other bounds are inapplicable."
)
_ONLY_DRAWN = (
    "The search made no points of its own, so it missed any that the sampler seldom draws. Give "
    "domain= to let it go further out, or pairs= to try samples that you suspect."
)


def lead(
    cases: Sequence[DeclaredFunction], own: UnitBound | None, alpha: float, results: Results
) -> list[str]:
    """`alpha` is each sampled check's share of the error budget."""
    paragraphs = [text for case in cases if (text := case.paragraph(results, alpha))]
    if own and (checks := [check for check in results.checks if check.claim == OWN_BOUND]):
        paragraphs.append(own.finding(checks))
    if isinstance(cases[0], DeclaredOnAverage):
        paragraphs.append(_RANDOM)
    has_survived = any(left.claim == DECLARED.id for left in results.left_out)
    if has_survived and isinstance(cases[0].source, SamplerSource) and cases[0].contains is None:
        paragraphs.append(_ONLY_DRAWN)
    return paragraphs
