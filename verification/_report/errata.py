"""What is wrong as the papers print it, in sentences."""

from collections.abc import Sequence

from verification._report.summary import ClaimSummary
from verification._text import counted

# In words, as a stored statement uses the symbols of its paper.
_CORRECTIONS = {
    "erratum.erm_stability": "The stability of regularized ERM is printed as half of its true "
    "value.",
    "erratum.chebyshev_rate": "A bound on the excess risk is said to grow as δ^(−1/4), but the "
    "argument given yields δ^(−1/2). This refutes the derivation, not the rate.",
    "erratum.max_to_tail": "The lemma fails for a variable that is always 0. It needs one more "
    "assumption, which the paper's use of it meets.",
    "erratum.unrounded_mean": "Exact sample means are said to answer many adaptive queries safely. "
    "One query can reveal the whole sample, unless the answers are rounded or the queries are "
    "0 or 1.",
    "erratum.final_gap": "The attack's last query overfits by less than is stated. So the attack "
    "proves the paper's lower bound only up to a logarithmic factor.",
}


def errata_answer(rows: Sequence[ClaimSummary]) -> str:
    shown = [row.claim.id for row in rows if row.is_shown_erratum]
    if not shown:
        return ""
    found = f"{counted(len(shown), 'statement')} in the papers behind these theorems."
    if "erratum.final_gap" in shown:
        return (
            f"{found} None overturns a main theorem, but one weakens what an attack is proved "
            "to achieve by a logarithmic factor."
        )
    return f"{found} None overturns a main theorem."


def corrections(rows: Sequence[ClaimSummary]) -> list[tuple[str, str]]:
    """For each erratum: where it is printed, and what is wrong with it."""
    return [
        (row.claim.source, _CORRECTIONS.get(row.claim.id, f"Printed: {row.claim.statement}."))
        for row in rows
        if row.is_shown_erratum
    ]
