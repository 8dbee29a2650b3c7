"""What the attacks on adaptive data analysis achieved, in sentences."""

from collections.abc import Iterator

from verification._results import Check, Results
from verification._text import counted, number


def _agreeing(results: Results, claim: str) -> list[Check]:
    """Return a claim's checks, unless one of them went against it."""
    checks = [check for check in results.checks if check.claim == claim]
    is_agreed = all(check.verdict in ("holds", "consistent") for check in checks)
    return checks if is_agreed else []


def _won(checks: list[Check]) -> str:
    won = sum(round((check.estimate or 0) * check.trials) for check in checks)
    return f"{won:,} of {sum(check.trials for check in checks):,}"


def _listed(checks: list[Check], setting: str) -> str:
    return " or ".join(f"{value:,}" for value in sorted({c.params[setting] for c in checks}))


def _games(checks: list[Check]) -> str:
    names = {check.params["mechanism"] for check in checks}
    if names == {"sample_mean"}:
        mechanisms = "the plain sample mean"
    else:
        mechanisms = counted(len(names), "mechanism")
    sizes = _listed(checks, "n")
    return f"{_won(checks)} games, against {mechanisms} on samples of {sizes} points"


def _span(checks: list[Check], setting: str) -> str:
    values = sorted({check.params[setting] for check in checks})
    return f"{values[0]:,}" if len(values) == 1 else f"{values[0]:,} to {values[-1]:,}"


def _games_by_attack(checks: list[Check]) -> Iterator[str]:
    """Count the paper's attack apart from ours, which met more mechanisms."""
    printed = [check for check in checks if check.params["analyst"] == "algorithm2"]
    faster = [check for check in checks if check not in printed]
    attacks = {
        "The attack as Nissim et al. print it": printed,
        "gapcheck's faster variant of the attack": faster,
    }
    for attack, games in attacks.items():
        if games:
            sentence = f"{attack} won {_games(games)}, with {_span(games, 'rounds')} queries."
            for check in games:
                if check.params["mechanism"] == "sample_splitting":
                    each = counted(check.params["n"] // check.params["k"], "point")
                    sentence += (
                        " One of them splits the sample among the queries, so each of its answers "
                        f"rested on only {each}. Such answers can be wrong without any attack."
                    )
            yield sentence


def _without_masks(results: Results) -> str:
    """Say how the faster attack fared against mechanisms that look outside their sample."""
    games = [
        check
        for check in results.checks
        if check.claim.startswith("control.adaptive.lower_bound.")
        and check.params.get("analyst") == "sharpened"
        and check.params["mechanism"] in ("domain_average", "hybrid")
    ]
    return f"Then the faster attack won {_won(games)} games. " if games else ""


def attacks_answer(results: Results) -> str:
    if checks := _agreeing(results, "adaptive.lower_bound.natural"):
        return (
            "An attack asks a data set many questions, to force a wrong or overfitted answer. "
            "Against ways of answering that look only at their sample, of "
            f"{_listed(checks, 'n')} points, the attacks won {_won(checks)} games."
        )
    return ""


def attack_sentences(results: Results) -> Iterator[str]:
    if checks := _agreeing(results, "adaptive.lower_bound.natural"):
        yield (
            "The analyst wins a game if some answer is wrong by more than ε, or if its last query "
            "overfits by that much. gapcheck chose how many queries to allow, and fewer may be "
            f"enough. The first games have ε = {_listed(checks, 'eps')}, and mechanisms that look "
            "only at their sample."
        )
        yield from _games_by_attack(checks)
    for check in _agreeing(results, "adaptive.barrier.n"):
        yield (
            "A larger sample holds out longer. The number of queries that a noisy mechanism "
            f"survives grew as n to a fitted power of {number(check.estimate or 0)}, where theory "
            "says 2."
        )
    if checks := _agreeing(results, "adaptive.lower_bound.masked"):
        yield (
            "A mechanism can defend itself by also trying a query on points outside its sample. "
            f"{_without_masks(results)}An analyst who masks its queries, so that they look random "
            f"on those points, won {_games(checks)}, with ε = {_listed(checks, 'eps')}."
        )
    plain = _agreeing(results, "adaptive.published.reusable_holdout")
    guarded = _agreeing(results, "adaptive.published.reusable_holdout.thresholdout")
    if plain and guarded:
        yield (
            f"On labels that are pure noise, a reused test set reported {plain[0].estimate:.1%} "
            f"accuracy, as Dwork et al. found. With their noisy test set, Thresholdout, it "
            f"reported {guarded[0].estimate:.1%}. The truth is 50%."
        )
    widths = [check for check in results.checks if check.claim.startswith("adaptive.width.")]
    held = {check.claim for check in widths if check.verdict == "holds"}
    if held and not any(check.refuted for check in widths):
        yield (
            f"{counted(len(held), 'guarantee')} on a mechanism's error held against the built-in "
            "analysts, each up to the number of queries that it allows."
        )
    for check in _agreeing(results, "composition.failure"):
        yield (
            "Safety does not always survive combination. In a separate construction, outputs that "
            "are each harmless alone revealed the whole sample together, in all "
            f"{check.trials:,} runs."
        )
