"""Check that a user's addition keeps the promises of its kind."""

import itertools
import math
from collections.abc import Iterator
from typing import Any

import numpy as np

from estimators import ExactLaw, Population
from verification._catalog.learners import ignores_order
from verification._failures import RunError, blaming
from verification._harness.claims import Profile
from verification._harness.driver import run
from verification._own.additions.claim import Claim
from verification._own.additions.learners import OwnLearner, learner_instances
from verification._own.additions.profile import profile_with
from verification._own.additions.searched import AddedLearner
from verification._own.additions.witnesses import AddedWitness
from verification._own.declared import ROUNDING, DeclaredFunction
from verification._own.unit_bound import UnitBound
from verification._text import number
from verification._topics.stability.grids import witness_subjects
from verification._topics.stability.instances import GAP

_FALSE_ALARM = 1e-6  # the chance that the simulation contradicts a law that is right
_SAMPLES, _FRESH = 400, 50_000
_SIZES, _GAMMAS, _DELTAS = (100, 10**4, 10**8), (1e-8, 1e-4, 1e-2, 0.3), (0.05, 1e-6)


def check_contract(addition: Any, *, seed: int = 0) -> None:
    """Raise an AssertionError unless a claim, a witness or a learner is fit to give to `verify`.

    Like scikit-learn's `check_estimator`, it belongs in your own tests. It can find faults, and
    cannot prove that there are none.

    - A claim must give a finite number on a small grid, and must not be below what a built-in
      witness reaches there. It needs a control, and every control must be refuted on a witness on
      which the claim holds. A control's witness must keep its own contract.
    - A witness must be deterministic and stay in [0, 1], and a search must not refute its gamma.
      Its law must agree with 400 simulated samples. That comparison misses errors of less than
      about 0.015 in the gap or 0.15 in a probability, so give it a member with a small n.
    - A learner must be deterministic and stay in its range, must treat each sample by itself, and
      a search must not refute its gamma.

    Parameters
    ----------
    addition : Claim, Witness, Learner or tuple
        One entry of the `claims`, `witnesses` or `learners` of `verify`.
    seed : int, default 0
        The seed of the searches and the simulation.

    Raises
    ------
    AssertionError
        With one line for each fault that was found.

    Examples
    --------
    >>> from verification import Claim
    >>> claim = Claim(id="mine", statement="|EΔ| ≤ γ", statistic="mean", bound=lambda gamma: gamma)
    >>> check_contract(claim)
    Traceback (most recent call last):
    AssertionError: the contract is broken:
    - mine has no control, so nothing shows that its checks can fail
    """
    __tracebackhide__ = True  # pytest reads this
    faults: list[str] = []
    try:
        for fault in _faults(addition, seed):
            faults.append(fault)
    except (ValueError, RunError) as error:
        faults.append(str(error))
    if faults:
        raise AssertionError("\n- ".join(["the contract is broken:", *faults]))


def _faults(addition: Any, seed: int) -> Iterator[str]:
    if isinstance(addition, Claim):
        yield from _of_claim(addition, seed)
    elif isinstance(addition, list) and not _is_a_learner_with_its_table(addition):
        yield "check_contract takes one addition at a time, and not a list of them"
    elif any(hasattr(addition, method) for method in ("law", "draw", "value")):
        yield from _of_witness(AddedWitness.of(addition, seed), seed)
    else:
        for instance in learner_instances(addition):
            on = instance if isinstance(instance, OwnLearner) else instance.on_dense_table()
            if on is None:
                yield f"{instance.name} has no dense table on which to search for neighbours"
            else:
                yield from _of_learner(AddedLearner(on, seed), seed)


def _is_a_learner_with_its_table(parts: list[Any]) -> bool:
    return len(parts) > 1 and isinstance(parts[1], Population)


