"""The claims about adaptive queries. A claim's id is also the role of the subjects it runs on."""

import math
import operator
from collections.abc import Callable
from typing import Any

from scipy.optimize import brentq

import bounds
from verification._harness.claims import Claim
from verification._results import Parameters, Topic
from verification._statistics.moments import Mean, Rate
from verification._statistics.quantiles import Ceiling, Quantile

NSSSU = "Nissim, Smith, Steinke, Stemmer and Ullman (2018)"
_DERIVED = "derived in docs/derivations.md"
_LOOSE = (
    " At the sizes that can be simulated, the built-in analysts would not take even the plain mean "
    "past this width, so the check does not show that the protection is needed."
)

TOPIC = Topic(
    name="adaptive",
    title="Adaptive queries",
    notation="A mechanism with n points answers k queries. The error is the largest distance of an "
    "answer from the truth, and q is the 1 − δ quantile. An analyst wins if the error passes ε, or "
    "if its last query overfits the sample by more than ε. z is an element's score in the attack, "
    "τ its threshold, and N = 8n/ε the size of the domain.",
    paragraphs=[
        "Why is n ≈ √k/ε² a barrier? An accurate answer has to lean on the sample, so it is "
        "correlated with the query's value at each sample point. The Fingerprinting Lemma makes "
        "that exact: for any accurate mechanism that sees only those values, these correlations "
        "add up, on average, to a constant in each round, about 1/(6n) for each point. The "
        "analyst keeps a running score for every element. After k rounds a sample point's score "
        "has drifted by about k/(6n).",
        "The mechanism's only cover is noise, and it can add no more than about ε without being "
        "wrong. That spreads the scores by about ε√k. A last query built from the scores "
        "overfits by about the drift over the spread, √k/(εn), and that passes ε when k ≈ n²ε⁴: "
        "that is, n ≈ √k/ε². Gaussian noise is proved to answer that many queries, up to "
        "logarithms and constants, so the rate is right from both sides.",
        "A mechanism that looks at the query beyond its sample can escape this attack, by "
        "averaging over the whole domain. Masks close that door: off the sample, a masked query "
        "looks like coin flips. The barrier is for mechanisms that keep every query from "
        "overfitting, which is what the paper calls post hoc generalization.",
    ],
)


def _claim(name: str, statement: str, source: str, **fields: Any) -> Claim:
    id = f"adaptive.{name}"
    fields.setdefault("kind", "theorem")
    return Claim(id=id, statement=statement, source=source, runs_on=id, **fields)


def _width(record: bounds.Bound) -> Claim:
    method = record.name

    def bound(p: Parameters) -> float:
        extra = {"records": p["records"], "m": p["m"]} if method == "records" else {}
        return float(
            bounds.query_width(n=p["n"], k=p["k"], delta=p["delta"], method=method, **extra)
        )

    return _claim(
        f"width.{method}",
        f"q(error) ≤ {record.formula}",
        record.source,
        statistic=Quantile("max_error", vacuous_from=0.5),
        bound=bound,
        sweeps=("delta",),
        note=record.note + _LOOSE if record.in_best else record.note,
    )


def _wins(name: str, against: str, source: str, note: str) -> Claim:
    return _claim(
        f"lower_bound.{name}",
        f"for k large enough, P(analyst wins) ≥ 2/3 against {against}",
        f"{NSSSU}, {source}",
        kind="lower_bound",
        statistic=Rate("won"),
        relation=">=",
        bound=lambda _: 2 / 3,
        note="The theorem needs k of order n²ε⁴, up to a logarithm. Each check is of one "
        "built-in mechanism, at a k that is enough for it; a noisier one needs more. " + note,
    )


def _exponent(name: str, symbol: str, value: float, tolerance: float) -> Claim:
    return _claim(
        f"barrier.{name}",
        f"the k that defeats Gaussian noise grows as {symbol}^{value:g}",
        f"{NSSSU}, Theorem 1.2",
        kind="observation",
        statistic=Mean(f"{name}_exponent"),
        relation="~",
        tolerance=tolerance,
        bound=lambda _: value,
        note=f"The least-squares exponent over all games, to within {tolerance:g}.",
    )


def _reported(
    name: str,
    statement: str,
    source: str,
    tolerance: float,
    note: str = "",
    value: Callable[[Parameters], float] = operator.itemgetter("published"),
) -> Claim:
    return _claim(
        name,
        statement,
        source,
        kind="observation",
        statistic=Mean("reported"),
        relation="~",
        tolerance=tolerance,
        bound=value,
        note=f"The mean reported score, to within {tolerance:g}. {note}".strip(),
    )


def _leaked_accuracy(p: Parameters) -> float:
    """Return the first-order accuracy of the vote on the holdout; see docs/derivations.md."""
    from scipy.integrate import quad  # slow to import
    from scipy.stats import norm

    def over_voters(term: Callable[[float], float], least: float) -> float:
        """Sum term((4 - t) / sqrt(2)) over the features with training correlation t > least."""
        integral = quad(lambda t: norm.pdf(t) * term((4 - t) / math.sqrt(2)), least, 10)[0]
        return float(2 * p["features"] * integral)

    least = brentq(lambda t: over_voters(norm.cdf, t) - p["top"], 1, 4)
    return float(norm.cdf(over_voters(norm.pdf, least) / math.sqrt(2 * p["n"] * p["top"])))


