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
    """Raise an AssertionError unless the checks hold. The message gives the line that replays one.

    `only` holds glob patterns for the claims or checks to look at. A check that is "inconclusive",
    "vacuous" or "inapplicable" fails too, unless `allow` names that verdict, and at least one check
    must hold in any case. A check that was left out for too few trials counts as inconclusive.
    It warns if every hold is trivial, or if a bound passed where the witnesses cannot decide it.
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
