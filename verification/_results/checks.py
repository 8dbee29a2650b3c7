"""The stored record of one check."""

from typing import Any, Literal, TypeAlias

from verification._results.base import Record
from verification._results.claims import MEANT_TO_FAIL, Kind

Verdict: TypeAlias = Literal[
    "holds", "violated", "inconclusive", "vacuous", "inapplicable", "consistent", "inconsistent"
]
Parameters: TypeAlias = dict[str, Any]  # JSON scalars


class Exceedance(Record):
    """How often the gap was above the bound."""

    count: int | None  # None for an exact law
    rate: float
    interval: tuple[float, float]


class Check(Record):
    """The outcome of holding one claim against one instance.

    A claim compares a statistic with a bound, as in "the mean gap is at most gamma". An instance
    is something on which that statistic can be measured: a learner on a table, a witness, a game or
    a case of a lemma. The verdict comes from comparing `interval` with `bound`.

    Attributes
    ----------
    id : str
        "claim@instance". Give it to `only` to run this check alone.
    claim : str
        The claim's id.
    kind : {"theorem", "lower_bound", "observation", "erratum", "control"}
        The kind of claim. An observation compares a measurement with a stated value. An erratum is
        a statement that fails as its paper prints it, and a control is a deliberately false variant
        of a claim, so those two must be refuted.
    instance : str
        The instance's name. It ends with delta if the claim has one.
    params : dict
        The instance's settings, such as "n", "gamma", "loss_range" and "delta".
    evidence : {"exact", "monte_carlo"}
        Whether the statistic was computed from an exact law, or estimated from random trials.
    trials : int
        The number of trials. It is 0 for exact evidence.
    alpha : float
        The most probability with which `interval` misses the true value: this check's share of the
        run's `budget`. It is 0 for exact evidence.
    bound : float or None
        The value that the claim gives on this instance. None if the check is inapplicable. For a
        theorem whose trial returns two sides it is delta, or 0 for a claim in expectation.
    estimate : float or None
        The measured statistic. For a tail it is the 1 - delta quantile, and on an exact law it is
        the low end of the enclosure. With fewer than 1 / delta trials it is only the largest of
        them, as `reason` then says. None if the check is inapplicable, or was vacuous before any
        trial and so was not measured. For a theorem whose trial returns two sides it is the rate of
        left > right, or the mean of left - right.
    interval : (float, float) or None
        A confidence interval for the statistic, or an enclosure of it if the evidence is exact.
        None wherever `estimate` is.
    verdict : str
        One of these:

        - "holds": the whole interval is on the right side of the bound.
        - "violated": the whole interval is on the wrong side.
        - "inconclusive": the interval contains the bound.
        - "vacuous": the bound rules out no possible value. That is not a pass.
        - "inapplicable": an assumption of the claim is unmet or unknown.
        - "consistent" or "inconsistent": a measurement agrees with a stated value, or does not.
    trivial : bool
        Whether the bound is known to hold here without stability: for any learner on the table, or
        for any linear model in the ball.
    reason : str
        Why the check got its verdict.
    slack : float or None
        The bound divided by the estimate, or the inverse for a lower bound, so that near 1 the
        bound is nearly attained. None if the check is vacuous or inapplicable, if the claim is not
        an inequality, if the bound or the interval is not above 0, or if the trials are too few to
        bound a tail's quantile from above. For a theorem whose trial returns two sides, it is the
        estimated factor by which the right side could shrink before the claim fails, and None if
        no multiple of the right side was refuted.
    exceedance : Exceedance or None
        For a claim about a tail, how often a value was above the bound: the `count` (None for an
        exact law), the `rate`, and an `interval` for that rate.
    trials_needed : int or None
        For an inconclusive check, about how many trials would settle it, if that can be estimated.
    refuted_multiple : float or None
        For a theorem whose trial returns two sides, the largest multiple of the right side that
        these trials refute, at the level `alpha`. It has three digits. Near 1 the check pressed
        hard, and 0 means that no multiple was refuted. None for other checks.
    supported_multiple : float or None
        For such a theorem, the least multiple of the right side that holds on these trials. None
        if there is none, and for other checks.

    Examples
    --------
    >>> from verification import verify
    >>> check = verify(only="stability.mean@memorizer,n=100,gamma=0.1", jobs=1).checks[0]
    >>> check.verdict, check.evidence, check.estimate, check.bound, check.slack
    ('holds', 'exact', 0.1, 0.1, 1.0)
    """

    id: str
    claim: str
    kind: Kind
    instance: str
    params: Parameters
    evidence: Literal["exact", "monte_carlo"]
    trials: int
    alpha: float
    bound: float | None
    estimate: float | None
    interval: tuple[float, float] | None
    verdict: Verdict
    trivial: bool
    reason: str
    slack: float | None = None
    exceedance: Exceedance | None = None
    trials_needed: int | None = None
    refuted_multiple: float | None = None
    supported_multiple: float | None = None

    @property
    def refuted(self) -> bool:
        """Whether the verdict is "violated" or "inconsistent"."""
        return self.verdict in ("violated", "inconsistent")

    @property
    def unexpected(self) -> bool:
        """Whether the check should not have come out as it did.

        A control or an erratum is unexpected unless it is refuted. Any other check is unexpected
        only if it is refuted.
        """
        return self.refuted != (self.kind in MEANT_TO_FAIL)


def outcome_of(check: Check) -> str:
    """Return the verdict, or "trivial" for a `holds` that any learner would get."""
    return "trivial" if check.trivial and check.verdict == "holds" else check.verdict


class LeftOut(Record):
    """A check that the planner expected its evidence not to decide, and that it did not."""

    id: str
    claim: str
    reason: str
    trials_needed: int | None
