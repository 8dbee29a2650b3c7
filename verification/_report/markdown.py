"""Fill the report's template. Every value is escaped unless a filter here has made it safe."""

import base64
import functools
import re
from collections.abc import Callable

from jinja2 import Environment, PackageLoader, StrictUndefined

from verification._report import audit, summary
from verification._report.overview import overview
from verification._report.reproduce import command
from verification._report.story import Story
from verification._results import MEANT_TO_FAIL, Check, FigureRecord, Results
from verification._text import counted, number, printable, rounded_up

_MOST_ROWS = 40  # in a table whose length depends on what went wrong; results.json has the rest
_MARKUP = r"[\\`*_\[\]<>|&$~#@]|:(?=//)|(?<=\bwww)\."  # the last two would make links


class _Markdown(str):
    """Text that is Markdown already."""


def render_for_notebook(results: Results) -> str:
    """Return an audit whole, with its figure inside, and the verdicts of any other run."""
    return filler(results, _data_address)("audit" if results.audit else "outcome")


def _file_name(figure: FigureRecord) -> _Markdown:
    return _Markdown(f"{figure.name}.png")  # the model restricts the name


def _data_address(figure: FigureRecord) -> _Markdown:
    from verification._report.drawing import png

    return _Markdown(f"data:image/png;base64,{base64.b64encode(png(figure)).decode()}")


def render_refutation(found: object) -> str:
    """Explain a `Refutation`, which only the template reads."""
    return templates().get_template("refutation.md.jinja").render(found=found)


def filler(
    results: Results, image: Callable[[FigureRecord], _Markdown] = _file_name
) -> Callable[..., str]:
    """Return a function that fills a template, given its name and any switches that it reads."""
    environment = templates(image)
    rows = summary.summarize(results)
    facts = {
        "results": results,
        "summary": summary,
        "command": command,
        "words": audit,
        "story": Story(results),
        "claims": {claim.id: claim for claim in results.claims},
        "sections": summary.sections(results),
        "rows": rows,
        "overview": None if results.origin else overview(rows),
        "has_errata": any(row.claim.kind == "erratum" for row in rows),
        "meant_to_fail": [check for check in results.checks if check.kind in MEANT_TO_FAIL],
        "undecided": summary.undecided(results),
        "sampled": [check for check in results.checks if check.alpha],
        "most_rows": _MOST_ROWS,
        "details_apart": False,
        "on_own_page": False,
    }

    def fill(template: str, **switches: bool) -> str:
        return environment.get_template(f"{template}.md.jinja").render(facts | switches)

    return fill


@functools.cache
def templates(image: Callable[[FigureRecord], _Markdown] = _file_name) -> Environment:
    """Return the templates, each compiled once. `image` gives the address of a figure."""
    environment = Environment(
        loader=PackageLoader(__package__, "templates"),
        undefined=StrictUndefined,
        finalize=_plain,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters |= {
        "image": image,
        "code": _code,
        "block": _block,
        "number": _number,
        "slack": summary.slack_text,
        "counted": counted,
        "grouped": "{:,}".format,
        "rounded_up": rounded_up,
        "interval": _interval,
        "exceedances": _exceedances,
        "verdict_counts": summary.verdict_counts,
    }
    return environment


def _plain(value: object) -> str:
    if isinstance(value, _Markdown):
        return value
    return re.sub(_MARKUP, r"\\\g<0>", printable(str(value)))


def _code(text: str) -> _Markdown:
    """Make a code span that is safe in a table's cell."""
    fence, line = _fence(text, 1), printable(text).replace("|", r"\|")
    return _Markdown(f"{fence} {line} {fence}" if "`" in line else f"{fence}{line}{fence}")


def _block(text: str, language: str = "python") -> _Markdown:
    fence = _fence(text, 3)
    if text.startswith("gapcheck "):
        language = "sh"
    return _Markdown(f"{fence}{language}\n{text}\n{fence}")


def _fence(text: str, shortest: int) -> str:
    return "`" * max([shortest, *(len(run) + 1 for run in re.findall("`+", text))])


def _number(value: float | None, digits: int = 4) -> str:
    return "–" if value is None else number(value, digits)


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
