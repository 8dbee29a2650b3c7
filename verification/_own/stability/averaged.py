"""The stability in expectation of a random M, and the test that can refute it.

The search works on the mean of a few runs, and so fits their noise. Its pair is therefore measured
again on new runs, as a sampled check within the error budget. docs/own.md has the method.
"""

import functools
import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy.optimize import brentq

from estimators import ExactLaw, Neighbours
from verification._harness.claims import Subject
from verification._harness.plan import TOO_FEW_TRIALS
from verification._instances.protocols import Column
from verification._instances.simple import Repeated
from verification._measuring.function import RandomFunction, mean_of
from verification._measuring.neighbours import search_neighbours
from verification._own.declared import DECLARED, ROUNDING, DeclaredFunction, spelled_change
from verification._results import ColumnSummary, LeftOut, Results
from verification._statistics.betting import betting_radius
from verification._statistics.intervals import least
from verification._statistics.statistic import Measurement, Question
from verification._statistics.streams import Stream
from verification._text import counted, number

_CHANGE = "change"
_RUNS_IN_THE_SEARCH = 8
_PILOT_RUNS = 300
_FEWEST_REPEATS, _MOST_REPEATS = 1000, 50_000  # unless the user gives their number
LARGEST_REPEATS = 10**7
# The repeats are chosen to refute a change of _AIM times gamma. A gamma does not pass if the least
# change that they could have refuted is more than _COARSEST times gamma.
_AIM, _COARSEST = 2, 3
_PLANNING_ALPHA = 1e-4  # the repeats are chosen before the error budget is shared out
_DOUBT = 4  # standard errors: a measured change this far above gamma does not pass


def least_size(mean: float, variance: float, runs: int, width: float, alpha: float) -> float:
    """Bound |E x| from below, except with chance alpha, from runs of an x in [-width, width]."""
    radius = betting_radius(width + abs(mean), variance, runs, alpha / 2)  # for either sign
    return max(0.0, abs(mean) - float(radius) - ROUNDING * width)


@dataclass(frozen=True)
class _LeastChange:
    """The largest expected change over all pairs, of which one pair's gives a lower limit only."""

    column: str = _CHANGE

    def limits(self, question: Question) -> tuple[float, float]:
        """A gamma is vacuous if no outcome of this many runs could refute it."""
        width, repeats = question.params["loss_range"], question.params["repeats"]
        if not question.alpha:  # the planner asks before it shares out the budget
            return 0.0, width
        return 0.0, least_size(width, 0.0, repeats, width, question.alpha)

    def ceiling(self, question: Question) -> float:
        return math.inf

    def exact(self, laws: Mapping[str, ExactLaw], question: Question) -> Measurement:
        raise TypeError("a random function has no exact law")

    def sampled(self, values: Mapping[str, Stream], question: Question) -> Measurement:
        changes, width = values[self.column], question.params["loss_range"]
        mean, variance = changes.summary.mean, changes.summary.squares / len(changes)
        low = least_size(mean, variance, len(changes), width, question.alpha)
        return Measurement(abs(mean), low, width)

    def trials_needed(self, values: Mapping[str, Stream] | None, question: Question) -> int | None:
        return None


DECLARED_ON_AVERAGE = replace(
    DECLARED,
    statement="replacing a point moves the mean of M over rng by at most γ",
    statistic=_LeastChange(),
)