def tau(p: Parameters) -> float:
    return float(9 * p["eps"] * math.sqrt(2 * p["rounds"] * math.log(96 / p["eps"])) + 1)


_ALL = (
    *map(_width, bounds.CATALOG["query_width"]),
    _claim(
        "width.ledger",
        "q(reach) ≤ 1: all of a guarded holdout's limits hold, except with probability δ",
        _DERIVED,
        statistic=Quantile("reach"),
        bound=lambda _: 1.0,
        note="For the rule of gapcheck holdout, with m levels. A submission's reach is the "
        "distance from its accuracy on the holdout to its true accuracy, as a share of the "
        "distance to its limit on that side. A game counts the largest. Only the climbing analyst "
        "at fine levels learns enough from records to test the charge for adaptivity. A much "
        "smaller charge would pass too, so its size rests on the proof.",
    ),
    _claim(
        "fingerprinting",
        "E[(f(x) − p)Σ(xᵢ − p) + |f(x) − mean x|] ≥ 1/12",
        f"{NSSSU}, Lemma 2.8",
        statistic=Mean("value"),
        relation=">=",
        bound=lambda _: 1 / 12,
        note="For m coins x of uniform bias p, and every f into [0, 1]. The check minimises over f "
        "exactly, which gives 1/6 for every m.",
    ),
    _claim(
        "attack.bounded_scores",
        "every |z| ≤ τ",
        f"{NSSSU}, Claim 2.4",
        statistic=Ceiling("max_score"),
        bound=tau,
        sweeps=("delta",),
        note="For ε ≤ 1/3. One game above τ would refute it; a pass certifies a 1 − δ share of "
        "games.",
    ),
    _claim(
        "attack.few_accusations",
        "P(over εN/8 accused outside the sample) ≤ e^(−εN/64)",
        f"{NSSSU}, Claim 2.5",
        statistic=Rate("many_accused"),
        bound=lambda p: math.exp(-p["eps"] * p["N"] / 64),
        note="For a natural mechanism. Sampling can certify so small a chance only for small n.",
    ),
    _claim(
        "attack.outside_scores",
        "q(Σz outside the sample) ≤ τ√(2N ln(1/δ))",
        f"{NSSSU}, Claim 2.6",
        statistic=Quantile("outside_score"),
        bound=lambda p: tau(p) * math.sqrt(2 * p["N"] * math.log(1 / p["delta"])),
        sweeps=("delta",),
        note="For a natural mechanism. The paper takes δ = 0.01.",
    ),
    _claim(
        "attack.total_score",
        "P(Σz ≥ k/12) ≥ 0.99, for the sample mean",
        f"{NSSSU}, Claim 2.7 and Sub-Claims 2.9 and 2.10",
        statistic=Rate("high_total"),
        relation=">=",
        bound=lambda _: 0.99,
        note="The paper claims Ω(k) unless an answer is wrong. The 1/12 is Lemma 2.8's, and the "
        "sum is about k/6.",
    ),
    _wins(
        "natural",
        "natural mechanisms",
        "Theorem 2.2 and Proposition 2.3",
        "A natural mechanism sees only the query's values on its sample. The instances named "
        "algorithm2, which the quick profile leaves out, run the attack as printed at 1.4 times "
        "its estimated median k. The sharpened analyst ends with sign(z).",
    ),
    _wins("masked", "any mechanism, with masks", "Theorem 1.2 and Algorithm 3", ""),
    _wins(
        "computational",
        "efficient ones, with short points",
        "Theorem 1.3",
        "A reconstruction, as the conference paper omits the construction. That SHAKE-128 is "
        "pseudorandom is assumed.",
    ),
    _claim(
        "leaderboards",
        "a leaderboard loses by a stale or withheld answer: P ≥ 2/3",
        "a consequence of their definitions",
        kind="observation",
        statistic=Rate("wrong_answer"),
        relation=">=",
        bound=lambda _: 2 / 3,
        note="They do not try to answer every query, so any analyst defeats them. That is no "
        "evidence for the lower bounds, and is counted apart.",
    ),
    _exponent("n", "n", 2, tolerance=0.25),
    _exponent("eps", "ε", 4, tolerance=0.5),
    _reported(
        "published.reusable_holdout",
        "a reused holdout reports 63% accuracy on noise",
        "Dwork et al. (Science, 2015)",
        tolerance=0.01,
    ),
    _reported(
        "published.reusable_holdout.thresholdout",
        "Thresholdout reports 50%, up to its threshold of 4 points",
        "Dwork et al. (Science, 2015)",
        tolerance=0.04,
        note="That is the error which the paper allows its mechanism.",
    ),
    _reported(
        "thresholdout_leak",
        "Thresholdout's report is high by the derived leak, about 1.4 points",
        _DERIVED,
        tolerance=0.005,
        note="Thresholdout reveals the features that disagree most with the holdout, and the "
        "analyst drops them.",
        value=_leaked_accuracy,
    ),
    _reported(
        "published.ladder",
        "boosting fools a plain leaderboard, and the Ladder far less",
        "Blum and Hardt (ICML 2015), Figure 1",
        tolerance=0.01,
    ),
)
CLAIMS = {claim.id.removeprefix("adaptive."): claim for claim in _ALL}
