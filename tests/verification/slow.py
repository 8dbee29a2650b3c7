"""A user's program, for the tests that stop real runs: python slow.py OUT [name=value ...]."""

import logging
import os
import signal
import sys
import time
from pathlib import Path

from verification import RunError, check_stability

SCALE = float(os.environ.get("SCALE", 1))


def loss(S, z):
    if os.environ.get("SLOW"):  # so that a test has the time to stop the run
        time.sleep(0.002)
    if log := os.environ.get("CALLS"):
        with Path(log).open("a") as file:
            file.write(f"{os.getpid()}\n")
    return SCALE * (S.mean() - z) ** 2


def run(out=None, **options):
    settings = {"n": 50, "gamma": 0.05, "trials": 600, "search": 1, "vectorized": True} | options
    return check_stability(loss, table=[0.0, 0.3, 1.0], out=out, **settings)


if __name__ == "__main__":
    # A shell starts a background job with SIGINT ignored, and its children inherit that.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    logging.basicConfig(level=logging.INFO, format="%(message)s")
    try:
        run(sys.argv[1], **{k: int(v) for k, _, v in (a.partition("=") for a in sys.argv[2:])})
    except (KeyboardInterrupt, RunError, ValueError) as error:
        sys.exit(repr(error))
