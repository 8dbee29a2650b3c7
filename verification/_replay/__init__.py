"""The checker of counterexample certificates; docs/certificates.md gives the format.

It imports nothing else from gapcheck, so that a mistake in the search cannot vouch for itself.
"""

from ._certificate import Replay, enclose, replay, sealed
from ._formula import evaluate
from ._reals import Interval
from ._rejected import Rejected

__all__ = ["Interval", "Rejected", "Replay", "enclose", "evaluate", "replay", "sealed"]
