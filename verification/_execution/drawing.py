"""Fill a run's chunk files, in this process or on workers."""

import itertools
import logging
import time
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import Any

import cloudpickle
from threadpoolctl import threadpool_limits

from verification._execution.chunks import draw_chunk
from verification._execution.evidence import ChunkFile
from verification._execution.identity import code_digest
from verification._execution.pickling import pack
from verification._execution.workers import Workers
from verification._failures import RunError, describe_failure
from verification._types import Array

_TASK_SECONDS = 0.5  # chunks are sent out in runs of about this much work
_TASK_VALUES = 2**19
_AHEAD = 8  # tasks for each worker that may be finished and wait for an earlier one


def draw_task(
    payload: bytes, code: str, seed: int, indices: range
) -> tuple[list[Array], float] | str:
    """Draw some chunks on a worker, and say how long each took, or why it cannot draw them."""
    if code != code_digest():
        raise RunError("a worker has another version of gapcheck; install the same one on all")
    try:
        instance = cloudpickle.loads(payload)
    except (Exception, SystemExit) as error:
        return describe_failure(error)
    threadpool_limits(1)  # and left so, as another thread of this worker may be drawing too
    started = time.perf_counter()
    chunks = [draw_chunk(instance, seed, index) for index in indices]
    return chunks, (time.perf_counter() - started) / len(chunks)


@dataclass(frozen=True, eq=False)
class _Task:
    file: ChunkFile
    first: int
    future: Any


class Drawing:
    """Only this process writes. `advance` is told of each chunk once it is saved."""

    def __init__(
        self,
        files: Iterable[ChunkFile],
        seed: int,
        workers: Workers | None,
        advance: Callable[[], None],
    ) -> None:
        self.files = [file for file in files if file.saved < file.needed]
        self.seed, self.workers, self.advance = seed, workers, advance
        self._seconds: dict[ChunkFile, float] = {}
        self._running: list[_Task] = []
        self._kept_here: dict[ChunkFile, str] = {}  # with the reason that no worker can draw it
        self._waiting = self._tasks(workers) if workers else iter(())

    def tend(self) -> None:
        """Save what the workers have finished, and give them more. It never waits."""
        for task in list(self._running):
            if not (self.workers and task.future.done()):
                continue
            if task.file in self._kept_here:
                self._running.remove(task)
            elif task.first == task.file.saved:
                outcome = self.workers.result(task.future)
                self._running.remove(task)
                if isinstance(outcome, str):
                    self._keep_here(task.file, outcome)
                else:
                    chunks, self._seconds[task.file] = outcome
                    self._save(task.file, chunks)
        count = self.workers.count() if self.workers else 0
        # No more than loky's queue holds: a pool with a backlog cannot be stopped cleanly.
        room = 2 * count + 1 - sum(not task.future.done() for task in self._running)
        room = min(room, _AHEAD * count - len(self._running))
        self._running += itertools.islice(self._waiting, max(0, room))

    def finish(self) -> None:
        self.tend()
        while self._running:
            time.sleep(0.01)
            self.tend()
        with threadpool_limits(1):
            for file in self.files:  # workers have filled all that they could
                while file.saved < file.needed:
                    self._save(file, [draw_chunk(file.instance, self.seed, file.saved)])

    def _save(self, file: ChunkFile, chunks: list[Array]) -> None:
        file.append(chunks)
        for _ in chunks:
            self.advance()

    def _keep_here(self, file: ChunkFile, reason: str) -> None:
        if reason not in self._kept_here.values():
            logging.getLogger("gapcheck").warning(
                f"{file.instance.name} cannot be sent to a worker, so this process draws its "
                f"trials: {reason}"
            )
        self._kept_here[file] = reason

    def _tasks(self, workers: Workers) -> Iterator[_Task]:
        for file in self.files:
            try:
                payload = pack(file.instance)
            except Exception as error:
                self._keep_here(file, describe_failure(error))
                continue
            first = file.saved
            most = _TASK_VALUES // (file.instance.chunk_size * len(file.instance.columns))
            while first < file.needed and file not in self._kept_here:
                affordable = int(_TASK_SECONDS / (self._seconds.get(file, _TASK_SECONDS) + 1e-6))
                indices = range(first, min(file.needed, first + max(1, min(most, affordable))))
                future = workers.submit(draw_task, payload, code_digest(), self.seed, indices)
                yield _Task(file, first, future)
                first = indices.stop
