"""`gapcheck refute` and `gapcheck replay`."""

import re
from pathlib import Path
from typing import Annotated, Any

import typer

from verification._cli.options import Out, whole_number
from verification._text import printable


def _pin(name: str, usual: str) -> Any:
    return typer.Option(f"--{name}", metavar="X|LOW:HIGH", help=f"Pin {name}; by default {usual}.")


def refute(
    conjecture: Annotated[
        str,
        typer.Argument(
            metavar='"STATISTIC <= FORMULA"',
            help="The statistic is mean, abs_mean, second_moment, moment(p) or tail. The formula "
            "has n, gamma, delta, + - * / ^, sqrt, log, log2, exp, ceil, floor, min and max. "
            "With a C in it, the least C that survives is reported.",
        ),
    ],
    n: Annotated[str | None, _pin("n", "2:1e8")] = None,
    gamma: Annotated[str | None, _pin("gamma", "1e-9:1")] = None,
    delta: Annotated[str | None, _pin("delta", "1e-12:0.5")] = None,
    alphabet: Annotated[
        int | None, whole_number("Search only the tables on this many equally likely symbols.")
    ] = None,
    out: Out = Path("reports/latest"),
) -> int:
    """Search for a counterexample to a conjectured bound.

    The bound is on the gap of a gamma-stable learner with a loss in [0, 1]. For example:
    gapcheck refute "second_moment <= gamma^2 + 1/(4*n)"
    """
    from verification._refute import run

    found = run.refute(
        conjecture,
        n=_span("n", n),
        gamma=_span("gamma", gamma),
        delta=_span("delta", delta),
        alphabet=alphabet,
        out=out,
    )
    print(found)
    if found.certificate:
        print(f"Certificate: {out / run.CERTIFICATE_NAME}")
    print(f"Explanation: {out / run.EXPLANATION_NAME}")
    return 1 if found.refuted else 0


def replay(
    certificate: Annotated[
        Path, typer.Argument(metavar="CERTIFICATE.json", help="A file that refute wrote.")
    ],
) -> int:
    """Check a certificate of a counterexample, exactly."""
    from verification import _replay

    outcome = _replay.replay(certificate)
    print(f"{'Verified' if outcome else 'Rejected'}: {printable(outcome.reason)}")
    return 0 if outcome else 1


def _span(name: str, text: str | None) -> float | list[float] | None:
    if text is None:
        return None
    try:
        ends = [float(end) for end in re.split(r":|\.\.", text, maxsplit=1)]
    except ValueError:
        raise ValueError(f"--{name} must be a number or LOW:HIGH, got {text!r}") from None
    return ends if ends[1:] else ends[0]
