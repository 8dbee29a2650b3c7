"""A run's tables as plain text: those that it stores, and those that its report adds up."""

import bounds
from verification._report import audit as words
from verification._report import summary
from verification._report.methods import PUBLISHED_LABEL
from verification._report.summary import slack_text
from verification._results import Results, TableRecord, caveat_of
from verification._results.audit import AuditRecord
from verification._text import number, rounded_up

_CAVEAT = (
    "A derived result is wholly or partly gapcheck's own, and no person has refereed it or a "
    "preprint."
)


def tables_of(results: Results) -> list[TableRecord]:
    claims = [_claims(results)] if summary.summarize(results) else []
    audited = [_gap(results.audit)] if results.audit else []
    if results.audit and results.audit.guarantees:
        audited.append(_guarantees(results.audit))
    return [*claims, *audited, *results.tables]


def _claims(results: Results) -> TableRecord:
    rows = []
    for row in summary.summarize(results):
        claim, verdicts = row.claim, row.verdicts
        if row.checks and row.left_out:
            verdicts += f", {len(row.left_out):,} left out"
        caveat = caveat_of(claim)
        mark = f" ({caveat})" if caveat and f"({caveat})" not in claim.statement else ""
        statement = f"As printed: {claim.statement}" if claim.kind == "erratum" else claim.statement
        rows.append([claim.id, statement + mark, verdicts, slack_text(row.slack), row.control])
    part = f" Only these checks ran: {', '.join(results.only)}." if results.only else ""
    caption = (
        f"{summary.headline(results)}{part} The error budget is {number(results.budget, 4)} and "
        f"the seed is {results.seed}. A bound that holds does so on these instances, which is "
        "evidence and not proof. A trivial check would hold for any learner, and a vacuous bound "
        "rules out nothing. Slack is the least ratio of bound to estimate, inverted for ≥. A "
        f"control is a false variant of the claim. {_CAVEAT}"
    )
    header = ["Claim", "Statement", "Verdicts", "Slack", "Control"]
    return TableRecord(title="Claims", caption=caption, header=header, rows=rows)


def _gap(audit: AuditRecord) -> TableRecord:
    gaps = {
        "Unseen rows": audit.unseen,
        "Out of bag": audit.out_of_bag,
        "Resampled": audit.resampled,
    }
    cautions = "".join(f" Caution: {caution}" for caution in audit.cautions)
    return TableRecord(
        title="The gap",
        caption=f"{words.gap(audit)} {words.basis(audit)} "
        "The resampled gap takes the table as the population, and understates the gap on unseen "
        f"data.{cautions}",
        header=["Gap", "Mean", "Standard error", "5%", "Median", "95%"],
        rows=[
            [name, *map(_number, (gap.mean, gap.standard_error, gap.low, gap.median, gap.high))]
            for name, gap in gaps.items()
            if gap
        ],
    )


def _number(value: float | None) -> str:
    return "–" if value is None else number(value)


def _guarantees(audit: AuditRecord) -> TableRecord:
    labels = {record.name: record.marked_label for record in bounds.CATALOG["tail"]}
    labels["published"] = PUBLISHED_LABEL
    return TableRecord(
        title="Guarantees",
        caption=f"{words.guarantee(audit)} Here δ = {number(audit.delta, 4)}. {_CAVEAT}",
        header=["Theorem", "Gap at most", "Loss at most", "Status"],
        rows=[
            [
                labels.get(found.method, found.method),
                rounded_up(found.gap),
                rounded_up(found.upper),
                "void" if words.is_void(audit) else found.status,
            ]
            for found in audit.guarantees
        ],
    )