def _of_claim(claim: Claim, seed: int) -> Iterator[str]:
    yield from _below_a_witness(UnitBound.of(claim.bound, claim.statistic))
    if not claim.controls:
        yield f"{claim.id} has no control, so nothing shows that its checks can fail"
    for control in claim.controls:
        yield from _of_witness(AddedWitness.of(control.witness, seed), seed)
    grid = itertools.product(_SIZES[:2], _GAMMAS)  # an exact law at the largest size is slow
    subjects = (s for n, gamma in grid for s in witness_subjects(n, gamma, _DELTAS, 1, ()))
    witnesses = Profile(name="contract", claims=(), subjects=tuple(subjects))
    unexpected = run(profile_with(witnesses, [claim], [], [], seed), seed=seed).unexpected
    for check in {check.claim: check for check in unexpected}.values():  # one for each claim
        if check.kind == "control":
            yield f"{check.id} is not refuted: {check.reason}"
        else:
            yield f"{check.id} is violated"


def _below_a_witness(own: UnitBound) -> Iterator[str]:
    settings = [{"delta": delta} for delta in _DELTAS] if own.quantity.sweeps else [{}]
    points = [{"n": n, "gamma": gamma} | s for n in _SIZES for gamma in _GAMMAS for s in settings]
    for point in points:
        value, reached = own.at(**point), own.quantity.lower(**point)
        if value < reached * (1 - ROUNDING):
            where = ", ".join(f"{name} = {number(given)}" for name, given in point.items())
            yield f"at {where} it is {number(value)}, and a witness reaches {number(reached)}"
            return


def _of_witness(witness: AddedWitness, seed: int) -> Iterator[str]:
    law = witness.instance.laws()[GAP]
    if (declared := witness.declared) is None:
        return
    if declared.least_gamma > declared.gamma:
        yield declared.finding()
    yield from _against_simulation(law, declared, seed)


def _against_simulation(law: ExactLaw, declared: DeclaredFunction, seed: int) -> Iterator[str]:
    """Compare two distribution functions, in a band that is valid at this number of samples.

    Hoeffding's inequality covers the estimate of each sample's true mean, and the inequality of
    Dvoretzky, Kiefer and Wolfowitz covers the samples. Each gets half of `_FALSE_ALARM`.
    """
    rng, n = np.random.default_rng([seed, 1]), declared.n
    with blaming("your witness, in a simulation,"):
        gaps = np.sort(
            [declared.function.gap(declared.source, n, _FRESH, rng) for _ in range(_SAMPLES)]
        )
    shift = math.sqrt(math.log(4 * _SAMPLES / _FALSE_ALARM) / (2 * _FRESH))
    band = math.sqrt(math.log(4 / _FALSE_ALARM) / (2 * _SAMPLES))
    for gap in gaps.tolist():
        at_least, above = np.mean(gaps >= gap), np.mean(gaps > gap)
        most, least = law.exceedance(gap - shift).high, law.exceedance(gap + shift).low
        if at_least > most + band or above < least - band:
            yield (
                f"the law disagrees with draw and value: {above:.0%} of simulated gaps are above "
                f"{number(gap)}, where the law has {float(law.exceedance(gap).low):.0%}"
            )
            return


def _of_learner(added: AddedLearner, seed: int) -> Iterator[str]:
    on, rng = added.instance, np.random.default_rng([seed, 1])
    if ignores_order(on.learner):
        losses, samples = on.learner.losses, rng.multinomial(on.n, on.population.weights, size=4)
    else:
        losses = on.learner.losses_in_order
        samples = rng.choice(on.population.rows, (4, on.n), p=on.population.weights)
    with blaming(f"your learner, as {on.name},"):
        together, again = losses(on.population, samples), losses(on.population, samples)
        apart = np.vstack([losses(on.population, sample[None]) for sample in samples])
    tolerance = ROUNDING * on.stability.loss_range
    if np.abs(together - again).max() > tolerance:
        yield f"{on.name} is not deterministic: one sample gave two different losses"
    elif isinstance(on, OwnLearner) and np.abs(together - apart).max() > tolerance:
        yield f"{on.name} gives a sample other losses in a batch than by itself"
    elif added.least_gamma > on.stability.gamma:
        yield added.finding()
