"""What each profile runs of the composition suite, and its table."""

import functools
from collections.abc import Sequence

import numpy as np

from estimators import Composition, TwoAlgorithmComposition
from verification._execution.evidence import Evidence
from verification._harness.claims import Claim, Profile, Subject, under
from verification._instances.protocols import AnyInstance
from verification._instances.simple import Repeated
from verification._results import TableRecord
from verification._topics.composition import instances
from verification._topics.composition.claims import CLAIMS, TOPIC, controls

__all__ = ["TOPIC", "claims", "profile"]


@functools.cache
def claims() -> tuple[Claim, ...]:
    return under(TOPIC, *CLAIMS.values(), *controls())


def profile(name: str) -> Profile:
    def subject(claim: str, instance: AnyInstance, trials: int = 0, delta: float = 0.05) -> Subject:
        return Subject(instance, trials, (CLAIMS[claim].id,), {"delta": (delta,)})

    quick = name == "quick"
    n, alone = (4096, (200, 0.25)) if quick else (10_000, (1000, 0.05))  # its trials and delta
    runs = (30, 0.5) if quick else (170, 0.1)
    subjects = [
        subject("independence", instances.all_orders()),
        *(subject("failure.distinct", instances.collisions(size)) for size in (4096, 10_000)),
        subject("prefix", instances.prefix_alone(n, 0.5), *alone),
        subject("encrypermute", instances.encrypermute_alone(4096, 3900), *alone),  # as its control
        subject("computational.alone", instances.ciphertext_alone(n), *alone),
        subject("failure", instances.together(Composition(n=n)), *runs),
        subject(
            "computational",
            instances.together(TwoAlgorithmComposition(n=n)),
            *runs,
        ),
    ]
    shown = [s.instance for s in subjects if isinstance(s.instance, Repeated)]
    return Profile(
        name=name,
        claims=claims(),
        subjects=tuple(subjects),
        topics=(TOPIC,),
        exhibits={TOPIC.name: (functools.partial(_table, shown),)},
    )


def _table(shown: Sequence[Repeated], evidence: Evidence) -> TableRecord | None:
    rows = []
    for instance in filter(evidence.__contains__, shown):
        p, values = instance.params, evidence.values(instance)
        overfit = values["overfit"]
        whole = f"{int(np.sum(values['missed'] == 0))}" if "missed" in values else "–"
        cells = (f"{p['n']:,}", str(p["bits"]), f"{len(overfit):,}", f"{np.median(overfit):.3f}")
        rows.append([p["published"], *cells, whole])
    if not rows:
        return None
    return TableRecord(
        title="Each piece alone, and all together",
        caption="Alone, a piece lets the analyst's query overfit by little more than sampling "
        "error. Together, a decoder that sees only the outputs returns the whole sample, bit for "
        "bit and in order. The overfit is then 2 − 2n/2^d, which rounds to 2.",
        header=["Published", "n", "d", "Runs", "Median overfit", "Runs with every point recovered"],
        rows=rows,
        topic=TOPIC.name,
    )
