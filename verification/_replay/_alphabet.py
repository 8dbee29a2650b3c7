"""A witness tabulated over every histogram of a small alphabet."""

import math
from fractions import Fraction

from ._binomial import binomial
from ._rejected import Rejected
from ._schema import Alphabet
from ._stability import require_stable
from ._statistics import Law

Counts = tuple[int, ...]
Table = dict[Counts, list[Fraction]]


def alphabet_law(witness: Alphabet, n: int, gamma: Fraction) -> Law:
    """Check the witness, and return the law of its gap."""
    symbols = witness.symbols
    table = _table(witness, n)
    _check_neighbours(table, symbols, gamma)
    gaps = {
        counts: sum(values, Fraction(0)) / symbols
        - sum((value * c for value, c in zip(values, counts, strict=True)), Fraction(0)) / n
        for counts, values in table.items()
    }
    if symbols == 2:  # n may be near 1e5, where the exact weights would fill a gigabyte
        weights, total = binomial(n, Fraction(1, 2))
        return Law([(gaps[c, n - c], weight) for c, weight in weights.items()], total)
    return Law([(gap, orderings(counts)) for counts, gap in gaps.items()], symbols**n)


def orderings(counts: Counts) -> int:
    """The number of ordered samples with these counts."""
    ways, placed = 1, 0
    for c in counts:
        placed += c
        ways *= math.comb(placed, c)
    return ways


def _table(witness: Alphabet, n: int) -> Table:
    if len(witness.rows) * witness.symbols > 200_000:
        raise Rejected("witness: an alphabet may have at most 200,000 values")
    table: Table = {}
    for i, row in enumerate(witness.rows):
        if not len(row.counts) == len(row.values) == witness.symbols:
            raise Rejected(f"witness: row {i} needs one count and one value for each symbol")
        if sum(row.counts) != n:
            raise Rejected(f"witness: the counts of row {i} do not sum to n")
        if row.counts in table:
            raise Rejected(f"witness: two rows for {row.counts}")
        table[row.counts] = row.values
    return table


def _moved(counts: Counts, symbol: int, by: int) -> Counts:
    return (*counts[:symbol], counts[symbol] + by, *counts[symbol + 1 :])


def _check_neighbours(table: Table, symbols: int, gamma: Fraction) -> None:
    """Replacements connect all histograms, so a table that has every neighbour is complete."""
    checked = set()
    for counts in table:
        for shared in (_moved(counts, k, -1) for k in range(symbols) if counts[k]):
            if shared in checked:
                continue
            checked.add(shared)
            rows = {}
            for sample in (_moved(shared, k, 1) for k in range(symbols)):
                if sample not in table:
                    raise Rejected(f"witness: no row for {sample}")
                rows[sample] = table[sample]
            for z in range(symbols):
                require_stable({s: row[z] for s, row in rows.items()}, gamma, f"symbol {z}")
