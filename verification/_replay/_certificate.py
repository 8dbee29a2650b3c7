"""The verdict: statistic >= statistic_at_least > bound_at_most >= formula, and then the digest."""

import hashlib
import json
import os
from dataclasses import dataclass
from decimal import ROUND_CEILING, ROUND_FLOOR
from fractions import Fraction
from pathlib import Path
from typing import Any

from ._alphabet import alphabet_law
from ._coin import coin_law
from ._features import memorizing_feature_law, rare_feature_law
from ._files import read, require_known_format
from ._formula import evaluate
from ._partition import partition_law
from ._rejected import Rejected, show
from ._schema import (
    Alphabet,
    Certificate,
    Coin,
    Draft,
    MemorizingFeature,
    Partition,
    RareFeature,
    parse,
)
from ._statistics import Law, statistic


@dataclass(frozen=True)
class Replay:
    """The outcome of `replay`. It is true if the certificate verifies.

    Attributes
    ----------
    verified : bool
        Whether the certificate shows that its conjecture is false.
    reason : str
        One line on what the certificate establishes, or on why it does not.

    Examples
    --------
    >>> from verification import refute
    >>> certificate = refute("mean <= gamma / 2", n=2, gamma=0.1).certificate
    >>> replay(certificate | {"sha256": "0" * 64})
    Replay(verified=False, reason='sha256 does not match: the certificate was altered')
    """

    verified: bool
    reason: str

    def __bool__(self) -> bool:
        return self.verified


def replay(certificate: dict[str, Any] | str | os.PathLike[str]) -> Replay:
    """Check a certificate that a conjectured bound is false, in exact arithmetic.

    A certificate, which `refute` makes, describes a stable function whose gap breaks the bound.
    This checks that the function is stable, that its statistic is above the bound, and that the
    certificate was not altered. It uses none of the search's code. docs/certificates.md gives the
    format.

    Parameters
    ----------
    certificate : dict or path
        The certificate itself, its file, or a folder that holds certificate.json.

    Returns
    -------
    Replay
        Whether it verifies, and why. A wrong certificate is rejected here, and raises nothing.

    Raises
    ------
    ValueError
        If it is missing or unreadable, is not JSON, has no "format" or has a newer one.

    Examples
    --------
    >>> from verification import refute
    >>> replay(refute("mean <= gamma / 2", n=2, gamma=0.1).certificate).verified
    True
    """
    try:
        if isinstance(certificate, str | os.PathLike):
            return Replay(True, _one_line(_establish(read(Path(certificate)))))
        require_known_format(certificate, "the argument")
        return Replay(True, _one_line(_establish(certificate)))
    except Rejected as error:
        return Replay(False, _one_line(str(error)))


def enclose(draft: dict[str, Any]) -> tuple[Fraction, Fraction]:
    """Check the witness, and return a lower bound on the statistic and an upper one on the formula.

    The note, the two claimed numbers and the digest may be absent, and are ignored.
    """
    ignored = Certificate.model_fields.keys() - Draft.model_fields.keys()
    return _enclose(parse(Draft, _canonical({k: v for k, v in draft.items() if k not in ignored})))


def sealed(content: dict[str, Any]) -> dict[str, Any]:
    """Return a copy whose sha256 is the digest of all its other keys."""
    rest = {key: value for key, value in content.items() if key != "sha256"}
    return rest | {"sha256": hashlib.sha256(_canonical(rest).encode()).hexdigest()}


def _canonical(content: dict[str, Any]) -> str:
    try:
        as_in_a_file = json.loads(json.dumps(content))  # integer keys sort as strings there
        return json.dumps(as_in_a_file, sort_keys=True, separators=(",", ":"))
    except (TypeError, ValueError, RecursionError) as error:
        raise Rejected(f"it cannot be written as JSON: {error}") from None


def _one_line(text: str) -> str:
    """A reason may quote the certificate, which is not trusted with the terminal."""
    return "".join(c if c.isprintable() else "?" for c in " ".join(text.split())[:2000])


def _law(draft: Draft) -> Law:
    match draft.witness:
        case Alphabet():
            return alphabet_law(draft.witness, draft.n, draft.gamma)
        case Partition():
            return partition_law(draft.witness, draft.n, draft.gamma)
        case Coin():
            return coin_law(draft.witness, draft.n, draft.gamma)
        case RareFeature():
            return rare_feature_law(draft.witness, draft.n, draft.gamma)
        case MemorizingFeature():
            return memorizing_feature_law(draft.witness, draft.n, draft.gamma)


def _enclose(draft: Draft) -> tuple[Fraction, Fraction]:
    name, relation, formula = draft.conjecture.partition("<=")
    if not relation:
        raise Rejected("conjecture: expected STATISTIC <= FORMULA")
    lower_bound = statistic(name.strip(), draft.delta)
    point = {"n": Fraction(draft.n), "gamma": draft.gamma, "delta": draft.delta, "C": draft.C}
    bound = evaluate(formula.strip(), point)
    return lower_bound(_law(draft)), bound.high


def _establish(content: dict[str, Any]) -> str:
    stated = parse(Certificate, _canonical(content))
    at_least, at_most = stated.statistic_at_least, stated.bound_at_most
    lower, upper = _enclose(stated)
    if not lower >= at_least:
        raise Rejected(f"statistic_at_least is above {show(lower)}, the most that can be shown")
    if not at_most >= upper:
        raise Rejected(f"bound_at_most is below {show(upper)}, the least that can be shown")
    if not at_least > at_most:
        raise Rejected("statistic_at_least does not exceed bound_at_most, so nothing is refuted")
    if stated.sha256 != sealed(content)["sha256"]:
        raise Rejected("sha256 does not match: the certificate was altered")
    point = {"gamma": stated.gamma, "delta": stated.delta, "C": stated.C}
    where = "".join(f", {name} = {content[name]}" for name, x in point.items() if x is not None)
    return (
        f"{stated.conjecture} is false at n = {stated.n}{where}: a stable {stated.witness.kind} "
        f"witness reaches {show(at_least, ROUND_FLOOR)}, and the formula is at most "
        f"{show(at_most, ROUND_CEILING)}"
    )
