"""A witness that treats all symbols alike, tabulated over the partitions of n."""

import math
from collections import Counter
from collections.abc import Iterator
from fractions import Fraction

from ._alphabet import orderings
from ._rejected import Rejected
from ._schema import Partition
from ._stability import require_stable
from ._statistics import Law

Parts = tuple[int, ...]
Table = dict[Parts, dict[int, Fraction]]


def partition_law(witness: Partition, n: int, gamma: Fraction) -> Law:
    """Check the witness, and return the law of its gap."""
    if n > 30:
        raise Rejected("witness: a partition needs n <= 30")
    symbols = witness.symbols
    table = _table(witness, n)
    _check_neighbours(table, n, symbols, gamma)
    atoms = []
    for parts, values in table.items():
        gap = Fraction(0)
        for c, many in _census(parts, symbols).items():
            gap += many * (Fraction(1, symbols) - Fraction(c, n)) * values[c]
        ties = math.prod(map(math.factorial, Counter(parts).values()))
        histograms = math.perm(symbols, len(parts)) // ties
        atoms.append((gap, histograms * orderings(parts)))
    return Law(atoms, symbols**n)


def _partitions(n: int, largest: int, length: int) -> Iterator[Parts]:
    """The partitions of n into at most `length` parts, none above `largest`."""
    if n == 0:
        yield ()
    elif length > 0:
        for first in range(min(n, largest), 0, -1):
            for rest in _partitions(n - first, first, length - 1):
                yield (first, *rest)


def _census(parts: Parts, symbols: int) -> Counter[int]:
    """How many symbols have each count, 0 included if any has it."""
    return Counter(parts) + Counter({0: symbols - len(parts)})


def _grown(parts: Parts, count: int) -> Parts:
    """The partition after one more draw of a symbol that has this count."""
    rest = list(parts)
    if count:
        rest.remove(count)
    return tuple(sorted([*rest, count + 1], reverse=True))


def _table(witness: Partition, n: int) -> Table:
    expected = set(_partitions(n, n, witness.symbols))
    table: Table = {}
    for i, row in enumerate(witness.rows):
        if row.parts not in expected:
            raise Rejected(f"witness: row {i} is not a falling partition of n among the symbols")
        if row.parts in table:
            raise Rejected(f"witness: two rows for {row.parts}")
        counts = sorted(_census(row.parts, witness.symbols))
        if set(row.values) != set(map(str, counts)):
            raise Rejected(f"witness: row {i} needs values for exactly the counts {counts}")
        table[row.parts] = {c: row.values[str(c)] for c in counts}
    if missing := expected - table.keys():
        raise Rejected(f"witness: no row for {max(missing)}")
    return table


def _check_neighbours(table: Table, n: int, symbols: int, gamma: Fraction) -> None:
    """z occurs c times in the n - 1 shared points. The last point is z, or occurs d times there."""
    for shared in _partitions(n - 1, n - 1, symbols):
        census = _census(shared, symbols)
        grown = {d: _grown(shared, d) for d in census}
        for c in census:
            cases = [(grown[c], c + 1)] + [(grown[d], c) for d in census - Counter([c])]
            values = {f"{parts} with {k} of z": table[parts][k] for parts, k in cases}
            require_stable(values, gamma, "z")
