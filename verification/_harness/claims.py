"""Claims and profiles: the data that a run is planned from."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace

from verification._harness.evidence import RunEvidence
from verification._instances.protocols import AnyInstance
from verification._results import (
    ClaimRecord,
    FigureRecord,
    Kind,
    Origin,
    Parameters,
    Relation,
    Results,
    TableRecord,
    Topic,
)
from verification._results.audit import AuditRecord
from verification._statistics.statistic import Question, Statistic

# Gives None when the run holds nothing for it to show.
Exhibit = Callable[[RunEvidence], FigureRecord | TableRecord | AuditRecord | None]


@dataclass(frozen=True)
class About:
    """An exhibit that belongs in a report only if the run checks a claim that matches `claims`.

    Without `claims` it shows formulas, not checks, and belongs only to a whole built-in profile.

    `needs` are the instances that it draws. Each is sampled for it if the run has any check on
    that instance, even a vacuous one.
    """

    make: Exhibit
    claims: str | None = None
    needs: tuple[AnyInstance, ...] = ()
    is_spare: bool = False  # never in the report: it is stored for a `plot_*` function


@dataclass(frozen=True)
class Subject:
    """An instance, with the way that a profile or a control uses it."""

    instance: AnyInstance
    trials: int = 0
    roles: tuple[str, ...] = ()  # selects the claims that run on it
    sweeps: Mapping[str, tuple[float, ...]] = field(default_factory=dict)  # such as delta's values
    requires: tuple[str, ...] = ()  # ids of checks whose refutation makes its checks inapplicable
    unmet: str = ""  # an assumption that is known not to hold, or not known to hold
    seconds: float = 0.0  # that one trial was seen to take


@dataclass(frozen=True, kw_only=True)
class Claim:
    """The statement `statistic relation bound(params)`."""

    id: str
    kind: Kind
    statement: str
    source: str
    statistic: Statistic
    relation: Relation = "<="
    bound: Callable[[Parameters], float]
    runs_on: str | tuple[Subject, ...]  # a role, or the named instances of a control or erratum
    sweeps: tuple[str, ...] = ()  # it gets one check for each of a subject's values of these
    # "==" asks whether the interval comes this near the bound, and "~" whether the estimate does.
    tolerance: float = 0.0
    note: str = ""  # for a control, what it changed
    control_of: str | None = None
    # For a control that weakens a bound: those of its subjects on which the true claim must hold.
    claim_holds_on: tuple[Subject, ...] = ()
    drops_hypothesis: bool = False  # a control whose instances the true claim does not cover
    topic: str = ""

    def control(
        self,
        statement: str,
        change: str,
        *subjects: Subject,
        bound: Callable[[Parameters], float] | None = None,
        variant: str = "",
        drops_hypothesis: bool = False,
        also: tuple[Subject, ...] = (),
    ) -> "Claim":
        """Return a false variant: a weakened bound, or a bound where a hypothesis fails.

        A weakened bound must fall on `subjects`, where this claim must hold and not be vacuous. It
        must fall on `also` too, but that does not count, as this claim is not shown to hold there.
        """
        return replace(
            self,
            id=f"control.{self.id}.{variant}" if variant else f"control.{self.id}",
            kind="control",
            statement=statement,
            source=f"a deliberately false variant of {self.id}",
            note=change,
            bound=bound or self.bound,
            runs_on=subjects + also,
            claim_holds_on=() if drops_hypothesis else subjects,
            drops_hypothesis=drops_hypothesis,
            control_of=self.id,
        )

    def is_vacuous(self, question: Question) -> bool:
        """Say whether the bound rules out no value that the statistic could have."""
        lowest, highest = self.statistic.limits(question)
        if self.relation == "<=":
            return question.bound >= highest
        return self.relation == ">=" and question.bound <= lowest

    def record(self) -> ClaimRecord:
        return ClaimRecord(**{name: getattr(self, name) for name in ClaimRecord.model_fields})


@dataclass(frozen=True, kw_only=True)
class Profile:
    name: str
    claims: tuple[Claim, ...]
    subjects: tuple[Subject, ...]
    # By topic, and made only if a claim of that topic runs.
    exhibits: Mapping[str, tuple[Exhibit | About, ...]] = field(default_factory=dict)
    topics: tuple[Topic, ...] = ()
    budget: float = 1e-3  # bounds the chance that any sampled check's interval misses
    shown: tuple[Subject, ...] = ()  # sampled for the exhibits, even if no check needs them
    # Names of the instances whose quantiles a figure draws, so that even vacuous ones are measured.
    swept: frozenset[str] = frozenset()
    leaves_out: bool = True  # False: a check with too few trials is inconclusive
    origin: Origin | None = None
    lead: Callable[[Results], list[str]] = lambda _: []

    def __add__(self, other: "Profile") -> "Profile":
        return replace(
            self,
            claims=self.claims + other.claims,
            subjects=self.subjects + other.subjects,
            exhibits={**self.exhibits, **other.exhibits},
            topics=self.topics + other.topics,
        )


def under(topic: Topic, *claims: Claim) -> tuple[Claim, ...]:
    return tuple(replace(claim, topic=topic.name) for claim in claims)
