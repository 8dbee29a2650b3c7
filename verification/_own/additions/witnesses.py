"""A witness that a user hands over, as subjects of the harness."""

from dataclasses import dataclass
from typing import Any

from estimators import ExactLaw
from verification._arguments import between, require_methods, whole
from verification._catalog.witnesses import witness_record
from verification._failures import blaming
from verification._harness.claims import Subject
from verification._instances.protocols import Column
from verification._instances.simple import Enumerated
from verification._measuring.function import Function
from verification._own.additions.naming import kind_of, settings_of
from verification._own.declared import LARGEST_N, DeclaredFunction, checked_sampler
from verification._text import instance_name
from verification._topics.stability.claims import stable_roles
from verification._topics.stability.instances import GAP, ExactWitness

_SEARCH_CALLS = 4000


@dataclass(frozen=True)
class AddedWitness:
    """`declared` is None for a built-in witness, whose γ is proved."""

    instance: ExactWitness | Enumerated
    declared: DeclaredFunction | None

    @classmethod
    def of(cls, witness: Any, seed: int) -> "AddedWitness":
        if witness_record(type(witness)):
            return cls(ExactWitness(witness), None)
        require_methods("a witness", witness, "draw", "value", "law")
        n = whole("a witness's n", getattr(witness, "n", None), 1, LARGEST_N)  # type: ignore[arg-type]
        gamma = between("a witness's gamma", getattr(witness, "gamma", None), 0, 1)  # type: ignore[arg-type]
        name = instance_name(kind_of(witness), settings_of(witness) | {"n": n, "gamma": gamma})

        def law() -> ExactLaw:
            with blaming(f"the law of your witness {name}"):
                found = witness.law()
            if (
                not isinstance(found, ExactLaw)
                or not -1 <= min(found.support) <= max(found.support) <= 1
            ):
                raise ValueError(f"law must return an ExactLaw within [-1, 1], got {found!r}")
            return found

        params = {"n": n, "gamma": gamma, "loss_range": 1.0, "witness": kind_of(witness)}
        function, source = Function(witness.value, 1.0, True), checked_sampler(witness.draw)
        declared = DeclaredFunction(name, function, source, n, gamma, _SEARCH_CALLS, seed)
        return cls(Enumerated(name, params, {GAP: Column(-1.0, 1.0)}, law), declared)

    def subjects(self, deltas: tuple[float, ...]) -> list[Subject]:
        """Return its gap, and then the search that the gap's checks rest on, if there is one."""
        requires = (self.declared.check_id,) if self.declared else ()
        roles = stable_roles(symmetric=self.declared is None)  # as every built-in witness is
        gap = Subject(self.instance, 0, roles, {"delta": deltas}, requires)
        return [gap, self.declared.search] if self.declared else [gap]
