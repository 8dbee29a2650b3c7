"""An audit's findings in words."""

import bounds
from verification._results.audit import AuditRecord
from verification._text import counted, number, rounded_up


def is_derived(method: str) -> bool:
    return any(r.name == method and r.status == "derived" for r in bounds.CATALOG["tail"])


def gap(audit: AuditRecord) -> str:
    if audit.gap is None:
        return (
            f"A sample of {audit.n:,} leaves too few of the {audit.rows:,} rows unseen, so the gap "
            "on unseen data is not estimated."
        )
    how = "on rows kept out of the sample" if audit.unseen else "out of bag"
    size = number(audit.gap, 2)
    return f"At n = {audit.n:,} the gap on unseen data is about {size}, as measured {how}."


def is_void(audit: AuditRecord) -> bool:
    """Whether it took its scaling from the rows that it fitted, as version 0.1.0 did."""
    return audit.set_aside is None and audit.n == audit.training_rows


def guarantee(audit: AuditRecord) -> str:
    if not audit.guarantees:
        return f"The stability guarantees are inapplicable: {'; '.join(audit.inapplicable)}."
    is_about_model = audit.n == audit.training_rows - len(audit.set_aside or ())
    if is_void(audit):
        return (
            "This stored audit took its scaling from the rows that it fitted, which its γ does not "
            "cover. The limits derived from that γ are no guarantee; run the audit again."
        )
    best = audit.guarantees[0]
    given = (
        f" given the {counted(len(audit.set_aside), 'row')} set aside" if audit.set_aside else ""
    )
    start = (
        f"Here γ = {rounded_up(audit.gamma or 0)}{given}, and the best guarantee is {best.status}"
    )
    if best.status == "vacuous":
        return f"{start}: it allows any gap that the loss's range does."
    if is_about_model:
        about = "the model's loss on the distribution of its training rows"
    else:
        about = (
            f"for a fit to {audit.n:,} rows resampled from this table, its loss on the table, "
            "which says nothing of unseen data,"
        )
    own = ", which gapcheck derived and no person has refereed" if is_derived(best.method) else ""
    return (
        f"{start}: {about} is at most {rounded_up(best.upper)} with probability "
        f"{100 * (1 - audit.delta):.10g}%. The best constant prediction has "
        f"{number(audit.constant_loss)}. That is by the method {best.method}{own}."
    )


def conclusions(audit: AuditRecord) -> list[str]:
    return [
        audit.sentence,
        *(f"Caution: {text}" for text in audit.cautions),
        gap(audit),
        guarantee(audit),
    ]
