"""What the race bounds claim beside their tails: the exponential moment, and the fast rate.

The controls of the three tail bounds are here too.
"""

import functools
from collections.abc import Iterator
from fractions import Fraction

import numpy as np
from scipy.optimize import brentq

import bounds
from estimators import ExactLaw, Memorizer, RareFeature
from verification._catalog.witnesses import WITNESSES
from verification._harness.claims import Claim, Subject
from verification._instances.protocols import Column
from verification._instances.simple import Enumerated
from verification._results import Parameters
from verification._statistics.exponential import LogExponentialMoment
from verification._statistics.quantiles import Quantile
from verification._text import instance_name
from verification._topics.stability.claims import applied, tail_claim
from verification._topics.stability.instances import GAP, ExactWitness

_SOURCE = "derived in docs/race.md"
# An exact law omits a mass of about exp(-112), which exp(lam) must not outweigh.
_LARGEST_LAM = 64


def _log_moment(p: Parameters) -> float:
    return float(bounds.race_log_mgf(n=p["n"], gamma=p["gamma"], lam=p["lam"]))


def _largest_gap(p: Parameters, gamma: float | None = None) -> float:
    """Return the gap beyond which the fast rate falls below a true risk that is known.

    The fast rate rises with the empirical risk, so it fails exactly when the gap passes this.
    """
    point = {"n": p["n"], "gamma": p["gamma"] if gamma is None else gamma, "delta": p["delta"]}

    def margin(gap: float) -> float:
        return float(bounds.risk(**point, empirical_risk=p["risk"] - gap) - p["risk"])

    if margin(p["risk"]) >= 0:  # it cannot fail, even at an empirical risk of 0
        return float(p["risk"])
    return float(brentq(margin, 0, p["risk"], xtol=1e-15))


EXPONENTIAL_MOMENT = Claim(
    id="stability.exponential_moment",
    kind="theorem",
    statement="ln E exp(λΔ) ≤ λ²/(8n) − ½ln(1 − 2λγ)",
    source=_SOURCE,
    statistic=LogExponentialMoment(GAP),
    bound=_log_moment,
    runs_on="stability.exponential_moment",
    sweeps=("lam",),
    note="For 2λγ < 1. No witness comes near the bound as λγ nears 1/2, so that limit is untested.",
)
FAST_RATE = Claim(
    id="stability.risk.race",
    kind="theorem",
    statement="P(R > risk(R̂)) ≤ δ, for the true risk R and the empirical risk R̂",
    source=_SOURCE,
    statistic=Quantile(GAP),
    bound=_largest_gap,
    runs_on="stability.risk.race",
    sweeps=("delta",),
    note="It runs on memorizers with a biased coin, whose R is a constant. So the check compares "
    "q(Δ) with the gap at which bounds.risk falls below R.",
)


def biased_memorizer(n: int, gamma: float, odds: int) -> Enumerated:
    """M(S, z) = γ[z ∉ S] + (1−γ)b, for a coin b that is 1 once in `odds` times."""
    step = Fraction(gamma)
    risk = step + (1 - step) / odds

    def law() -> ExactLaw:
        weights = [(odds - 1) ** n]  # of each number of ones, in units of odds**-n
        for ones in range(min(n, 4 * n // odds + 100)):  # the omitted mass is accounted for
            weights.append(weights[-1] * (n - ones) // ((ones + 1) * (odds - 1)))
        unit = step.denominator * odds * n
        gaps = [int((risk - (1 - step) * Fraction(ones, n)) * unit) for ones in range(len(weights))]
        columns = np.array(gaps, object), np.array(weights, object)
        return ExactLaw(columns[0], unit, columns[1], odds**n, (risk - 1, risk))

    params: Parameters = {"n": n, "gamma": gamma, "bias": 1 / odds}
    column = Column(float(risk) - 1, float(risk))
    name = instance_name("biased_memorizer", params)
    return Enumerated(name, params | {"risk": float(risk)}, {GAP: column}, law)


def _at_lams(witness: object, *lams: float) -> Subject:
    return Subject(ExactWitness(witness), 0, (EXPONENTIAL_MOMENT.id,), {"lam": lams})


def subjects(deltas: tuple[float, ...]) -> Iterator[Subject]:
    for n, gamma in (100, 0.01), (100, 0.1), (10**4, 1e-4), (10**4, 0.01), (10**4, 0.1):
        lam = min(_LARGEST_LAM, 0.4 / gamma)
        for record in WITNESSES:
            if record.type and not record.is_partial:
                yield _at_lams(record.type(n=n, gamma=gamma), lam / 8, lam)
    for n, gamma, odds in (
        (1000, 1e-3, 10),
        (10**4, 1e-5, 100),
        (10**4, 1e-5, 10),
        (10**4, 0.008, 10),
    ):
        yield Subject(biased_memorizer(n, gamma, odds), 0, (FAST_RATE.id,), {"delta": deltas})


def _tail_controls(record: bounds.Bound) -> Iterator[Claim]:
    claim, bound = tail_claim(record), applied(bounds.tail, method=record.name)
    sampling = Subject(ExactWitness(Memorizer(n=10**6, gamma=1e-6)), sweeps={"delta": (1e-12,)})
    yield claim.control(
        "q(Δ) ≤ 0.9 times that bound",
        "shrinks the bound by 10%",
        sampling,
        bound=lambda p: 0.9 * bound(p),
    )
    threshold = bounds.rare_feature_threshold(n=10**6, gamma=0.01, delta=1e-6)
    witness = RareFeature(n=10**6, gamma=0.01, threshold=threshold)
    yield claim.control(
        "q(Δ) ≤ that bound at γ/20",
        "divides γ by 20",
        Subject(ExactWitness(Memorizer(n=10**6, gamma=0.0316)), sweeps={"delta": (0.05,)}),
        bound=lambda p: bound(p | {"gamma": p["gamma"] / 20}),
        variant="slope",
        # Its gap grows with ln(1/δ), but its law is known from below only.
        also=(Subject(ExactWitness(witness), sweeps={"delta": (1e-6,)}),),
    )


@functools.cache
def claims() -> tuple[Claim, ...]:
    tails = [record for record in bounds.CATALOG["tail"] if _SOURCE in record.source]
    return (
        EXPONENTIAL_MOMENT,
        FAST_RATE,
        *(control for record in tails for control in _tail_controls(record)),
        EXPONENTIAL_MOMENT.control(
            "ln E exp(λΔ) ≤ 0.99 times that bound",
            "shrinks the bound by 1%",
            _at_lams(Memorizer(n=10**4, gamma=1e-4), 8),
            bound=lambda p: 0.99 * _log_moment(p),
        ),
        FAST_RATE.control(
            "the fast rate at γ = 0",
            "drops every term in γ",
            Subject(biased_memorizer(10**4, 0.008, 10), sweeps={"delta": (0.05,)}),
            bound=functools.partial(_largest_gap, gamma=0),
        ),
        FAST_RATE.control(
            "the fast rate allows 0.8 times that gap",
            "shrinks the gap that it allows by 20%",
            Subject(biased_memorizer(10**4, 1e-5, 100), sweeps={"delta": (1e-6,)}),
            bound=lambda p: 0.8 * _largest_gap(p),
            variant="shrunk",
        ),
    )
