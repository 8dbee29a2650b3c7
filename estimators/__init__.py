"""What happens: populations, learners, witnesses, and the laws of their gaps.

Nothing here imports `bounds`, so a measurement cannot lean on the theory that it tests.
"""

from estimators._gaps import sample_gaps
from estimators._laws import Enclosure, ExactLaw
from estimators._learners.descent import GradientDescent
from estimators._learners.erm import RegularizedERM
from estimators._learners.losses import Constants
from estimators._population import Population
from estimators._tables import (
    anes96,
    easy_population,
    hard_population,
    randhie,
    synthetic_population,
)
from estimators._types import TrialError
from estimators._witnesses import AlignedMemorizer, Memorizer, RareFeature

__all__ = [
    "AlignedMemorizer",
    "Constants",
    "Enclosure",
    "ExactLaw",
    "GradientDescent",
    "Memorizer",
    "Population",
    "RareFeature",
    "RegularizedERM",
    "TrialError",
    "anes96",
    "easy_population",
    "hard_population",
    "randhie",
    "sample_gaps",
    "synthetic_population",
]
