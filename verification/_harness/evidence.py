"""The evidence of a run: chunks drawn on all cores, saved raw, and read back in index order."""

import math
import warnings
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
from joblib import Parallel, delayed
from joblib.externals.loky import get_reusable_executor

from verification._harness.chunks import digest, draw_chunk
from verification._harness.instances import AnyInstance, Array, SampledInstance


class Evidence:
    """Holds the trials of a run's instances in `folder`, so that memory holds one instance's."""

    def __init__(self, folder: Path, instances: Iterable[tuple[AnyInstance, int]]) -> None:
        self._folder = folder
        self._instances = {instance.name: (instance, trials) for instance, trials in instances}

    def __contains__(self, instance: AnyInstance) -> bool:
        return instance.name in self._instances

    def chunks(self) -> list[tuple[SampledInstance, int]]:
        return [
            (instance, index)
            for instance, trials in self._instances.values()
            if isinstance(instance, SampledInstance)
            for index in range(math.ceil(trials / instance.chunk_size))
        ]

    @contextmanager
    def drawing(self, seed: int, jobs: int, advance: Callable[[], None]) -> Iterator[None]:
        """Draw every chunk. The workers start at once, and the block runs beside them."""
        chunks = self.chunks()
        # Memory-mapped arguments would be read-only, and Numba would compile again for them.
        pool = Parallel(min(jobs, len(chunks) or 1), return_as="generator", max_nbytes=None)
        drawn = pool(delayed(draw_chunk)(instance, seed, index) for instance, index in chunks)
        try:
            yield
            for (instance, index), columns in zip(chunks, drawn, strict=True):
                np.save(self._path(instance, index), np.stack(list(columns.values())))
                advance()
        finally:
            with warnings.catch_warnings(action="ignore"):  # joblib warns of the chunks it cancels
                drawn.close()
        if pool.n_jobs > 1:  # idle workers would hold their memory while the report is made
            get_reusable_executor(reuse=True).shutdown()

    def values(self, instance: SampledInstance) -> dict[str, Array]:
        trials = self._instances[instance.name][1]
        indices = range(math.ceil(trials / instance.chunk_size))
        table = np.concatenate([np.load(self._path(instance, i)) for i in indices], axis=1)
        return dict(zip(instance.columns, table[:, :trials], strict=True))

    def _path(self, instance: SampledInstance, index: int) -> Path:
        return self._folder / f"{digest(instance)}-{index}.npy"
