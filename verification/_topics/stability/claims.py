"""The claims about uniform stability. In the statements the loss is in [0, 1] and Δ is the gap."""

import functools
from collections.abc import Callable
from typing import Any

import bounds
from verification._catalog.witnesses import MEMORIZER, WITNESSES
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

# Roles: which claims a subject takes. A built-in witness also has its record's name as a role.
STABLE = "stable"  # a gamma-stable function: every upper bound
SYMMETRIC = "symmetric"  # one that also ignores the order of its sample
LARGER_MEMORIZER = "memorizers"  # of the first two, the one with the larger second moment
SAMPLED_WITNESS = "sampled witness"

FV = "Feldman and Vondrák (2018)"


def stable_roles(symmetric: bool) -> tuple[str, ...]:
    return (STABLE, SYMMETRIC) if symmetric else (STABLE,)


def applied(function: Callable[..., float], **fixed: Any) -> Callable[[Parameters], float]:
    """Turn a function of `bounds` into a claim's bound; `fixed` overrides the check's values."""
    return functools.partial(_apply, function, fixed)


def _apply(function: Callable[..., float], fixed: dict[str, Any], params: Parameters) -> float:
    given = {name: params[name] for name in ("n", "gamma", "delta", "loss_range") if name in params}
    return _value(function, **given | fixed)


@functools.lru_cache(maxsize=2**15, typed=True)
def _value(function: Callable[..., float], **arguments: Any) -> float:
    """Every witness at one point has the same bound, and every run plans its whole profile."""
    return function(**arguments)


def _claim(id: str, record: bounds.Bound, **fields: Any) -> Claim:
    return Claim(id=f"stability.{id}", source=record.source, note=record.note, **fields)


def _second_moment(record: bounds.Bound) -> Claim:
    return _claim(
        f"second_moment.{record.name}",
        record,
        kind="theorem",
        statement=f"EΔ² ≤ {record.formula}",
        statistic=SecondMoment(GAP),
        bound=applied(bounds.second_moment, method=record.name),
        runs_on=STABLE,
    )


def tail_claim(record: bounds.Bound) -> Claim:
    mark = " (preprint)" if record.status == "preprint" else ""
    return _claim(
        f"tail.{record.name}",
        record,
        kind="theorem",
        statement=f"{'q(|Δ|)' if record.absolute else 'q(Δ)'} ≤ {record.formula}{mark}",
        statistic=Quantile(GAP, record.absolute),
        bound=applied(bounds.tail, method=record.name),
        runs_on=SYMMETRIC if record.needs_symmetry else STABLE,
        sweeps=("delta",),
    )


def _second_moment_lower(record: bounds.Bound) -> Claim:
    is_default = record.name == LARGER_MEMORIZER  # of `bounds.second_moment_lower`
    return _claim(
        "lower.second_moment" if is_default else f"lower.second_moment.{record.name}",
        record,
        kind="lower_bound",
        statement=record.formula,
        statistic=SecondMoment(GAP),
        relation=">=",
        bound=applied(bounds.second_moment_lower, method=record.name),
        runs_on=record.name,
    )


def _tail_lower(record: bounds.Bound) -> Claim:
    (witness,) = (witness for witness in WITNESSES if witness.name == record.name)
    reached = applied(bounds.tail_lower, method=record.name)

    def bound(params: Parameters) -> float:
        # Where no member reaches δ the function gives 0 or less, which is no claim about a member.
        value = reached(params)
        return -1.0 if witness.is_partial and value <= 0 else value

    return _claim(
        f"lower.tail.{record.name}",
        record,
        kind="lower_bound",
        statement=record.formula,
        statistic=Quantile(MINORANT if witness.is_partial else GAP),
        relation=">=",
        bound=bound,
        runs_on=record.name,
        sweeps=("delta",),
    )


PUBLISHED_TAIL = Claim(
    id="stability.tail.published",
    kind="theorem",
    statement="q(Δ) ≤ the least of (3), (6) and Chebyshev's inequality on (2) or (5)",
    source=f"{FV}, equations (2), (3), (5) and (6), and section 1.1",
    statistic=Quantile(GAP),
    bound=applied(bounds.tail, method="published"),
    runs_on=STABLE,
    sweeps=("delta",),
    note="This is the best that a refereed paper gives with its constants.",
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
    *map(_second_moment, bounds.CATALOG["second_moment"]),
    *map(tail_claim, bounds.CATALOG["tail"]),
    PUBLISHED_TAIL,
)

LOWER_BOUNDS = (
    Claim(
        id="stability.lower.mean",
        kind="lower_bound",
        statement="the memorizer has EΔ ≥ γ",
        source=MEMORIZER.source,
        statistic=Mean(GAP),
        relation=">=",
        bound=applied(bounds.mean_lower),
        runs_on=MEMORIZER.name,
        note="So stability.mean is attained.",
    ),
    *map(_second_moment_lower, bounds.CATALOG["second_moment_lower"]),
    *map(_tail_lower, bounds.CATALOG["tail_lower"]),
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
