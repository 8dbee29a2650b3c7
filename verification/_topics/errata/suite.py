"""The errata as claims that must be refuted, and the table that explains each."""

import functools
import math
from dataclasses import replace
from fractions import Fraction

import numpy as np

import bounds
from verification._execution.evidence import Evidence
from verification._harness.claims import Claim, Profile, Subject, under
from verification._measuring.lemmas import examples
from verification._results import TableRecord, Topic
from verification._statistics.moments import Mean
from verification._statistics.quantiles import Quantile
from verification._topics.adaptive.claims import NSSSU
from verification._topics.applications.instances import fitted_rate, linear_erm, tuned_excess_risk
from verification._topics.errata.instances import (
    EPS,
    ROUNDS,
    SIZES,
    last_query_scaling,
    spelling_game,
)
from verification._topics.proofs.instances import zero
from verification._topics.stability.claims import FV

TOPIC = Topic(
    name="errata",
    title="Errata",
    notation="Each erratum is a statement as printed, so the expected verdict is violated, or "
    "inconsistent for a rate.",
    paragraphs=[
        "Five statements in the two papers fail as printed. None overturns a main theorem, "
        "though the last costs the lower bound a logarithmic factor. FV is Feldman and Vondrák, "
        "and NSSSU is Nissim, Smith, Steinke, Stemmer and Ullman."
    ],
)


@functools.cache
def claims() -> tuple[Claim, ...]:
    erratum = functools.partial(Claim, kind="erratum", statistic=Mean("value"))
    final_gap = erratum(
        id="erratum.final_gap",
        statement="Algorithm 2's last query overfits by Θ(ε√k), for large n and k ≳ ε⁴n²",
        source=f"{NSSSU}, section 2.2, last paragraph",
        statistic=Mean("exponent"),
        relation="~",
        tolerance=0.1,
        bound=lambda _: 0.0,
        runs_on=(Subject(last_query_scaling(), 10),),
        note="The overfit's least-squares exponent in n, at fixed k and ε, to within 0.1. The "
        "games meet the condition on k with a constant of 100 or more.",
    )
    return under(
        TOPIC,
        erratum(
            id="erratum.erm_stability",
            statement="regularized ERM has γ = 1/(λn)",
            source=f"{FV}, section 1.1",
            bound=lambda p: 1 / (p["lam"] * p["n"]),
            runs_on=(Subject(linear_erm(n=4, lam=2)),),
        ),
        erratum(
            id="erratum.chebyshev_rate",
            statement="(5) and Chebyshev give an excess risk that grows as δ^(−1/4)",
            source=f"{FV}, section 1.1",
            relation="~",
            tolerance=0.02,
            bound=lambda _: -1 / 4,
            runs_on=(Subject(fitted_rate("chebyshev", "delta", -1 / 2)),),
            note="The tuned bound's least-squares exponent in δ, to within 0.02. It uses the "
            "least second-moment bound, whose terms are those of (5) with smaller constants.",
        ),
        erratum(
            id="erratum.max_to_tail",
            statement="P(v ≥ 2E max{0, v₁, …, vₘ}) ≤ (ln 2)/m, for every law",
            source=f"{FV}, Lemma 3.1",
            bound=lambda p: math.log(2) / p["m"],
            runs_on=(Subject(zero(2)),),
        ),
        erratum(
            id="erratum.unrounded_mean",
            statement="exact sample means answer k adaptive queries from Õ(k/ε²) points",
            source=f"{NSSSU}, section 1.1",
            statistic=Quantile("error"),
            bound=lambda p: bounds.rounded_mean_width(n=p["n"], k=p["k"], delta=p["delta"]),
            runs_on=tuple(
                Subject(spelling_game(n), 20, sweeps={"delta": (0.05,)}) for n in (30, 300)
            ),
            sweeps=("delta",),
            note="The paper names no constant, so the check takes the width that rounded means "
            "have. No constant would do: the error is at least 0.9 at every n.",
        ),
        final_gap,
        replace(
            final_gap,
            id="adaptive.final_gap",
            kind="observation",
            statement="corrected: that overfit falls as 1/n",
            source="derived in docs/derivations.md",
            bound=lambda _: -1.0,
        ),
    )


