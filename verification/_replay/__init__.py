"""The checker of counterexample certificates; docs/certificates.md gives the format.

It imports nothing else from gapcheck, so that a mistake in the search cannot vouch for itself.
"""

from ._certificate import Replay, enclose, replay, sealed
from ._rejected import Rejected

__all__ = ["Rejected", "Replay", "enclose", "replay", "sealed"]
