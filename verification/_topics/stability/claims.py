"""The claims about uniform stability. In the statements the loss is in [0, 1] and Δ is the gap."""

import functools
from collections.abc import Callable
from typing import Any

import bounds
from verification._harness.claims import Claim
from verification._results import Parameters, Topic
from verification._statistics.moments import AbsMean, Mean, SecondMoment, SizeOfMean
from verification._statistics.quantiles import Quantile
from verification._topics.stability.instances import GAP, MINORANT, exact_law

TOPIC = Topic(
    name="stability",
    title="Uniform stability",
    notation="Δ is the gap, true risk minus empirical risk, of a γ-stable learner on n points, "
    "and q is the 1 − δ quantile. The statements are for a loss in [0, 1], and are rescaled for "
    "a range of width B.",
)

# Roles: which claims a subject takes.
STABLE = "stable"  # a gamma-stable function: every upper bound
MEMORIZER = "memorizer"
LARGER_MEMORIZER = "larger memorizer"  # of the two, the one with the larger second moment
SIGNED = "signed memorizer"
SWITCHING = "switching memorizer"
RARE_FEATURE = "rare feature"
SAMPLED_WITNESS = "sampled witness"

FV = "Feldman and Vondrák (2018)"
_DERIVED = "derived in docs/derivations.md"
# The upper bounds that no paper prints in this form.
DERIVED_METHODS = ("refined", "influence", "mcdiarmid", "feldman_vondrak_optimized", "chebyshev")


def applied(function: Callable[..., float], **fixed: Any) -> Callable[[Parameters], float]:
    """Turn a function of `bounds` into a claim's bound; `fixed` overrides the check's values."""
    return functools.partial(_apply, function, fixed)


def _apply(function: Callable[..., float], fixed: dict[str, Any], params: Parameters) -> float:
    given = {name: params[name] for name in ("n", "gamma", "delta", "loss_range") if name in params}
    return function(**given | fixed)


def _second_moment(method: str, formula: str, source: str, note: str = "") -> Claim:
    return Claim(
        id=f"stability.second_moment.{method}",
        kind="theorem",
        statement=f"EΔ² ≤ {formula}",
        source=source,
        statistic=SecondMoment(GAP),
        bound=applied(bounds.second_moment, method=method),
        runs_on=STABLE,
        note=note,
    )


def _tail(method: str, formula: str, source: str, note: str = "", absolute: bool = False) -> Claim:
    return Claim(
        id=f"stability.tail.{method}",
        kind="theorem",
        statement=f"{'q(|Δ|)' if absolute else 'q(Δ)'} ≤ {formula}",
        source=source,
        statistic=Quantile(GAP, absolute),
        bound=applied(bounds.tail, method=method),
        runs_on=STABLE,
        sweeps=("delta",),
        note=note,
    )


THEOREMS = (
    Claim(
        id="stability.mean",
        kind="theorem",
        statement="|EΔ| ≤ γ",
        source=f"{FV}, equation (1)",
        statistic=SizeOfMean(GAP),
        bound=applied(bounds.mean),
        runs_on=STABLE,
    ),
    Claim(
        id="stability.abs_mean",
        kind="theorem",
        statement="E|Δ| ≤ √(16γ² + 2/n)",
        source=f"{FV}, equation (4), with the constant from (5)",
        statistic=AbsMean(GAP),
        bound=applied(bounds.abs_mean),
        runs_on=STABLE,
    ),
    _second_moment("bousquet_elisseeff", "1/(2n) + 6γ", f"{FV}, equation (2)"),
    _second_moment("feldman_vondrak", "16γ² + 2/n", f"{FV}, equation (5)"),
    _second_moment("refined", "(2γ + √(4γ² + 1/(4n)))²", f"{FV}, Lemma 4.2; {_DERIVED}"),
    _second_moment(
        "influence",
        "max over 0 ≤ a ≤ γ of (a + √((1 + 1/n)(a(γ − a) + 1/(4n))))²",
        _DERIVED,
        "For γ² ≤ 1/(n+1) the bound is (γ + √(n+1)/(2n))².",
    ),
    _tail("bousquet_elisseeff", "(4γ + 1/n)√(n ln(1/δ)/2) + 2γ", f"{FV}, equation (3)"),
    _tail("mcdiarmid", "(2γ + 1/n)√(n ln(1/δ)/2) + γ", f"{FV}, Lemma 3.3 and (1); {_DERIVED}"),
    _tail("feldman_vondrak", "8√((2γ + 1/n) ln(8/δ))", f"{FV}, equation (6)"),
    _tail(
        "feldman_vondrak_optimized",
        "2 min[e^ε − 1 + γ + (4γ + 2/n) ln(m+1)/ε]",
        f"{FV}, the proof of (6), not rounded up; {_DERIVED}",
        note="The minimum is over ε > 0, and m = ⌈(ln 2)/δ⌉.",
    ),
    _tail(
        "chebyshev",
        "√(V/δ), V the least of the first three bounds on EΔ²",
        f"{FV}, section 1.1, with the refined V that is {_DERIVED}",
        absolute=True,
    ),
    _tail("influence", "γ + ½√((1 + 1/n)(γ² + 1/n)/δ)", _DERIVED, absolute=True),
    _tail(
        "bkz",
        "min δ^(−1/p)(2γ + 24√2 pγ⌈log₂n⌉ + 4√(p/n))",
        "Bousquet, Klochkov and Zhivotovskiy (COLT 2020), Theorem 4 and Lemma 7",
        note="The minimum is over p ≥ 2.",
        absolute=True,
    ),
    _tail(
        "log_free",
        "min δ^(−1/p)(33pγ + √(2p/n)) (preprint)",
        "Nguyen-Cung and Nguyen, arXiv 2608.09870, a preprint",
        note="The minimum is over p ≥ 2. As a preprint it is left out of the best bound.",
        absolute=True,
    ),
)

