"""How close real learners came to the bounds, in sentences."""

import math
from collections.abc import Iterator
from statistics import median

from verification._report.summary import slack_text
from verification._report.tightness import TAILS
from verification._results import Check, Results, caveat_of
from verification._text import counted, number

_PUBLIC_TABLES = ("anes96", "randhie")


def _held(results: Results, start: str, is_tail: bool) -> list[Check]:
    """Return the checks of the mean or the tails that held, on instances whose names start so."""
    return [
        check
        for check in results.checks
        if (check.claim in TAILS if is_tail else check.claim == "stability.mean")
        and check.instance.startswith(start)
        and check.verdict == "holds"
        and check.slack
    ]


def _earned(results: Results, start: str, is_tail: bool = False) -> list[Check]:
    return [check for check in _held(results, start, is_tail) if not check.trivial]


def _slack(check: Check) -> float:
    assert check.slack is not None
    return check.slack


def _rounded(slack: float) -> str:
    """Keep two digits, as a simulated slack is no more certain than that."""
    return slack_text(float(number(slack, 2)))


def _is_on_public_table(check: Check) -> bool:
    return check.claim in TAILS and check.params.get("table") in _PUBLIC_TABLES


def _on_public_tables(results: Results) -> list[Check]:
    """Return the checks of tail bounds that held, for any learner on a table of real data."""
    return [check for check in _held(results, "", is_tail=True) if _is_on_public_table(check)]


def _closest_bounds(checks: list[Check], results: Results) -> str:
    closest = min(checks, key=_slack)
    text = (
        f"the closest tail bound for stable learners{_mark(closest, results)} is about "
        f"{_rounded(_slack(closest))} times the gap"
    )
    if published := [_slack(c) for c in checks if c.claim == "stability.tail.published"]:
        text += f", and the closest published one about {_rounded(min(published))} times"
    return f"{text}."


def _real_data(checks: list[Check], results: Results) -> str:
    least: dict[str, float] = {}  # for each example, the slack of the bound that is closest on it
    for check in checks:
        least[check.instance] = min(least.get(check.instance, math.inf), _slack(check))
    tried = {check.instance for check in results.checks if _is_on_public_table(check)}
    tables = counted(len({check.params["table"] for check in checks}), "small public table")
    trivial = sum(check.trivial for check in checks)
    return (
        f"Samples were drawn, with replacement, from {tables}. An example is a learner with an n "
        "and a δ, and its gap here is the one that is reached with probability δ, as estimated by "
        f"simulation. Of {counted(len(tried), 'example')}, {len(least):,} had a tail check that "
        f"was decided and not vacuous. Over those, {_closest_bounds(checks, results)} On the "
        f"median one, the closest bound is about {_rounded(median(least.values()))} times the gap. "
        f"In {trivial:,} of their {len(checks):,} checks, a formula that needs no stability gives "
        "a bound that is as small or smaller."
    )


def learners_answer(results: Results) -> str:
    sentences = []
    if usual := _on_public_tables(results):
        sentences.append(f"On resamples of real tables, {_closest_bounds(usual, results)}")
    if hard := _earned(results, "erm.hinge.orthogonal,"):
        sentences.append(
            "For one tuned learner, on a problem built to test stability, the bound on the average "
            f"gap is at most {slack_text(max(map(_slack, hard)))} times that average."
        )
    return " ".join(sentences)


def _main_bound_on(instance: str, results: Results) -> str:
    tails = _earned(results, f"{instance},", is_tail=True)
    slacks = [_slack(check) for check in tails if check.claim == "stability.tail.feldman_vondrak"]
    if not slacks:
        return ""
    return (
        f" Feldman and Vondrák's main bound held there with a slack of {slack_text(min(slacks))}."
    )


def _mark(check: Check, results: Results) -> str:
    caveat = next(caveat_of(claim) for claim in results.claims if claim.id == check.claim)
    return f" ({caveat})" if caveat else ""


def learner_sentences(results: Results) -> Iterator[tuple[str, str]]:
    """Yield a title and a few sentences for each kind of problem."""
    if usual := _on_public_tables(results):
        yield "Real data", _real_data(usual, results)
    if checks := _earned(results, "erm.hinge.orthogonal,"):
        sizes = [check.params["n"] for check in checks]
        yield (
            "Orthogonal points",
            "Each point is a new direction with a random label, so a learner can only memorize. "
            "For ERM with the hinge loss, the bound on the mean gap had a slack of at most "
            f"{slack_text(max(map(_slack, checks)))}. That was at every n tried from "
            f"{number(min(sizes))} to {number(max(sizes))}, with a penalty chosen for each n.",
        )
    if checks := _earned(results, "gd.marks,"):
        check = max(checks, key=lambda check: check.params["n"])
        yield (
            "The marks problem",
            "This is a convex problem in infinitely many dimensions, on which only stability keeps "
            "the gap small. For gradient descent the bound on the mean gap had a slack of "
            f"{slack_text(check.slack)}, at n = {number(check.params['n'])} and γ = "
            f"{number(check.params['gamma'] * check.params['n'] ** 0.5, 2)}/√n."
            + _main_bound_on(check.instance, results),
        )
    on_coin = _earned(results, "erm.hinge.coin,", is_tail=True)
    if checks := [check for check in on_coin if check.params["delta"] <= 1e-6]:
        check = min(checks, key=_slack)
        yield (
            "A biased coin",
            f"ERM learns the coin's bias. The best tail bound{_mark(check, results)} had a slack "
            f"of {slack_text(check.slack)}, at n = {number(check.params['n'])} and "
            f"δ = {number(check.params['delta'])}. That tests only "
            "the bound's allowance for sampling error, as an unstable learner would meet it too.",
        )