def profile(name: str) -> Profile:
    return Profile(
        name=name, claims=claims(), subjects=(), topics=(TOPIC,), exhibits={TOPIC.name: (_table,)}
    )


def _table(evidence: Evidence) -> TableRecord:
    change = examples.linear_erm_change(4, Fraction(2))
    first, second = tuned_excess_risk("chebyshev", 1e15, [1e-10, 1e-14])
    mean = examples.spelling_mean([1, 3])
    rows = [
        [
            "FV, section 1.1: regularized ERM has γ = 1/(λn).",
            "Take the loss 1/2 + zw, with λ = 2 and n = 4, so that w = −mean(z)/λ. The sample "
            f"(+1, +1, −1, −1) gives w = 0, and (+1, +1, +1, −1) gives w = −{change}. The loss "
            f"moves by {change}, and 1/(λn) is 1/8.",
            "γ = 2/(λn), under the paper's own Definition 1.1. Checked as learner.erm.stability.",
        ],
        [
            "FV, section 1.1: (5) and Chebyshev give an excess risk of O(δ^(−1/4) n^(−1/2)).",
            "Whatever λ is, Chebyshev turns the term 2/n of (5) into √(2/(nδ)). From δ = 1e-10 "
            f"to 1e-14 the tuned bound grows {second / first:.0f} times, where δ^(−1/4) would "
            "give 10.",
            "As δ → 0 that route gives δ^(−1/2). This refutes the derivation, not the rate. "
            "Checked as learner.erm.rates.",
        ],
        [
            "FV, Lemma 3.1: P(v ≥ 2E max{0, v₁, …, vₘ}) ≤ (ln 2)/m, for every distribution.",
            "Let v be 0 always. The expected maximum is 0, so the probability is 1. At m = 2 the "
            f"bound is {math.log(2) / 2:.3f}.",
            "It holds if the expected maximum is positive. The proof of (6) uses a positive "
            "bound on it, and is unharmed. Checked as proof.max_to_tail.",
        ],
        [
            "NSSSU, section 1.1: exact sample means answer k adaptive queries from Õ(k/ε²) points.",
            "Let the domain be 1, …, 10n, and ask q(i) = (n+1)^(−i). For the sample (1, 3) the "
            f"answer is {mean}, and twice that is 0.101 in base 3, which spells out the sample. "
            "The query that marks the sample is then answered 1, and its true mean is at most "
            "0.1. That takes k = 2, at any n.",
            "It holds for 0/1 queries, or for rounded answers. Checked as "
            "adaptive.width.rounded_mean.",
        ],
    ]
    if (scaling := last_query_scaling()) in evidence:
        values = evidence.values(scaling)
        seen = ", ".join(f"{np.mean(values[f'overfit at n={n}']):.3f} at n = {n}" for n in SIZES)
        rows.append(
            [
                "NSSSU, section 2.2: for large n and k ≳ ε⁴n², the last query overfits by Θ(ε√k).",
                f"An overfit is at most 2, and ε√k has no limit: at ε = {EPS} and k = {ROUNDS:,} "
                f"it is {EPS * math.sqrt(ROUNDS):.0f}. The measured overfit there is {seen}.",
                "To first order, and while it is below 1, it is Θ(√(k/ln(1/ε))/(εn)). So "
                "Algorithm 2 gives Theorems 1.2 and 2.2 up to a factor √ln(1/ε). Only the 1/n is "
                "put to the test. Checked as adaptive.final_gap.",
            ]
        )
    return TableRecord(
        title="As printed, and as corrected",
        caption="The statements are paraphrased from the NeurIPS 2018 versions of the papers.",
        header=["As printed", "Counterexample", "What is true"],
        rows=rows,
        topic=TOPIC.name,
    )
