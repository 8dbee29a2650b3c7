"""Chunks of trials: each a pure function of the seed, the instance's key and its own index."""

import hashlib

import numpy as np

from estimators import TrialError
from verification._failures import RunError, describe_failure
from verification._instances.protocols import SampledInstance
from verification._types import Array


def digest(instance: SampledInstance) -> str:
    return hashlib.sha256(instance.key.encode()).hexdigest()


def draw_chunk(instance: SampledInstance, seed: int, index: int) -> Array:
    """Return one row for each column. It is whole, so that more trials extend fewer."""
    size, first = instance.chunk_size, index * instance.chunk_size
    stream = np.random.SeedSequence(seed, spawn_key=(int(digest(instance), 16), index))
    try:
        drawn = instance.sample(np.random.default_rng(stream), size)
        columns = {name: np.asarray(drawn[name], np.float64) for name in instance.columns}
        for name, column in instance.columns.items():
            if (values := columns[name]).shape != (size,):
                raise ValueError(f"column {name!r} has shape {values.shape}, not ({size},)")
            valid = np.isfinite(values) & (column.low <= values) & (values <= column.high)
            if not valid.all():
                trial, limits = int(np.argmin(valid)), f"[{column.low:g}, {column.high:g}]"
                raise TrialError(trial, f"{name} is {values[trial]}, which is not in {limits}")
    except TrialError as error:
        failure = TrialError(first + error.trial, error.cause)
        raise RunError(f"{_culprit(instance)}: {failure}") from error
    except (Exception, SystemExit) as error:
        trials = f"trial {first}" if size == 1 else f"one of trials {first} to {first + size - 1}"
        cause = describe_failure(error)
        raise RunError(f"{_culprit(instance)}: {trials} failed: {cause}") from error
    return np.stack([*columns.values()])


def _culprit(instance: SampledInstance) -> str:
    runs = getattr(instance, "runs", "")
    return f"{runs}, in {instance.name}" if runs else instance.name
