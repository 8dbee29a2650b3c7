"""The instances that the lemmas run on."""

from verification._harness.claims import Claim, Profile, Subject
from verification._instances.protocols import AnyInstance
from verification._topics.proofs import instances, race, walkthrough
from verification._topics.proofs.claims import TOPIC
from verification._topics.proofs.claims import claims as lemmas
from verification._topics.proofs.instances import SmallFunction

__all__ = ["TOPIC", "claims", "profile"]


def claims() -> tuple[Claim, ...]:
    return lemmas() + race.claims()


def profile(name: str) -> Profile:
    kinds: list[str | int] = [
        "coin",
        "memorizer",
        "tilt",
        "linear",
        "unseen",
        "seen",
        "lever",
        *range(3 if name == "quick" else 40),
    ]
    roles: dict[str, list[AnyInstance]] = {
        "function": [SmallFunction(kind) for kind in kinds],
        "law": [
            make(m)
            for make in (instances.bernoulli, instances.random_laws)
            for m in (1, 3, 10, 100)
        ],
        "scores": [instances.scores(m, base) for m in (2, 3, 100, 10_000) for base in (1.5, 2)],
        "neighbouring scores": [
            instances.neighbouring_scores(m, b) for m in (2, 3) for b in (1.5, 4)
        ],
    }
    return Profile(
        name=name,
        claims=claims(),
        subjects=(
            *(Subject(x, roles=(role,)) for role, found in roles.items() for x in found),
            *race.subjects(name == "quick"),
        ),
        topics=(TOPIC,),
        exhibits={TOPIC.name: (walkthrough.table,)},
    )
