"""An audit's findings in words."""

import bounds
from verification._results.audit import AuditRecord
from verification._statistics.quantiles import estimates_quantile
from verification._text import counted, number, rounded_up

_MOST_NAMED = 10


def is_derived(method: str) -> bool:
    return any(r.name == method and r.status == "derived" for r in bounds.CATALOG["tail"])


def noun(audit: AuditRecord) -> str:
    """Name the independent draws, which n counts."""
    return "group" if audit.groups else "row"


def _set_aside(audit: AuditRecord) -> int:
    return audit.groups.set_aside if audit.groups else len(audit.set_aside or ())


def error_rate(audit: AuditRecord) -> str:
    """Give a classifier's error rate. It is empty if the sentence has it, or there is none."""
    if (rate := audit.error_rate) is None:
        return ""
    text = f"Its error rate is {number(rate.loss)}"
    if rate.constant_loss is not None:
        text += f" (the best constant prediction's is {number(rate.constant_loss)})"
    return (
        f"{text}, and at most {rounded_up(rate.upper)} with the same confidence, taken by itself."
    )


def left_out(audit: AuditRecord) -> str:
    """Name the columns that were left out unasked. It is empty if there are none."""
    if not audit.left_out:
        return ""
    named = [f"{column.name!r} ({column.reason})" for column in audit.left_out[:_MOST_NAMED]]
    if rest := audit.left_out[_MOST_NAMED:]:
        named.append(counted(len(rest), "other column"))
    return f"Left out: {'; '.join(named)}. --keep COLUMN keeps an identifier as a feature."


def gap(audit: AuditRecord) -> str:
    draws = audit.groups.training + audit.groups.held_out if audit.groups else audit.rows
    measured = audit.unseen or audit.out_of_bag
    if measured is None:
        return (
            f"A sample of {audit.n:,} leaves too few of the {draws:,} {noun(audit)}s unseen, so "
            "the gap on unseen data is not estimated."
        )
    how = f"on {noun(audit)}s kept out of the sample" if audit.unseen else "out of bag"
    n = counted(audit.n, "group") if audit.groups else f"{audit.n:,}"
    return (
        f"At n = {n} the gap on unseen data is about {number(measured.mean, 2)}, as measured {how} "
        f"(standard error {number(measured.standard_error, 2)} for this table; another table from "
        "the same source may differ by more)."
    )


def basis(audit: AuditRecord) -> str:
    """Say what the table of gaps rests on."""
    trials = audit.resampled.trials
    text = f"These are estimates, from {trials:,} trials."
    if not (estimates_quantile(trials, 0.05) and estimates_quantile(trials, 0.95)):
        text += " With so few, the columns 5% and 95% only show about how far the trials ranged."
    return text


def is_void(audit: AuditRecord) -> bool:
    """Whether it took its scaling from the rows that it fitted, as version 0.1.0 did."""
    return audit.set_aside is None and audit.n == audit.training_rows


def guarantee(audit: AuditRecord) -> str:
    """State the best guarantee, and its condition if the table's cells chose the columns."""
    if not audit.left_out:
        return _best_guarantee(audit)
    subject = "The held-out limit and γ take" if audit.guarantees else "The held-out limit takes"
    return (
        f"{_best_guarantee(audit)} {subject} the choice of columns as given, though all the rows "
        "decided which were left out. Naming those columns with --ignore fixes that choice in "
        "advance."
    )


def _best_guarantee(audit: AuditRecord) -> str:
    if not audit.guarantees:
        return f"The stability guarantees are inapplicable: {'; '.join(audit.inapplicable)}."
    training, aside = (
        audit.groups.training if audit.groups else audit.training_rows,
        _set_aside(audit),
    )
    if is_void(audit):
        return (
            "This stored audit took its scaling from the rows that it fitted, which its γ does not "
            "cover. The limits derived from that γ are no guarantee; run the audit again."
        )
    best = audit.guarantees[0]
    given = f" given the {counted(aside, noun(audit))} set aside" if aside else ""
    start = (
        f"Here γ = {rounded_up(audit.gamma or 0)}{given}, and the best guarantee is {best.status}"
    )
    if best.status == "vacuous":
        return f"{start}: it allows any gap that the loss's range does."
    if audit.n == training - aside:
        about = f"the model's loss on the distribution of its training {noun(audit)}s"
    else:
        about = (
            f"for a fit to {audit.n:,} {noun(audit)}s resampled from this table, its loss on the "
            "table, which says nothing of unseen data,"
        )
    own = ", which gapcheck derived and no person has refereed" if is_derived(best.method) else ""
    return (
        f"{start}: {about} is at most {rounded_up(best.upper)} with probability "
        f"{100 * (1 - audit.delta):.10g}%. The best constant prediction has "
        f"{number(audit.constant_loss)}. That is by the method {best.method}{own}."
    )


def conclusions(audit: AuditRecord) -> list[str]:
    tuned = audit.tuned_lam
    lines = [
        audit.sentence,
        error_rate(audit),
        ""
        if tuned is None
        else f"Cross-validation on the training rows chose λ = {number(tuned)}.",
        left_out(audit),
        audit.imputation,
        *(f"Caution: {text}" for text in audit.cautions),
        gap(audit),
        guarantee(audit),
    ]
    return [line for line in lines if line]
