"""What a score found, in words. The terminal and the report share them."""

from decimal import ROUND_CEILING, ROUND_FLOOR, ROUND_HALF_EVEN, Context, Decimal

from verification._score.findings import Findings, Standing
from verification._tables.names import cleaned, shown
from verification._text import counted, number, rounded_up

MOST_PRINTED = 10  # models in the printed table, or in a list
_LONGEST_NAME = 40  # in the printed table and the plot
NOT_COVERED = (
    "A model that was tuned on these rows, or on earlier scores on them, is not covered. "
    "To reuse a test set, guard it with gapcheck holdout."
)


def confidence(found: Findings) -> str:
    exact = Context(prec=400)  # so that a tiny delta does not read as 100%
    percent = exact.multiply(exact.subtract(1, Decimal(repr(found.delta))), 100)
    return f"{percent.normalize(exact):f}%"


def share(found: Findings, value: float, rounding: str = ROUND_HALF_EVEN) -> str:
    """Show a share with enough decimals to tell one row more from one row less."""
    step = Decimal(10) ** -max(4, len(str(found.rows - 1)))
    return f"{Decimal(repr(value)).quantize(step, rounding) + 0:f}"


def low(found: Findings, limit: float) -> str:
    return share(found, limit, ROUND_FLOOR)


def high(found: Findings, limit: float) -> str:
    return share(found, limit, ROUND_CEILING)


def short_name(model: object) -> str:
    """Cut the middle out of a long name, since the names of runs often differ at their ends."""
    name, half = cleaned(model), _LONGEST_NAME // 2
    return name if len(name) <= _LONGEST_NAME else f"{name[: half - 1]}…{name[-half:]}"


def sentence(found: Findings) -> str:
    leader, unit = found.leader, "groups" if found.groups else "rows"
    where = f"On {counted(found.rows, 'test row')}"
    if found.groups:
        where += f" in {counted(found.groups, 'group')}"
    if found.dropped:
        where += f" (after leaving out {found.dropped:,} with an empty cell)"
    if found.read_as == "right or wrong":
        where += ", with each cell read as right (1) or wrong (0)"
    measure = "mean accuracy per group" if found.groups else "accuracy"
    who = cleaned(leader.model) if found.sample else "the model"
    value = share(found, leader.accuracy)
    result, allowance = f"{who} had {_article(measure)} of {value}", ""
    if found.models > 1:
        allowance = f", allowing for its choice among {found.models:,} models"
        if len(found.standings) == found.models:
            rank = "joint highest" if found.standings[1].lead == 0 else "highest"
            result = f"{who} had the {rank} {measure}, {value}"
    tuned = "the model was not" if found.models == 1 else "no model was"
    return (
        f"{where}, {result}; with {confidence(found)} confidence{allowance}, its true {measure} "
        f"is between {low(found, leader.low)} and {high(found, leader.high)}, assuming that the "
        f"{unit} are independent draws from the distribution on which it will be used, and that "
        f"{tuned} tuned on them."
    )


def _article(measure: str) -> str:
    return f"an {measure}" if measure == "accuracy" else f"a {measure}"


def contenders(found: Findings) -> str:
    names = [cleaned(name) for name in found.contenders]
    unscored = found.models - len(found.standings)
    if len(names) == 1 and not unscored:
        return f"With {confidence(found)} confidence, no other model is better than {names[0]}."
    listed = ", ".join(names[:MOST_PRINTED])
    if len(names) > MOST_PRINTED:
        listed += f" and {len(names) - MOST_PRINTED:,} more"
    if unscored:
        listed += f", and the {unscored:,} not scored here"
    return f"With {confidence(found)} confidence, the truly best model is one of these: {listed}."


def lead(found: Findings) -> str:
    second = found.standings[1]
    text = (
        f"{cleaned(found.leader.model)} leads {cleaned(second.model)} by "
        f"{share(found, second.lead)}; with {confidence(found)} confidence the true lead is "
        f"between {low(found, second.lead_low)} and {high(found, second.lead_high)} (derived for "
        "gapcheck, and not refereed)."
    )
    if second.lead_low <= 0 and not second.contender:
        text += " Those limits are more cautious than the sign test, so they can include 0."
    return text


def constant(found: Findings) -> str:
    if found.constant is None:
        return "There is no best constant or recall without the true labels."
    label, accuracy = found.constant
    return f"The best constant, always {shown(label)}, scores {share(found, accuracy)} here."


def weakest_class(found: Findings) -> str:
    worst = min(found.leader_recall, key=lambda line: line.recall)
    kind = " (mean per group)" if found.groups else ""
    name = cleaned(found.leader.model)
    return (
        f"The lowest recall{kind} of {name} is {share(found, worst.recall)}, "
        f"on the {counted(worst.rows, 'row')} of {shown(worst.label)}."
    )


def p_value(found: Findings, standing: Standing) -> str:
    return "" if standing is found.leader else rounded_up(standing.p_value)


def test(found: Findings) -> str:
    name = "betting test on the groups" if found.groups else "sign test"
    return (
        f"p is the one-sided {name} against the leader, with no allowance for the number of "
        f"models. A model is ruled out if any other beats it at p ≤ {number(found.test_level)}."
    )


def printed(found: Findings) -> list[str]:
    """Return the lines for a terminal."""
    if found.sample is None:
        one_sided = (
            f"A one-sided limit, in place of those two, is at least {low(found, found.at_least)}."
        )
        return [sentence(found), one_sided, NOT_COVERED]
    lines = [*_table(found), ""]
    if len(found.standings) > 1:
        lines += [
            f"The limits hold for all {found.models:,} models together. {test(found)}",
            contenders(found),
            lead(found),
            "The limits, the best model and the lead each have that confidence on their own.",
        ]
    if found.constant:
        lines.append(constant(found))
    if len(found.leader_recall) > 1:
        lines.append(weakest_class(found))
    lines += [f"Caution: {caution}" for caution in found.cautions]
    return [*lines, "", sentence(found), NOT_COVERED]


def _table(found: Findings) -> list[str]:
    cells = [["Model", "Accuracy", f"{confidence(found)} limits", "Behind by", "p", "Best?"]]
    for standing in found.standings[:MOST_PRINTED]:
        cells.append(
            [
                short_name(standing.model),
                share(found, standing.accuracy),
                f"{low(found, standing.low)} to {high(found, standing.high)}",
                "" if standing is found.leader else share(found, standing.lead),
                p_value(found, standing),
                "could be" if standing.contender else "no",
            ]
        )
    if len(found.standings) == 1:
        cells = [row[:3] for row in cells]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    lines = ["  ".join(map(str.ljust, row, widths)).rstrip() for row in cells]
    if more := len(found.standings[MOST_PRINTED:]):
        lines.append(f"and {counted(more, 'more model')}")
    return lines
