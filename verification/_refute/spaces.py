"""Classes of functions in which M is a table, stability is linear, and the gap is linear in M."""

import functools
import itertools
import math
from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Any, TypeAlias

import numpy as np
from scipy.sparse import csr_array, csr_matrix
from scipy.sparse.csgraph import connected_components

from verification._refute.candidates import Witness, written
from verification._refute.families import PARTS, coin_witness
from verification._types import Array, Rows

Counts: TypeAlias = tuple[int, ...]
_Table: TypeAlias = Mapping[Any, Fraction]


@dataclass(frozen=True, eq=False)
class Space:
    """A state is all that M can know of a sample, and a cell is one value of M."""

    family: str
    chances: Array  # of each state
    gaps: csr_array  # states by cells: times M, the gap in each state
    pairs: Rows  # of cells that neighbouring samples put within gamma of each other
    leans: list[Array]  # ways to rank the states by how far they stray, as places to start from
    witness: Callable[[Sequence[Fraction]], Witness]

    @functools.cached_property
    def groups(self) -> Array:
        """Cells by groups, as 0 or 1. Chains of pairs join a group, so at gamma = 0 it is level."""
        cells = self.gaps.shape[1]
        links = csr_matrix((np.ones(len(self.pairs)), tuple(self.pairs.T)), (cells, cells))
        count, labels = connected_components(links, directed=False)
        return np.asarray(np.eye(count)[labels])


def _space(
    family: str,
    states: Iterable[tuple[float, Mapping[Hashable, float], Sequence[float]]],
    cliques: Iterable[Iterable[Hashable]],
    witness: Callable[[_Table], Witness],
) -> Space:
    """Each state gives its chance, its gap's coefficient for each cell, and its leans."""
    chances, terms, leans = zip(*states, strict=True)
    cells = {cell: place for place, cell in enumerate(itertools.chain(*terms))}
    rows = np.repeat(np.arange(len(terms)), [len(term) for term in terms])
    weights = [weight for term in terms for weight in term.values()]
    pairs = {
        pair for c in cliques for pair in itertools.combinations(sorted(cells[x] for x in c), 2)
    }
    return Space(
        family,
        np.array(chances),
        csr_array((weights, (rows, np.arange(len(cells))))),
        np.array(sorted(pairs), np.int64).reshape(-1, 2),
        list(np.transpose(leans)),
        lambda values: witness(dict(zip(cells, values, strict=True))),
    )


def _arrangements(counts: Iterable[int]) -> int:
    parts = list(counts)
    return math.factorial(sum(parts)) // math.prod(map(math.factorial, parts))


def alphabet_size(n: int, symbols: int) -> int:
    """Return the number of constraints."""
    return math.comb(n + symbols - 2, symbols - 1) * symbols * math.comb(symbols, 2)


