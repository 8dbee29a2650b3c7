"""Propose witnesses, from the smallest n up, and rank them by how hard they press a conjecture."""

import itertools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from verification._refute import families, spaces
from verification._refute.candidates import Candidate, Point, place
from verification._refute.constant import LADDER, at_the_largest, least_constants
from verification._refute.formula import Conjecture
from verification._refute.monotone import require_rising
from verification._refute.programs import best_table
from verification._refute.region import Region
from verification._refute.statistic import MARGIN

MOST_CONSTRAINTS = 50_000  # of a linear program that is asked for by name
_USUAL_CONSTRAINTS = 2000
_LARGEST_TABLE_N, _LARGEST_PARTITION_N = 500, 12
_TUNED_POINTS = 30  # the closest, at which the features get their very best thresholds


@dataclass(frozen=True)
class Approach:
    candidate: Candidate
    bound: float  # with a free C, at LARGEST_C
    # With a free C, the least that this witness allows. Otherwise its value over the bound, which
    # is 0 where the bound is vacuous.
    pressure: float
    violates: bool  # by more than floats could be wrong

    @property
    def point(self) -> Point:
        return self.candidate.point


class Search:
    """Iterating over it runs it, one batch of approaches at a time. It keeps them all in `seen`."""

    def __init__(self, conjecture: Conjecture, region: Region, symbols: int | None) -> None:
        self.conjecture, self.region, self.symbols = conjecture, region, symbols
        self.seen: list[Approach] = []
        self.undefined: set[Point] = set()  # and so passed over

    @property
    def witnesses(self) -> str:
        if self.symbols:
            return f"order-blind functions on {self.symbols} symbols"
        sizes = [n for n in self.region.n if n <= _LARGEST_TABLE_N]
        tables = f", and tables at the closest points up to n = {sizes[-1]}" if sizes else ""
        return f"the built-in families{tables}"

    def refuse_if_undefined(self) -> None:
        grid = np.meshgrid(self.region.n, self.region.gamma, self.region.delta)
        constants = LADDER if self.conjecture.has_constant else (1.0,)
        for C, (n, gamma, delta) in itertools.product(constants, zip(*grid, strict=True)):
            if not np.isnan(self.conjecture.at(n, gamma, delta, C)).all():
                return
        raise ValueError("the formula is undefined, or too large to evaluate, at every point")

    def refuse_if_falling(self) -> None:
        """Try the proof at the region's corners, to refuse a formula before a long search."""
        ends = (
            {axis[0], axis[-1]} for axis in (self.region.n, self.region.gamma, self.region.delta)
        )
        for n, gamma, delta in sorted(itertools.product(*ends)):
            if not np.isnan(self.conjecture.at(n, gamma, delta, LADDER)).all():
                require_rising(self.conjecture, Point(int(n), gamma, delta))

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
        if self.conjecture.statistic.is_tail:
            closest = sorted(self.seen, key=lambda approach: -approach.pressure)[:_TUNED_POINTS]
            points = dict.fromkeys(approach.point for approach in closest)
            yield [member for point in points for member in families.tuned_features(point)]
        for n in self.region.n:
            here = [a for a in self.seen if a.point.n == n]
            for space in _spaces(n):
                yield [self._table(space, approach.point) for approach in _hardest(here, 2)]

    def _on_an_alphabet(self, symbols: int) -> Iterator[list[Candidate]]:
        """Take the families' values as a guide to where a table is worth solving for."""
        for n in self.region.n:
            guides = self._judged(self._of_families(n, self.region))
            by_gamma = _hardest(guides, len(guides))
            points = {
                a.point for a in [*by_gamma[:3], *sorted(by_gamma, key=lambda a: a.point)[::3]]
            }
            yield [self._table(spaces.alphabet(n, symbols), point) for point in sorted(points)]

    def _table(self, space: spaces.Space, point: Point) -> Candidate:
        return best_table(space, self.conjecture.statistic, point)

    def _of_families(self, n: int, region: Region) -> list[Candidate]:
        """Return the best member at each gamma and delta. A near tie goes to the simpler."""
        statistic, deltas, found = self.conjecture.statistic, np.array(region.delta), []
        fine, rarest = region is not self.region, self.region.delta[0]
        for gamma in region.gamma:
            members = list(families.members(n, gamma, statistic, rarest, fine, region.delta))
            values = np.array([statistic.of(law, deltas) for _, law, _ in members])
            tops = values.max(axis=0)
            tie = min(MARGIN, gamma / 100) if gamma else MARGIN  # members differ by about gamma
            for column, row in enumerate(np.argmax(values >= tops - tie * np.abs(tops), axis=0)):
                (family, _, witness), point = members[row], Point(n, gamma, region.delta[column])
                found.append(Candidate(point, family, float(values[row, column]), witness))
        return found

    def _judged(self, candidates: Sequence[Candidate]) -> list[Approach]:
        if not candidates:
            return []
        n, gamma, delta = np.transpose([candidate.point for candidate in candidates])
        values = np.array([candidate.value for candidate in candidates])
        if self.conjecture.has_constant:
            bounds = at_the_largest(self.conjecture, n, gamma, delta)
            pressures = least_constants(self.conjecture, n, gamma, delta, values)
            undecided = np.isinf(pressures) & np.isinf(bounds)
            if undecided.any():
                here = place(
                    candidates[int(undecided.argmax())].point, self.conjecture.statistic.is_tail
                )
                raise ValueError(
                    f"at {here}, the formula is too small as far as C can be raised, and then has "
                    "no finite value; put a number in place of C"
                )
            over = np.isinf(pressures)
        else:
            bounds = self.conjecture.at(n, gamma, delta)
            useful = (bounds > 0) & (bounds < 1)
            pressures = np.divide(values, bounds, out=np.zeros(len(values)), where=useful)
            doubt = self.conjecture.margin * np.abs(values)
            over = values - doubt - self.conjecture.rounding(n, gamma, delta, np.nan) > bounds
        approaches = list(
            map(Approach, candidates, *(x.tolist() for x in (bounds, pressures, over)))
        )
        self.undefined |= {approach.point for approach in approaches if np.isnan(approach.bound)}
        return [approach for approach in approaches if approach.point not in self.undefined]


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
    sizes_of = {n: spaces.alphabet_size(n, symbols) for n in sizes if n <= 1000}
    kept = [n for n, size in sizes_of.items() if size <= MOST_CONSTRAINTS]
    if not kept or (pinned and len(kept) < len(sizes)):
        raise ValueError(
            f"with {symbols} symbols, n = {sizes[len(kept)]:,} is past the limits of n <= 1,000 "
            f"and {MOST_CONSTRAINTS:,} constraints; lower n or the alphabet"
        )
    quick = [n for n in kept if n <= 200 and sizes_of[n] <= _USUAL_CONSTRAINTS]
    return tuple(kept if pinned else quick or kept[:1])
