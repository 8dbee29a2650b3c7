"""Algorithm 2's steps, on short games that are worked by hand."""

import numpy as np
import pytest

from estimators import FingerprintingAnalyst, UniformPopulation


class Script:
    """Stands in for a generator: each round draws its bias p, then a number for each element."""

    def __init__(self, rounds):
        self.rounds = iter(rounds)

    def random(self, size=None):
        if size is None:
            self.p, self.bits, _ = next(self.rounds)
            return self.p
        return np.where(self.bits, self.p / 2, (1 + self.p) / 2)


def play(rounds, **options):
    """Return the queries, the last one too, of rounds given as (p, bits, answer)."""
    analyst = FingerprintingAnalyst(k=len(rounds), **options)
    game = analyst.queries(UniformPopulation(len(rounds[0][1])), Script(rounds))
    asked = [next(game).tolist()]
    asked += [game.send(answer).tolist() for *_, answer in rounds[:-1]]
    with pytest.raises(StopIteration) as end:
        game.send(rounds[-1][2])
    return asked, end.value.value.tolist()


@pytest.mark.parametrize(("answer", "error"), [(0.5, 0.1), (0.2, -0.2), (1, 0.3), (0, -0.3)])
def test_a_score_is_the_error_clipped_at_three_eps_times_the_centred_bit(answer, error):
    rounds = [(0.4, [1, 0], answer)]
    _, last = play(rounds, eps=0.1, threshold=2)
    assert last == pytest.approx([0.6 * error / 2, -0.4 * error / 2])
    assert play(rounds, eps=0.1, sharpened=True)[1] == [np.sign(error), -np.sign(error)]


def test_an_element_is_accused_only_past_tau_less_one_and_is_then_left_out():
    # Each round moves a score by 1/4. Two rounds reach tau - 1, and it takes a third to pass it.
    rounds = [(0.5, bits, 1) for bits in ([1, 0, 1], [1, 0, 0], [1, 0, 1], [1, 1, 1])]
    asked, last = play(rounds, eps=0.25, threshold=1.5)
    assert asked == [[1, 0, 1], [1, 0, 0], [1, 0, 1], [0, 0, 1]]
    assert last == pytest.approx([0.75 / 1.5, -0.75 / 1.5, 0.5 / 1.5])


def test_the_last_query_stays_in_range_when_an_answer_does_not():
    # The scores are 3 / 2 and -3 / 2, which are past tau.
    assert play([(0.5, [1, 0], 10)], eps=1, threshold=1.25)[1] == [1, -1]


@pytest.mark.parametrize(("eps", "n", "size"), [(0.3, 3, 80), (0.7, 7, 80), (0.7, 1, 12)])
def test_the_domain_has_eight_n_over_eps_elements_rounded_up(eps, n, size):
    assert FingerprintingAnalyst(eps=eps, k=1).population(n).size == size
