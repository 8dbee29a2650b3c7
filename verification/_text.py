"""Numbers and names as people read them."""

import difflib
import re
from collections.abc import Iterable


def number(value: float, digits: int = 3) -> str:
    """Round to significant digits, with a short exponent.

    >>> number(10_000), number(0.031622), number(2.5e-7)
    ('1e4', '0.0316', '2.5e-7')
    """
    return re.sub(r"e\+?(-?)0*", r"e\1", f"{value:.{digits}g}")


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def nearest(name: str, valid: Iterable[str]) -> str:
    """Return a hint, to end an error message with, that gives the valid name nearest to `name`."""
    matches = difflib.get_close_matches(name, list(valid), n=1, cutoff=0.4)
    return f"; the nearest is {matches[0]}" if matches else ""
