"""Workers: processes on this machine, or those of a Dask scheduler."""

import functools
import gc
import logging
import os
import signal
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from multiprocessing import resource_tracker
from typing import Any

from joblib.externals.loky import ProcessPoolExecutor

from verification._execution.pipes import forgive_closed_pipes
from verification._extras import optional
from verification._failures import RunError

_PATIENCE = 5  # seconds, for a scheduler to answer
_IDLE_SECONDS = 10  # after which a process with no task leaves, in case its run was killed
_ONE_THREAD = {f"{name}_NUM_THREADS": "1" for name in ("OMP", "OPENBLAS", "MKL")}


class Workers:
    def __init__(self, executor: Any, count: int) -> None:
        self._executor, self._count = executor, count

    def count(self) -> int:
        return self._count

    def submit(self, function: Callable[..., Any], *arguments: Any) -> Any:
        with _ctrl_c_held_back():  # a worker may be started here
            return self._executor.submit(_for_parent, os.getpid(), function, *arguments)

    def result(self, future: Any) -> Any:
        try:
            return future.result()
        except RunError:
            raise
        except Exception as error:
            cause = str(error).partition("\n")[0]
            raise RunError(f"a worker or the scheduler was lost, or failed: {cause}") from error


@contextmanager
def _ctrl_c_held_back() -> Iterator[None]:
    """A new process inherits this, and so prints no traceback for a Ctrl-C while it starts."""
    if os.name != "posix":
        yield
        return
    resource_tracker.ensure_running()  # loky would start it later, and starting it unblocks SIGINT
    usual = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, usual)


def _prepare_worker() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the main process to answer
    forgive_closed_pipes()
    gc.set_threshold(50_000)  # spare the collector the libraries' objects, as they load


def _for_parent(parent: int, function: Callable[..., Any], *arguments: Any) -> Any:
    _end_with(parent)
    return function(*arguments)


@functools.cache
def _end_with(parent: int) -> None:
    """A worker whose run was killed would otherwise wait for ever to hand in its result."""

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(0.5)
        os._exit(1)

    if os.name == "posix":
        threading.Thread(target=watch, daemon=True).start()


class _Cluster(Workers):
    """Dask gives a lost worker's tasks to the others. With none left, the run waits for one."""

    _counted = 0.0

    def count(self) -> int:
        if self._executor.status != "running":
            raise RunError("the connection to the scheduler was lost")
        if time.monotonic() > self._counted + 1:
            threads = self._executor.scheduler_info()["total_threads"]
            if self._count and not threads:
                logging.getLogger("gapcheck").warning(
                    "The scheduler has no worker: waiting for one."
                )
            self._counted, self._count = time.monotonic(), threads
        return max(1, self._count)

    def submit(self, function: Callable[..., Any], *arguments: Any) -> Any:
        return self._executor.submit(function, *arguments, pure=False)


@contextmanager
def hired(jobs: int, scheduler: str | None) -> Iterator[Workers | None]:
    """Yield None for one job, which runs in this process. Leaving stops all unfinished work."""
    if scheduler is not None:
        with _connected(scheduler) as client:
            yield _Cluster(client, 1)
    elif jobs <= 1:
        yield None
    else:
        executor = ProcessPoolExecutor(
            jobs, timeout=_IDLE_SECONDS, initializer=_prepare_worker, env=_ONE_THREAD
        )
        try:
            yield Workers(executor, jobs)
        finally:
            time.sleep(0.05)  # for the last task to reach the queue
            executor.shutdown(kill_workers=True)


def _connected(address: str) -> Any:
    distributed = optional("distributed", "dask")
    if not (isinstance(address, str) and address.strip()):
        raise ValueError(f"scheduler must be an address such as tcp://host:8786, got {address!r}")
    try:
        return distributed.Client(address, timeout=_PATIENCE, set_as_default=False)
    except (OSError, TimeoutError) as error:
        raise RunError(f"cannot reach the Dask scheduler at {address}") from error
    except ValueError as error:
        raise ValueError(f"scheduler {address!r} is not a Dask address: {error}") from None
