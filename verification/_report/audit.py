"""An audit's findings in words."""

from verification._results.audit import AuditRecord
from verification._text import number, rounded_up


def gap(audit: AuditRecord) -> str:
    if audit.gap is None:
        return (
            f"A sample of {audit.n:,} leaves too few of the {audit.rows:,} rows unseen, so the gap "
            "on unseen data is not estimated."
        )
    how = "on rows kept out of the sample" if audit.unseen else "out of bag"
    size = number(audit.gap, 2)
    return f"At n = {audit.n:,} the gap on unseen data is about {size}, as measured {how}."


def guarantee(audit: AuditRecord) -> str:
    if not audit.guarantees:
        return f"The stability guarantees are inapplicable: {'; '.join(audit.inapplicable)}."
    best = audit.guarantees[0]
    start = f"Here γ = {rounded_up(audit.gamma or 0)}, and the best guarantee is {best.status}"
    if best.status == "vacuous":
        return f"{start}: it bounds the gap by {rounded_up(best.gap)}, more than the loss's range."
    return (
        f"{start}: taking the table's scaling and ranges as known in advance, with probability "
        f"{100 * (1 - audit.delta):.10g}% the true loss is at most {rounded_up(best.upper)}. The "
        f"best constant prediction has {number(audit.constant_loss)}."
    )


def conclusions(audit: AuditRecord) -> list[str]:
    return [audit.sentence, gap(audit), guarantee(audit)]