@functools.lru_cache(maxsize=4)
def alphabet(n: int, symbols: int) -> Space:
    """Every order-blind function, for P uniform on a few symbols. A cell is (histogram, z)."""
    places = range(symbols)

    def histograms(total: int) -> Iterator[Counts]:
        for bars in itertools.combinations_with_replacement(range(total + 1), symbols - 1):
            yield tuple(b - a for a, b in itertools.pairwise((0, *bars, total)))

    def state(counts: Counts) -> tuple[float, dict[Hashable, float], list[float]]:
        errors = [1 / symbols - count / n for count in counts]
        leans = [sum(map(abs, errors)), -sum(errors[: symbols // 2])]
        if symbols > 3:  # a single symbol strays further than half of them, but more rarely
            leans.append(-errors[0])
        return _arrangements(counts) / symbols**n, {(counts, z): errors[z] for z in places}, leans

    def witness(table: _Table) -> Witness:
        rows = [
            {"counts": list(counts), "values": [written(table[counts, z]) for z in places]}
            for counts in histograms(n)
        ]
        return {"kind": "alphabet", "symbols": symbols, "rows": rows}

    cliques = (
        [
            (tuple(count + 1 if k == last else count for k, count in enumerate(shared)), z)
            for last in places
        ]
        for shared in histograms(n - 1)
        for z in places
    )
    return _space(f"table on {symbols} symbols", map(state, histograms(n)), cliques, witness)


def _partitions(total: int, most_parts: int, largest: int) -> Iterator[Counts]:
    if total == 0:
        yield ()
    for first in range(min(total, largest), 0, -1) if most_parts else ():
        yield from ((first, *rest) for rest in _partitions(total - first, most_parts - 1, first))


@functools.lru_cache(maxsize=4)
def partition(n: int, symbols: int) -> Space:
    """The functions that treat many symbols alike. A cell is (partition of n, count of z)."""

    def sizes(parts: Counts) -> Counter[int]:
        """Count the symbols that occur each number of times, 0 included."""
        return Counter(parts) + Counter({0: symbols - len(parts)})

    def state(parts: Counts) -> tuple[float, dict[Hashable, float], list[float]]:
        namings = math.perm(symbols, len(parts))
        namings //= math.prod(map(math.factorial, Counter(parts).values()))
        errors = {c: many * (1 / symbols - c / n) for c, many in sizes(parts).items()}
        leans = [sum(map(abs, errors.values())), parts[0], -len(parts)]
        chance = _arrangements(parts) * namings / symbols**n
        return chance, {(parts, c): error for c, error in errors.items()}, leans

    def grown(parts: Counts, size: int) -> Counts:
        return tuple(
            sorted((Counter(parts) - Counter([size]) + Counter([size + 1])).elements())[::-1]
        )

    def clique(shared: Counts, c: int) -> Iterator[Hashable]:
        yield grown(shared, c), c + 1  # the last point is z
        yield from ((grown(shared, other), c) for other in sizes(shared) - Counter([c]))

    def witness(table: _Table) -> Witness:
        rows = [
            {"parts": list(p), "values": {str(c): written(table[p, c]) for c in sizes(p)}}
            for p in _partitions(n, symbols, n)
        ]
        return {"kind": "partition", "symbols": symbols, "rows": rows}

    cliques = (clique(p, c) for p in _partitions(n - 1, symbols, n) for c in sizes(p))
    states = map(state, _partitions(n, symbols, n))
    return _space(f"symmetric table on {symbols:,} symbols", states, cliques, witness)


@functools.lru_cache(maxsize=2)
def coin(n: int) -> Space:
    """The functions of a fair coin that know whether z is in S. A cell is (part, heads)."""

    def state(heads: int) -> tuple[float, dict[Hashable, float], list[float]]:
        weights = (0.5, 0.5, -heads / n, heads / n - 1)
        terms: dict[Hashable, float] = {(p, heads): w for p, w in zip(PARTS, weights, strict=True)}
        return math.comb(n, heads) / 2**n, terms, [abs(heads - n / 2), heads - n / 2]

    def cliques() -> Iterator[list[Hashable]]:
        for heads, (side, own) in itertools.product(range(n), (("heads", 1), ("tails", 0))):
            seen, unseen = f"seen_{side}", f"unseen_{side}"
            yield [(seen, heads), (seen, heads + 1)]
            yield [(unseen, heads), (unseen, heads + 1), (seen, heads + own)]

    def witness(table: _Table) -> Witness:
        def bends(part: str, c: int) -> bool:
            before, after = table[part, max(c - 1, 0)], table[part, min(c + 1, n)]
            return before + after != 2 * table[part, c]

        places = ([c for c in range(n + 1) if bends(part, c)] or [0] for part in PARTS)
        knots = [[(c, table[p, c]) for c in kept] for p, kept in zip(PARTS, places, strict=True)]
        return coin_witness(Fraction(1, 2), knots)

    return _space("memorizing table on a coin", map(state, range(n + 1)), cliques(), witness)
