"""What `audit` returns."""

from typing import Any

from verification._report.audit import conclusions
from verification._results import Results
from verification._results.audit import AuditRecord


class Audit(AuditRecord):
    """An audit's findings, which docs/audit.md lists. `results` is the record of the whole run."""

    results: Results
    model: Any  # the fitted copy of a scikit-learn learner that the sentence is about

    def __repr__(self) -> str:
        return f"Audit({self.sentence!r})"

    def __str__(self) -> str:
        return "\n".join(conclusions(self))

    def _repr_markdown_(self) -> str:
        return self.results._repr_markdown_()
