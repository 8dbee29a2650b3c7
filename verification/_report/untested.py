"""What a run could not have caught, in sentences."""

from collections import Counter
from collections.abc import Iterator

from verification._report import tightness
from verification._results import Results
from verification._text import counted, number


def untested_sentences(results: Results, ran: set[str]) -> Iterator[str]:
    yield "Anything beyond these examples. A theorem can hold on all of them and still be false."
    outcomes = Counter(check.verdict for check in results.checks)
    if outcomes["vacuous"]:
        yield (
            f"In {counted(outcomes['vacuous'], 'check')} the bound was vacuous: it allowed any "
            "value at all, so the check could not fail."
        )
    undecided = len(results.left_out) + outcomes["inconclusive"] + outcomes["inapplicable"]
    if undecided:
        yield (
            f"{counted(undecided, 'check')} could not be decided. Some needed more trials, and "
            "some rested on an assumption that does not hold. The others could only have found a "
            "counterexample, and found none."
        )
    tails = [c for c in results.checks if c.claim in tightness.TAILS and c.verdict == "holds"]
    if sampled := [check.params["delta"] for check in tails if check.trials]:
        yield (
            f"Simulation confirmed no tail bound below δ = {number(min(sampled))}. Smaller δ rest "
            "on examples that are simple enough to compute exactly."
        )
    if tails:
        yield (
            "The constants of a loose bound. Where the slack is 100, a constant that is ten times "
            "too small would hold as well. Such a bound's control is coarse too: it may only "
            "drop a whole term."
        )
    if any(claim.startswith("adaptive.") for claim in ran):
        yield "Statements about every analyst or every mechanism met only the built-in ones."
    easy = [c for c in results.claims if c.id in ran and "protection is needed" in c.note]
    if easy:
        yield (
            f"Whether a mechanism's protection is needed. For {counted(len(easy), 'guarantee')}, "
            "the plain sample mean would have passed the same games."
        )
    if any(claim.endswith(".computational") for claim in ran):
        yield (
            "Cryptography. Where a result needs a pseudorandom generator, its "
            "checks assume that the hash function SHAKE-128 is one."
        )
    if "classic.rademacher" in ran:
        yield (
            "Two terms of the classic bounds, which no example needs: the factor 2 in the "
            "Rademacher bound, and the 2√n in the PAC-Bayes bound."
        )
