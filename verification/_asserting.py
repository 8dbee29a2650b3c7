"""Turn results into a pass or a failure of someone's own test."""

import warnings
from collections.abc import Sequence

from verification._audit.result import Audit
from verification._harness.plan import TOO_FEW_TRIALS, matches
from verification._own.declared import DECLARED, search_id
from verification._report.reproduce import command
from verification._results import MEANT_TO_FAIL, Check, LeftOut, Results
from verification._statistics.sides import ALL_ALIKE
from verification._text import STRONGER, nearest, number
from verification._topics.stability.claims import THEOREMS

_ALLOWABLE = ("inconclusive", "vacuous", "inapplicable")
_PASSING = ("holds", "consistent")
_MOST_SHOWN = 8
_BUILT_IN = frozenset(theorem.id for theorem in THEOREMS)


def assert_holds(
    results: Results | Audit, only: str | Sequence[str] = (), *, allow: str | Sequence[str] = ()
) -> None:
    """Fail a test of your own unless the checks of a run hold.

    A check passes if its verdict is "holds" or "consistent". A control or an erratum is a statement
    that is known to be false, so it passes only if it is refuted. A gamma that you declared passes
    if the search for a counterexample found none. A pass means "not refuted on these instances",
    and is no proof.

    Where a declared gamma passes, gapcheck's own bounds on that gap are only further ways to refute
    it. So they fail the test only if they are violated, unless `only` picks them out.

    Whatever `allow` says, a run in which nothing could have failed is refused: at least one check
    must hold, or one declared gamma pass. A check that the run left out for too few trials counts
    as inconclusive, and one that was left out for another reason is ignored.

    Parameters
    ----------
    results : Results or Audit
        What `verify`, `audit` or one of the functions `check_*` returned.
    only : str or sequence of str, optional
        Glob patterns for the ids of the claims, or of the checks (claim@instance), to look at. Each
        must match something. By default every check counts.
    allow : str or sequence of str, optional
        The verdicts to tolerate, among "inconclusive", "vacuous" and "inapplicable". By default
        each of them fails the test. A violation cannot be allowed.

    Raises
    ------
    AssertionError
        If a check does not pass, or none does. The message lists up to eight of the checks that
        failed, and gives the line that replays the first.
    ValueError
        If an argument is bad.

    Warns
    -----
    UserWarning
        If every check that holds is trivial, which means that any learner would pass it. Also if
        your bound is below every theorem somewhere, because no witness can decide it there. Also
        if no check of `check_theorem` refutes any multiple of its right side, or if every trial of
        a check gave the same two values, as those of a trial that ignores `rng` do.

    Examples
    --------
    >>> from verification import check_bound
    >>> only = "*@memorizer,n=100,gamma=0.1"
    >>> assert_holds(check_bound(lambda gamma: gamma, "mean", only=only, jobs=1))
    >>> assert_holds(check_bound(lambda gamma: gamma / 2, "mean", only=only, jobs=1))
    Traceback (most recent call last):
    AssertionError: 1 of 1 checks did not hold
    violated: own.bound@memorizer,n=100,gamma=0.1: ...
    """
    __tracebackhide__ = True  # pytest reads this
    results = results.results if isinstance(results, Audit) else results
    if not isinstance(results, Results):
        raise ValueError(f"results must come from verify, audit or a check, got {results!r}")
    patterns, allowed = ([x] if isinstance(x, str) else list(x) for x in (only, allow))
    for verdict in allowed:
        if verdict not in _ALLOWABLE:
            raise ValueError(f"allow cannot name {verdict!r}{nearest(verdict, _ALLOWABLE)}")

    outcomes: list[Check | LeftOut] = [*results.checks, *results.left_out]
    outcomes = matches(outcomes, patterns, _ids)
    # An audit's gamma is proved and not declared, so its search is no test of the user's.
    survivors = set() if results.audit else {x.id for x in outcomes if _has_survived(x)}
    incidental = _incidental(results, survivors, patterns)
    counted = [x for x in outcomes if x.id not in incidental]
    failed = [x for x in counted if _fault(x) and _fault(x) not in allowed]
    failed.sort(key=lambda x: _fault(x) in _ALLOWABLE)  # so that a violation comes first
    if failed:
        lines = [f"{len(failed)} of {len(outcomes)} checks did not hold"]
        lines += [f"{_fault(x)}: {x.id}: {_detail(x)}" for x in failed[:_MOST_SHOWN]]
        lines += [*results.lead, f"replay: {command(results, failed[0])}"]
        if (fault := _fault(failed[0])) in _ALLOWABLE:
            lines.append(f"Choose checks with only=, or pass allow={fault!r}.")
        raise AssertionError("\n".join(lines))
    held = [x for x in counted if isinstance(x, Check) and x.verdict in _PASSING]
    if not held and not survivors:
        raise AssertionError(f"no check holds: nothing was established\nreplay: {command(results)}")
    if held and all(check.trivial for check in held):
        warnings.warn(
            "these checks are trivial: any learner would pass on this table", stacklevel=2
        )
    if held and all(check.refuted_multiple == 0 for check in held):
        warnings.warn(
            "these checks did not press: no smaller right side would have failed", stacklevel=2
        )
    if alike := [check for check in held if ALL_ALIKE in check.reason]:
        warnings.warn(f"{alike[0].id}: {ALL_ALIKE}", stacklevel=2)
    for paragraph in results.lead:
        if STRONGER in paragraph:
            warnings.warn(paragraph, stacklevel=2)


def _ids(outcome: Check | LeftOut) -> tuple[str, str]:
    return outcome.id, outcome.claim


def _has_survived(outcome: Check | LeftOut) -> bool:
    """Say whether this is a search that could have refuted a declared gamma, and did not."""
    return isinstance(outcome, LeftOut) and outcome.claim == DECLARED.id and not _fault(outcome)


def _incidental(results: Results, survivors: set[str], patterns: Sequence[str]) -> set[str]:
    """Return the ids of the built-in bounds that came with a surviving gamma, and are not violated.

    A pattern that matches a bound and no search, here or in the run, asks for that bound itself.
    """
    if not survivors:
        return set()
    outcomes: list[Check | LeftOut] = [*results.checks, *results.left_out]
    asked: set[str] = set()
    for pattern in [*patterns, *results.only]:
        matched = matches(outcomes, [pattern], _ids)
        if all(outcome.claim != DECLARED.id for outcome in matched):
            asked |= {outcome.id for outcome in matched}
    return {
        outcome.id
        for outcome in outcomes
        if outcome.claim in _BUILT_IN
        and outcome.id not in asked
        and _fault(outcome) != "violated"
        and search_id(outcome.id.partition("@")[2].partition(",delta=")[0]) in survivors
    }


def _fault(outcome: Check | LeftOut) -> str:
    if isinstance(outcome, LeftOut):  # a search that refutes nothing has done all that it can
        return "inconclusive" if outcome.reason == TOO_FEW_TRIALS else ""
    if outcome.kind in MEANT_TO_FAIL:
        return "" if outcome.refuted else "not refuted"
    return "" if outcome.verdict in _PASSING else outcome.verdict


def _detail(outcome: Check | LeftOut) -> str:
    if isinstance(outcome, LeftOut) or outcome.bound is None or outcome.estimate is None:
        return outcome.reason
    return f"{outcome.reason} (bound {number(outcome.bound)}, estimate {number(outcome.estimate)})"
