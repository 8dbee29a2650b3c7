"""Fill the report's template. Every value is escaped unless a filter here has made it safe."""

import math
import re

from jinja2 import Environment, PackageLoader, StrictUndefined

from verification._report import summary
from verification._results import MEANT_TO_FAIL, Check, Results
from verification._text import counted, number

_MOST_ROWS = 40  # in a table whose length depends on what went wrong; results.json has the rest


class _Markdown(str):
    """Text that is Markdown already."""


def render(results: Results) -> str:
    environment = Environment(
        loader=PackageLoader(__package__, "."),
        undefined=StrictUndefined,
        finalize=_plain,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters |= {
        "code": _code,
        "block": _block,
        "number": _number,
        "slack": _slack,
        "image": lambda figure: _Markdown(f"{figure.name}.png"),  # the model restricts the name
        "counted": counted,
        "interval": _interval,
        "exceedances": _exceedances,
        "verdict_counts": summary.verdict_counts,
    }
    return environment.get_template("report.md.jinja").render(
        results=results,
        summary=summary,
        claims={claim.id: claim for claim in results.claims},
        sections=summary.sections(results),
        rows=summary.summarize(results),
        meant_to_fail=[check for check in results.checks if check.kind in MEANT_TO_FAIL],
        undecided=summary.undecided(results),
        sampled=[check for check in results.checks if check.alpha],
        most_rows=_MOST_ROWS,
    )


def _plain(value: object) -> str:
    if isinstance(value, _Markdown):
        return value
    return re.sub(r"[\\`*_\[\]<>|&$~#@]", r"\\\g<0>", " ".join(str(value).split()))


def _code(text: str) -> _Markdown:
    """Make a code span that is safe in a table's cell."""
    fence, line = _fence(text, 1), " ".join(text.split()).replace("|", r"\|")
    return _Markdown(f"{fence} {line} {fence}" if "`" in line else f"{fence}{line}{fence}")


def _block(text: str) -> _Markdown:
    fence = _fence(text, 3)
    return _Markdown(f"{fence}sh\n{text}\n{fence}")


def _fence(text: str, shortest: int) -> str:
    return "`" * max([shortest, *(len(run) + 1 for run in re.findall("`+", text))])


def _number(value: float | None, digits: int = 4) -> str:
    return "–" if value is None else number(value, digits)


def _slack(value: float | None) -> str:
    """Show 1 only for a bound that is attained."""
    if value is None or abs(value - 1) < 1e-9:
        return _number(value)
    if value >= 1000:
        return f"{float(number(value)):,.0f}"
    return number(value, max(3, 2 - math.floor(math.log10(abs(value - 1)))))


def _interval(check: Check) -> str:
    if check.interval is None:
        return "–"
    low, high = map(_number, check.interval)
    return "exact" if check.evidence == "exact" and low == high else f"{low} to {high}"


def _exceedances(check: Check) -> str:
    if (seen := check.exceedance) is None:
        return "–"
    low, high = (number(end, 2) for end in seen.interval)
    rate = low if low == high else f"{low} to {high}"
    return (
        f"rate {rate}" if seen.count is None else f"{seen.count:,} of {check.trials:,}: rate {rate}"
    )