@dataclass(frozen=True, eq=False)
class DeclaredOnAverage(DeclaredFunction):
    """A user's M(S, z, rng). `repeats` is the number of new runs that measure the pair."""

    repeats: int | None = None

    @property
    def neighbours(self) -> Neighbours:
        """The pair that is measured. Its `change` is only the pilot's estimate."""
        return self._chosen[0]

    @functools.cached_property
    def _chosen(self) -> tuple[Neighbours, float]:
        """Return the pair whose pilot runs change most on average, and those runs' variance."""
        rng, piloted = self.generator(), []
        with self.searching():
            for pair in self._finalists(rng):
                changes = np.array([_change(self.random, pair, rng) for _ in range(_PILOT_RUNS)])
                piloted.append((replace(pair, change=abs(changes.mean())), float(changes.var())))
        return max(piloted, key=lambda entry: entry[0].change)

    def _finalists(self, rng: np.random.Generator) -> Iterator[Neighbours]:
        """Yield the search's pair, and the user's own, which noise may have led it away from."""
        mean = mean_of([self.random.run(rng) for _ in range(_RUNS_IN_THE_SEARCH)])
        search = functools.partial(search_neighbours, mean, self.domain(rng), n=self.n, rng=rng)
        yield search(calls=math.ceil(self.calls / _RUNS_IN_THE_SEARCH), given=self.pairs)
        for pair in self.pairs:
            yield search(calls=0, given=[pair])

    @property
    def random(self) -> RandomFunction:
        return RandomFunction(self.function)

    @property
    def search(self) -> Subject:
        (pair, variance), function, width = self._chosen, self.random, self.function.loss_range
        needed = max(
            _runs_to_refute(pair.change - self.gamma, variance, width),
            self._runs_to_test(variance, _PLANNING_ALPHA) or _MOST_REPEATS,
        )
        repeats = self.repeats or min(max(needed, _FEWEST_REPEATS), _MOST_REPEATS)
        changes = Repeated(
            f"search.{self.name}",
            self.params | {"repeats": repeats},
            {_CHANGE: Column(-width, width, from_below=True)},
            lambda rng: {_CHANGE: _change(function, pair, rng)},
            chunk_size=100,
            runs="your M",
        )
        return Subject(changes, repeats, roles=(DECLARED.id,))

    def measured(self, results: Results) -> tuple[ColumnSummary, int] | None:
        """Return what the new runs gave and their number, if they were made."""
        for sample in results.samples:
            if sample.instance == f"search.{self.name}":
                return sample.columns[_CHANGE], sample.trials
        return None

    def found(self, results: Results) -> Neighbours | None:
        measured = self.measured(results)
        return replace(self.neighbours, change=abs(measured[0].mean)) if measured else None

    def _runs_to_test(self, variance: float, alpha: float) -> int | None:
        """Return the runs that would refute a change of _AIM times gamma, or None if none would."""
        width = self.function.loss_range
        change = _AIM * self.gamma
        # A change that comes in rare, large steps has this variance, even if no run has shown it.
        variance = max(variance, self.gamma * width)
        return least(lambda runs: least_size(change, variance, runs, width, alpha) > self.gamma)

    def _least_refutable(self, changes: ColumnSummary, repeats: int, alpha: float) -> float:
        """Return the least mean that would refute gamma in this many runs of this noise."""
        width = self.function.loss_range

        def margin(share: float) -> float:
            shown = least_size(share * width, changes.sd**2, repeats, width, alpha)
            return (shown - self.gamma) / width if shown else -1.0

        return width * float(brentq(margin, 0, 1)) if margin(1) > 0 else math.inf

    def in_doubt(self, results: Results, alpha: float) -> LeftOut | None:
        """Return the record of a search that did not refute gamma, but had too few runs to pass it.

        Either its pair seems to move M by more than gamma, or a far larger change would not have
        been refuted. `alpha` is the check's share of the error budget.
        """
        is_left_out = any(left.id == self.check_id for left in results.left_out)
        if not is_left_out or not (measured := self.measured(results)):
            return None
        (changes, repeats), width = measured, self.function.loss_range
        excess, variance = abs(changes.mean) - self.gamma, changes.sd**2
        needed: int | None
        if excess > _DOUBT * changes.sd / math.sqrt(repeats) + ROUNDING * width:
            needed = max(2 * repeats, _runs_to_refute(excess, variance, width))
        elif least_size(_COARSEST * self.gamma, variance, repeats, width, alpha) <= self.gamma:
            needed = self._runs_to_test(variance, alpha)
        else:
            return None
        return LeftOut(
            id=self.check_id, claim=DECLARED.id, reason=TOO_FEW_TRIALS, trials_needed=needed
        )

    def paragraph(self, results: Results, alpha: float) -> str:
        check = next((check for check in results.checks if check.id == self.check_id), None)
        is_shown = check is not None or any(x.id == self.check_id for x in results.left_out)
        if not is_shown or not (measured := self.measured(results)):
            return ""
        changes, repeats = measured
        start = f"At n = {self.n:,}, γ = {number(self.gamma, 6)}"
        estimate = (
            f"an estimated {number(abs(changes.mean))} (standard error "
            f"{number(changes.sd / math.sqrt(repeats), 2)}, {counted(repeats, 'new run')})"
        )
        if check is not None and check.refuted and check.interval:
            amount = f"{estimate}, and by at least {number(check.interval[0], 6)},"
            return (
                f"{start} is refuted: {spelled_change(self.neighbours, 'the mean of M', amount)}."
            )
        found = f"the search's pair moves the mean of M by {estimate}."
        if math.isfinite(refutable := self._least_refutable(changes, repeats, alpha)):
            found += f" The least change that these runs could refute is about {number(refutable)}."
        if doubt := self.in_doubt(results, alpha):
            return f"{start} is in doubt: {found} {_remedy(doubt.trials_needed)}"
        return f"{start} is not refuted, which does not prove it: {found}"


def _remedy(needed: int | None) -> str:
    if needed is None:
        return "No number of runs can pass so small a γ for a random M. Declare a larger one."
    if needed > LARGEST_REPEATS:
        return f"It would take about {needed:,} repeats, and the limit is {LARGEST_REPEATS:,}."
    return f"They are too few to test γ. Try repeats={needed}."


def with_doubts(cases: Sequence[DeclaredFunction], alpha: float, results: Results) -> Results:
    """Mark a search that is in doubt as short of trials, so that `assert_holds` refuses it."""
    doubts = {
        c.check_id: c.in_doubt(results, alpha) for c in cases if isinstance(c, DeclaredOnAverage)
    }
    left_out = [doubts.get(left.id) or left for left in results.left_out]
    return results.model_copy(update={"left_out": left_out})


def _change(function: RandomFunction, pair: Neighbours, rng: np.random.Generator) -> float:
    """Give both samples the same run, so that the noise that they share cancels."""
    run, z = function.run(rng), pair.first[:1].copy()
    z[0] = pair.z
    return float(run.values(pair.first, z)[0] - run.values(pair.second, z)[0])


def _runs_to_refute(excess: float, variance: float, width: float) -> int:
    """Estimate, with room to spare, the runs that show a mean that passes gamma by `excess`."""
    if excess <= ROUNDING * width:
        return 0
    return math.ceil(40 * (width / excess + 2 * variance / excess**2))
