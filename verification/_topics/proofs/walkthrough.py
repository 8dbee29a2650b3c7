"""The proof of Feldman and Vondrak's (6), followed step by step on the memorizer."""

import math

import numpy as np
from scipy.optimize import brentq

import bounds
from estimators import ExactLaw, Memorizer
from verification._execution.evidence import Evidence
from verification._results import TableRecord
from verification._text import number
from verification._types import Array

_DELTA = 0.05
_WITNESSES = (Memorizer(n=10**4, gamma=1e-4), Memorizer(n=10**6, gamma=1e-3))
_STEPS = (
    "the witness's true 95% quantile",
    "Lemma 3.1: twice the expected maximum of m gaps",
    "Theorem 3.2: a private choice for the maximum, at the witness's own sensitivity",
    "Lemma 3.3: sensitivity 2γ + 1/n",
    "Lemma 3.4: e^ε − 1 + γ for the chosen gap",
    "rounding up to (6)",
)


def _atoms(law: ExactLaw) -> tuple[Array, Array]:
    values, chances = (law.values / law.unit).astype(float), (law.weights / law.total).astype(float)
    return values[chances > 1e-14], chances[chances > 1e-14]


def expected_choice(values: Array, chances: Array, m: int, rate: float) -> float:
    """Return the mean of one of m draws and a 0, chosen with weight w = exp(rate * value).

    1 / sum(w) is the integral of exp(-t sum(w)) over t > 0, which factorises over the draws.
    """
    step, total = 0.25, 0.0
    for log_t in np.arange(-rate * max(values.max(), 0) - 30, 5, step):
        tw = np.exp(np.minimum(log_t + rate * values, 50))
        kept = chances * np.exp(-tw)
        total += m * (kept @ (tw * values)) * kept.sum() ** (m - 1) * math.exp(-math.exp(log_t))
    return float(total * step)


def steps(witness: Memorizer, delta: float) -> list[float]:
    """Return the bound on the 1 - delta quantile that is left after each step of the proof."""
    n, gamma, law = witness.n, witness.gamma, witness.law()
    (values, chances), m = _atoms(law), math.ceil(math.log(2) / delta)
    maximum = np.maximum(values, 0) @ np.diff(np.cumsum(chances) ** m, prepend=0)
    general = 2 * gamma + 1 / n
    eps = brentq(lambda e: e * e * math.exp(e) - 2 * general * math.log(m + 1), 0, 10)

    def private(sensitivity: float) -> float:
        rate = eps / (2 * sensitivity)
        return float(2 * (expected_choice(values, chances, m, rate) + math.log(m + 1) / rate))

    return [
        float(law.quantile(delta)),
        2 * float(maximum),
        private((1 - gamma) / n),
        private(general),
        bounds.feldman_vondrak_optimized_tail(n=n, gamma=gamma, delta=delta),
        bounds.feldman_vondrak_tail(n=n, gamma=gamma, delta=delta),
    ]


def table(_: Evidence) -> TableRecord:
    header, rows = ["After this step"], [[step] for step in _STEPS]
    for witness in _WITNESSES:
        header += [f"n = {number(witness.n)}, γ = {number(witness.gamma)}", "Loss"]
        found = steps(witness, _DELTA)
        for i, row in enumerate(rows):
            row += [number(found[i]), f"×{found[i] / found[i - 1]:.1f}" if i else "–"]
    return TableRecord(
        title="Where the proof of (6) loses its constant",
        caption="Each row bounds the memorizer's quantile at δ = 0.05, using the proof up to "
        "that step and the witness's exact law for the rest. ε is the one that is best for the "
        "whole proof, and m = ⌈(ln 2)/δ⌉. Loss is the ratio to the row above. The memorizer's "
        "gap moves by only (1 − γ)/n when a point is replaced, so at γ = 1/√n the general "
        "sensitivity costs the most.",
        header=header,
        rows=rows,
        topic="proofs",
    )
