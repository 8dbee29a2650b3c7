"""All that a run's checks and exhibits read: its saved trials, and its laws."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any, TypeVar, cast

from verification._execution.evidence import Evidence
from verification._failures import blaming
from verification._instances.protocols import (
    AnyInstance,
    EstimatedInstance,
    ExactInstance,
    is_estimated,
    is_sampled,
)

_Estimated = TypeVar("_Estimated", bound=EstimatedInstance)


class RunEvidence(Evidence):
    def __init__(
        self, folder: Path, instances: Iterable[tuple[AnyInstance, int]], seed: int
    ) -> None:
        super().__init__(folder, instances)
        self._seed = seed
        self._seeded: dict[str, Any] = {}

    def seeded(self, instance: _Estimated) -> _Estimated:
        """Return the instance with the run's seed. Checks and exhibits all get the same one."""
        if instance.name not in self._seeded:
            self._seeded[instance.name] = instance.with_seed(self._seed)
        return cast(_Estimated, self._seeded[instance.name])

    def columns(self, instance: AnyInstance) -> Mapping[str, Any]:
        """Return a stream for each column of a sampled instance, and a law for any other's."""
        if is_sampled(instance):
            return self.streams(instance)
        if is_estimated(instance):
            instance = self.seeded(instance)
        with blaming(f"{instance.name}: the exact law"):
            return cast(ExactInstance, instance).laws()
