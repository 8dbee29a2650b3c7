"""One trial of the user's code, before a run that may be resumed."""

import contextlib

import numpy as np

from verification._harness.claims import Profile
from verification._harness.instances import SampledInstance


def rehearse(profile: Profile) -> None:
    """Load the modules that the user's code imports only when it is called.

    Saved trials are matched against the files of the loaded modules, so an edit to one that is
    not yet loaded would go unseen. A failure is left for the run to report, with its trial.
    """
    instances = (subject.instance for subject in profile.subjects)
    first = next(instance for instance in instances if isinstance(instance, SampledInstance))
    with contextlib.suppress(Exception):
        first.sample(np.random.default_rng(0), 1)
