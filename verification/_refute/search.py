"""Propose witnesses, from the smallest n up, and rank them by how hard they press a conjecture."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from estimators._types import Array
from verification._refute import families, spaces
from verification._refute.candidates import Candidate, Point
from verification._refute.formula import Conjecture
from verification._refute.programs import best_table
from verification._refute.region import Region
from verification._refute.statistic import MARGIN

LEAST_C, LARGEST_C = 1e-30, 1e30
MOST_CONSTRAINTS = 50_000  # of a linear program that is asked for by name
_USUAL_CONSTRAINTS = 2000
_LARGEST_TABLE_N, _LARGEST_PARTITION_N = 500, 12
_LEAST_TABLE_GAMMA = 1e-5  # the solver's own tolerance is 1e-7


@dataclass(frozen=True)
class Approach:
    candidate: Candidate
    bound: float  # with a free C, at LARGEST_C
    # With a free C, the least that this witness allows. Otherwise its value over the bound, which
    # is 0 where the bound is vacuous.
    pressure: float

    @property
    def point(self) -> Point:
        return self.candidate.point

    @property
    def violates(self) -> bool:
        return self.candidate.value > self.bound + MARGIN * abs(self.bound)


class Search:
    """Iterating over it runs it, one batch of approaches at a time. It keeps them all in `seen`."""

    def __init__(self, conjecture: Conjecture, region: Region, symbols: int | None) -> None:
        self.conjecture, self.region, self.symbols = conjecture, region, symbols
        self.has_constant = "C" in conjecture.variables
        self.seen: list[Approach] = []
        self.undefined: set[Point] = set()  # and so passed over

    @property
    def witnesses(self) -> str:
        if self.symbols:
            return f"order-blind functions on {self.symbols} symbols"
        tables = f", and tables up to n = {_LARGEST_TABLE_N}" * (
            self.region.n[0] <= _LARGEST_TABLE_N
        )
        return f"the built-in families{tables}"

    def refuse_if_undefined(self) -> None:
        grid = np.meshgrid(self.region.n, self.region.gamma, self.region.delta)
        if all(
            np.isnan(self.conjecture.at(*place, 1.0)).all() for place in zip(*grid, strict=True)
        ):
            raise ValueError("the formula is undefined, or too large to evaluate, at every point")

    def __iter__(self) -> Iterator[list[Approach]]:
        for candidates in self._on_an_alphabet(self.symbols) if self.symbols else self._anywhere():
            batch = self._judged(candidates)
            self.seen += batch
            yield batch

    def _anywhere(self) -> Iterator[list[Candidate]]:
        yield from (self._of_families(n, self.region) for n in self.region.n)
        for approach in _hardest(self.seen, 3):
            finer = self.region.around(*approach.point)
            yield from (self._of_families(n, finer) for n in finer.n)
        for n in self.region.n:
            here = [a for a in self.seen if a.point.n == n and a.point.gamma >= _LEAST_TABLE_GAMMA]
            for space in _spaces(n):
                yield [self._table(space, approach.point) for approach in _hardest(here, 2)]

    def _on_an_alphabet(self, symbols: int) -> Iterator[list[Candidate]]:
        """Take the families' values as a guide to where a table is worth solving for."""
        for n in self.region.n:
            guides = self._judged(self._of_families(n, self.region))
            solvable = [a for a in guides if a.point.gamma >= _LEAST_TABLE_GAMMA] or guides
            by_gamma = _hardest(solvable, len(solvable))
            points = {
                a.point for a in [*by_gamma[:3], *sorted(by_gamma, key=lambda a: a.point)[::3]]
            }
            yield [self._table(spaces.alphabet(n, symbols), point) for point in sorted(points)]

    def _table(self, space: spaces.Space, point: Point) -> Candidate:
        return best_table(space, self.conjecture.statistic, point)

    def _of_families(self, n: int, region: Region) -> list[Candidate]:
        """Return the best member at each gamma and delta. A near tie goes to the simpler."""
        statistic, deltas, found = self.conjecture.statistic, np.array(region.delta), []
        fine = region is not self.region
        for gamma in region.gamma:
            members = list(families.members(n, gamma, statistic, self.region.delta[0], fine))
            values = np.array([statistic.of(law, deltas) for _, law, _ in members])
            tops = values.max(axis=0)
            for column, row in enumerate(np.argmax(values >= tops - MARGIN * np.abs(tops), axis=0)):
                (family, _, witness), point = members[row], Point(n, gamma, region.delta[column])
                found.append(Candidate(point, family, float(values[row, column]), witness))
        return found

    def _judged(self, candidates: Sequence[Candidate]) -> list[Approach]:
        if not candidates:
            return []
        where = np.transpose([candidate.point for candidate in candidates])
        values = np.array([candidate.value for candidate in candidates])
        if self.has_constant:
            usual, bounds = (self.conjecture.at(*where, C) for C in (1.0, LARGEST_C))  # type: ignore[call-arg]
            if (bounds < usual).any():
                raise ValueError("the formula must not fall as C rises")
            bounds = np.where(np.isnan(bounds) & ~np.isnan(usual), np.inf, bounds)
            pressures = self._least_constants(where, values)
        else:
            bounds = self.conjecture.at(*where)
            useful = (bounds > 0) & (bounds < 1)
            pressures = np.divide(values, bounds, out=np.zeros(len(values)), where=useful)
        approaches = list(map(Approach, candidates, bounds.tolist(), pressures.tolist()))
        self.undefined |= {approach.point for approach in approaches if np.isnan(approach.bound)}
        return [approach for approach in approaches if approach.point not in self.undefined]

    def _least_constants(self, where: Array, values: Array) -> Array:
        low, high = (np.full(len(values), end) for end in (LEAST_C, LARGEST_C))
        for _ in range(40):
            middle = np.sqrt(low * high)
            short = self.conjecture.at(*where, middle) < values - MARGIN * np.abs(values)  # type: ignore[call-arg]
            low, high = np.where(short, middle, low), np.where(short, high, middle)
        return np.where(low > LEAST_C, high, 0.0)


def _hardest(approaches: Sequence[Approach], count: int) -> list[Approach]:
    """Return those that press hardest, with no gamma twice."""
    by_gamma: dict[float, Approach] = {}
    for approach in sorted(approaches, key=lambda approach: -approach.pressure):
        by_gamma.setdefault(approach.point.gamma, approach)
    return list(by_gamma.values())[:count]


def _spaces(n: int) -> Iterator[spaces.Space]:
    if n > _LARGEST_TABLE_N:
        return
    for symbols in (2, 3, 4):
        if spaces.alphabet_size(n, symbols) <= _USUAL_CONSTRAINTS:
            yield spaces.alphabet(n, symbols)
    if n <= _LARGEST_PARTITION_N:
        yield from (spaces.partition(n, symbols) for symbols in sorted({2 * n, 2 * n * n, 10**6}))
    yield spaces.coin(n)


def sizes_for(symbols: int, sizes: Sequence[int], pinned: bool) -> tuple[int, ...]:
    """Keep the n that an alphabet's program can take, and refuse one that is asked for by name."""
    most = MOST_CONSTRAINTS if pinned else _USUAL_CONSTRAINTS
    kept = tuple(
        n
        for n in sizes
        if n <= 1000 and spaces.alphabet_size(n, symbols) <= most and (pinned or n <= 200)
    )
    if (pinned and len(kept) < len(sizes)) or not kept:
        raise ValueError(
            f"with {symbols} symbols, n = {sizes[len(kept)]:,} is past the limits of n <= 1,000 "
            f"and {most:,} constraints; lower n or the alphabet"
        )
    return kept
