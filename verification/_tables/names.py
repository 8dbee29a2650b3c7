"""The names of columns: cleaning them, showing them and finding them."""

import re
import unicodedata
from collections.abc import Iterable, Sequence

from verification._text import nearest, printable


def cleaned(name: object) -> str:
    """Put a name on one line, and spell out what a terminal would obey or hide."""
    return printable(unicodedata.normalize("NFC", str(name)))


def column_names(names: Iterable[object]) -> list[str]:
    """Clean a header's names, and call a column that has none by its place."""
    return [cleaned(name) or f"column {i}" for i, name in enumerate(names, 1)]


def folded(name: str) -> str:
    """Reduce a name or a label to what does not depend on its typist.

    >>> folded(" Loan_Status ")
    'loan status'
    """
    return re.sub("[ _]+", " ", cleaned(name)).casefold()


def bare(label: str) -> str:
    """Also set aside full-width forms, invisible characters, and punctuation at the ends.

    >>> bare("Own."), bare("ｏｗｎ"), bare("B+")
    ('own', 'own', 'b+')
    """
    visible = "".join(char for char in label if unicodedata.category(char) != "Cf")
    text = folded(unicodedata.normalize("NFKC", visible))
    return text.rstrip(".,;:!?。、 ").strip("'\"‘’“”`") or text


def shown(text: str) -> str:
    """Quote a user's text in a message: escaped, short, and with runs of spaces made visible.

    >>> shown("New  York City")
    "'New␣␣York City'"
    """
    short = text if len(text) <= 60 else text[:57] + "..."
    return re.sub("  +", lambda run: "␣" * len(run[0]), repr(short))


def find(name: str, names: Sequence[str], purpose: str) -> list[int]:
    """Return the positions of the columns called `name`, or else of those that fold to it."""
    for form in cleaned, folded:
        wanted = form(name)
        if found := [i for i, other in enumerate(names) if form(other) == wanted]:
            return found
    hint = nearest(cleaned(name), map(shown, names))
    listed = ", ".join(map(shown, names[:6])) + (", ..." if len(names) > 6 else "")
    hint = hint or f"; the columns are {listed}"
    raise ValueError(f"no column is named {shown(cleaned(name))} ({purpose}){hint}")


def find_one(name: str, names: Sequence[str], purpose: str) -> int:
    """Return the position of the only column that `name` can mean."""
    found = find(name, names, purpose)
    if len(found) > 1:
        raise ValueError(f"several columns match {shown(name)} ({purpose}); rename one")
    return found[0]
