import itertools
from collections import Counter
from fractions import Fraction

import pytest

from estimators import MemorizingFeature
from tests.estimators.memorizing_feature import known_law, literal_loss, whole_law

# The height is gamma * ramp for the first three, and 1 - gamma for the rest.
SHAPES = [(0, 1), (1e-12, 2), (0.1, 1), (0.4, 2), (0.75, 1), (1 - 1e-12, 2), (1, 1)]


def extremes(loss, n, features, labels):
    """Return the least and greatest loss, and the most that one replacement moves it.

    The loss ignores order, so neighbours are a shared multiset and one more point. Points repeat.
    """
    points = list(itertools.product(range(labels), itertools.product((0, 1), repeat=features)))
    low, high, moved = 1, 0, 0
    for shared in itertools.combinations_with_replacement(points, n - 1):
        for z in (point for point in points if point[0] == 0):  # the labels are interchangeable
            values = [loss((*shared, last), z) for last in points]
            least, most = min(values), max(values)
            low, high, moved = min(low, least), max(high, most), max(moved, most - least)
    return low, high, moved


def atoms(law):
    masses = Counter()
    for value, weight in zip(law.values, law.weights, strict=True):
        masses[Fraction(value, law.unit)] += Fraction(weight, law.total)
    return masses


def assert_just_below(law, enumerated):
    ours = atoms(law)
    assert ours.keys() == enumerated.keys()
    assert all(0 <= enumerated[gap] - ours[gap] < 1e-25 for gap in ours)


@pytest.mark.parametrize(("gamma", "ramp"), SHAPES)
@pytest.mark.parametrize(
    ("n", "features", "threshold"), [(2, 3, 1), (3, 2, 2), (4, 2, 2), (7, 1, 4), (8, 1, 4)]
)
def test_it_is_in_range_and_exactly_gamma_stable(n, features, threshold, gamma, ramp):
    loss = literal_loss(Fraction(gamma), threshold, ramp)
    low, high, moved = extremes(loss, n, features, labels=2)
    assert 0 <= low <= high <= 1
    assert moved == gamma


def test_the_enumeration_catches_a_seen_point_that_counts_itself():
    gamma = Fraction(1, 10)
    assert extremes(literal_loss(gamma, 2, 2, seen_offset=0), 4, 2, labels=2)[2] == 2 * gamma


def test_the_enumeration_catches_a_height_of_one():
    assert extremes(literal_loss(Fraction(3, 4), 2, 2, cap=1), 4, 2, labels=2)[0] < 0


@pytest.mark.parametrize(("gamma", "ramp"), SHAPES)
@pytest.mark.parametrize(("n", "threshold", "features"), [(2, 1, 4), (4, 2, 3), (6, 3, 2)])
def test_the_law_is_that_of_every_sample_with_one_high_count(n, threshold, features, gamma, ramp):
    witness = MemorizingFeature(n=n, gamma=gamma, threshold=threshold, ramp=ramp)
    whole = whole_law(n, features, literal_loss(Fraction(gamma), threshold, ramp))
    covered = Counter()
    for (gap, counts), chance in whole.items():
        if sum(count > threshold for count in counts) == 1:
            covered[gap] += chance
    assert_just_below(witness.law(), covered)
    assert_just_below(witness.minorant_law(), covered + Counter({-1: 1 - covered.total()}))


@pytest.mark.parametrize(("gamma", "ramp"), [*SHAPES, (0.1, 3), (0.3, 3)])
@pytest.mark.parametrize(("n", "threshold"), [(7, 4), (7, 6), (8, 4)])
def test_the_law_with_more_features_or_a_longer_ramp(n, threshold, gamma, ramp):
    law = MemorizingFeature(n=n, gamma=gamma, threshold=threshold, ramp=ramp).law()
    assert_just_below(law, known_law(n, threshold, literal_loss(Fraction(gamma), threshold, ramp)))


def test_the_law_is_not_that_of_a_seen_point_that_counts_itself():
    wrong = known_law(6, 3, literal_loss(Fraction(1, 8), 3, 2, seen_offset=0))
    assert atoms(MemorizingFeature(n=6, gamma=0.125, threshold=3, ramp=2).law()).keys() != set(
        wrong
    )


def test_the_reference_member():
    witness = MemorizingFeature(n=1e6, gamma=0.01, threshold=532_259, ramp=99)
    low, high = witness.law().quantile(1e-6)
    assert float(low) == pytest.approx(0.01 + 0.99 * 0.032359, rel=1e-15)
    assert high == 1  # it can refute a claim, never support one
    assert witness.minorant_law().quantile(1e-6) == (low, low)
    assert float(witness.law().exceedance(0.042035).low) == pytest.approx(1.00023e-6, rel=1e-5)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"ramp": 0}, "ramp .* 1 to 10, got 0"),
        ({"ramp": 1.5}, r"ramp .* got 1\.5"),
        ({"threshold": 4}, "threshold .* 5 to 9, got 4"),
        ({"threshold": 10}, "threshold .* 5 to 9, got 10"),
    ],
)
def test_a_bad_member_is_refused(changes, message):
    with pytest.raises(ValueError, match=message):
        MemorizingFeature(**{"n": 10, "gamma": 0.1, "threshold": 5, "ramp": 2} | changes)