LOWER_BOUNDS = (
    Claim(
        id="stability.lower.mean",
        kind="lower_bound",
        statement="the memorizer has EΔ ≥ γ",
        source=_DERIVED,
        statistic=Mean(GAP),
        relation=">=",
        bound=applied(bounds.mean_lower),
        runs_on=MEMORIZER,
        note="So stability.mean is attained.",
    ),
    Claim(
        id="stability.lower.second_moment",
        kind="lower_bound",
        statement="a memorizer reaches second_moment_lower",
        source=_DERIVED,
        statistic=SecondMoment(GAP),
        relation=">=",
        bound=applied(bounds.second_moment_lower),
        runs_on=LARGER_MEMORIZER,
        note="That is EΔ² ≥ the larger of γ² + (1−γ)²/(4n) and, for γ ≤ 1/2, the aligned "
        "memorizer's closed form.",
    ),
    Claim(
        id="stability.lower.second_moment.signed_memorizer",
        kind="lower_bound",
        statement="EΔ² can reach γ² + γ(1−γ)E|s|/n + (1−γ)²/(4n)",
        source=_DERIVED,
        statistic=SecondMoment(GAP),
        relation=">=",
        bound=applied(bounds.second_moment_lower, method="signed_memorizer"),
        runs_on=SIGNED,
        note="Here s is a sum of n fair signs.",
    ),
    Claim(
        id="stability.lower.tail.switching_memorizer",
        kind="lower_bound",
        statement="q(Δ) can reach the memorizer's at δ/2, if γ is large enough",
        source=_DERIVED,
        statistic=Quantile(GAP),
        relation=">=",
        bound=applied(bounds.tail_lower, method="switching_memorizer"),
        runs_on=SWITCHING,
        sweeps=("delta",),
        note="That needs 2j − n ≥ 1 + 1/γ, for the j of stability.lower.tail.memorizer at δ/2.",
    ),
    Claim(
        id="stability.lower.tail.memorizer",
        kind="lower_bound",
        statement="the memorizer reaches tail_lower",
        source=_DERIVED,
        statistic=Quantile(GAP),
        relation=">=",
        bound=applied(bounds.tail_lower, method="memorizer"),
        runs_on=MEMORIZER,
        sweeps=("delta",),
        note="That is q(Δ) ≥ γ + (1−γ)(2j−n)/(2n), for the least integer j with "
        "P(Binomial(n, 1/2) > j) ≤ δ.",
    ),
    Claim(
        id="stability.lower.tail.rare_feature",
        kind="lower_bound",
        statement="the rare feature reaches tail_lower",
        source=f"after Dewasurendra, arXiv 2608.24098; {_DERIVED}",
        statistic=Quantile(MINORANT),
        relation=">=",
        bound=applied(bounds.tail_lower, method="rare_feature"),
        runs_on=RARE_FEATURE,
        sweeps=("delta",),
        note="That is q(Δ) ≥ min(1, γi)((h+i)/n − 1/2), where C ~ Binomial(n, 1/2), "
        "D = ⌊1/P(C > h)⌋, and h ≥ n/2 and i ≥ 1 have D P(C ≥ h+i) P(C ≤ h)^(D−1) > δ. The check "
        "counts only samples in which exactly one feature passes h, and takes Δ = −1 for the rest.",
    ),
)

_cross_check = functools.partial(
    Claim,
    kind="observation",
    source="a check of gapcheck's sampled and exact paths against each other",
    relation="==",
    runs_on=SAMPLED_WITNESS,
    tolerance=1e-15,
    note="The tolerance, 1e-15, is for the rounding of a sampled gap.",
)

CROSS_CHECKS = (
    _cross_check(
        id="sampling.mean",
        statement="sampled EΔ = exact, on memorizers",
        statistic=Mean(GAP),
        bound=lambda params: float(exact_law(params).mean()),
    ),
    _cross_check(
        id="sampling.second_moment",
        statement="sampled EΔ² = exact",
        statistic=SecondMoment(GAP),
        bound=lambda params: float(exact_law(params).second_moment()),
    ),
    _cross_check(
        id="sampling.tail",
        statement="sampled q(Δ) = exact",
        statistic=Quantile(GAP),
        bound=lambda params: float(exact_law(params).quantile(params["delta"])),
        sweeps=("delta",),
    ),
)
