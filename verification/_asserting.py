"""Turn results into a pass or a failure of someone's own test."""

import warnings
from collections.abc import Sequence

from verification._audit.result import Audit
from verification._harness.plan import TOO_FEW_TRIALS, matches
from verification._report.summary import command
from verification._results import MEANT_TO_FAIL, Check, LeftOut, Results
from verification._text import STRONGER, nearest, number

_ALLOWABLE = ("inconclusive", "vacuous", "inapplicable")
_MOST_SHOWN = 8


def assert_holds(
    results: Results | Audit, only: str | Sequence[str] = (), *, allow: str | Sequence[str] = ()
) -> None:
    """Fail a test of your own unless the checks of a run hold.

    A check passes if its verdict is "holds" or "consistent". A control or an erratum is a statement
    that is known to be false, so it passes only if it is refuted. At least one check must hold,
    whatever `allow` says. A pass means "not refuted on these instances", and is no proof.

    A check that the run left out for too few trials counts as inconclusive. One that was left out
    for another reason, such as a search that found nothing against a declared gamma, is ignored.

    Parameters
    ----------
    results : Results or Audit
        What `verify`, `audit`, `check_bound`, `check_stability`, `check_mechanism` or
        `check_analyst` returned.
    only : str or sequence of str, optional
        Glob patterns for the ids of the claims, or of the checks (claim@instance), to look at. Each
        must match something. By default every check counts.
    allow : str or sequence of str, optional
        The verdicts to tolerate, among "inconclusive", "vacuous" and "inapplicable". By default
        each of them fails the test. A violation cannot be allowed.

    Raises
    ------
    AssertionError
        If a check does not pass, or none holds. The message lists up to eight of the checks that
        failed, and gives the line that replays the first.
    ValueError
        If an argument is bad.

    Warns
    -----
    UserWarning
        If every check that holds is trivial, which means that any learner would pass it. Also if
        your bound is below every theorem somewhere, because no witness can decide it there.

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
    for verdict in set(allowed) - set(_ALLOWABLE):
        raise ValueError(f"allow cannot name {verdict!r}{nearest(verdict, _ALLOWABLE)}")

    outcomes: list[Check | LeftOut] = [*results.checks, *results.left_out]
    outcomes = matches(outcomes, patterns, lambda outcome: (outcome.id, outcome.claim))
    faults = [(outcome, fault) for outcome in outcomes if (fault := _fault(outcome))]
    faults = sorted((f for f in faults if f[1] not in allowed), key=lambda f: f[1] in _ALLOWABLE)
    if faults:
        lines = [f"{len(faults)} of {len(outcomes)} checks did not hold"]
        lines += [f"{fault}: {x.id}: {_detail(x)}" for x, fault in faults[:_MOST_SHOWN]]
        lines += [*results.lead, f"replay: {command(results, faults[0][0])}"]
        if faults[0][1] in _ALLOWABLE:
            lines.append(f"Choose checks with only=, or pass allow={faults[0][1]!r}.")
        raise AssertionError("\n".join(lines))
    held = [x for x in outcomes if isinstance(x, Check) and x.verdict in ("holds", "consistent")]
    if not held:
        raise AssertionError(f"no check holds: nothing was established\nreplay: {command(results)}")
    if all(check.trivial for check in held):
        warnings.warn(
            "these checks are trivial: any learner would pass on this table", stacklevel=2
        )
    for paragraph in results.lead:
        if STRONGER in paragraph:
            warnings.warn(paragraph, stacklevel=2)


def _fault(outcome: Check | LeftOut) -> str:
    if isinstance(outcome, LeftOut):  # a search that refutes nothing has done all that it can
        return "inconclusive" if outcome.reason == TOO_FEW_TRIALS else ""
    if outcome.kind in MEANT_TO_FAIL:
        return "" if outcome.refuted else "not refuted"
    return "" if outcome.verdict in ("holds", "consistent") else outcome.verdict


def _detail(outcome: Check | LeftOut) -> str:
    if isinstance(outcome, LeftOut) or outcome.bound is None or outcome.estimate is None:
        return outcome.reason
    return f"{outcome.reason} (bound {number(outcome.bound)}, estimate {number(outcome.estimate)})"
