"""Every record, under the name of the function whose `method` selects it."""

from collections.abc import Mapping
from types import MappingProxyType

from bounds._lower import best as lower
from bounds._queries.records import WIDTHS
from bounds._record import Bound
from bounds._upper.best_tail import TAILS
from bounds._upper.moments import SECOND_MOMENTS

CATALOG: Mapping[str, tuple[Bound, ...]] = MappingProxyType(
    {
        "tail": TAILS,
        "second_moment": SECOND_MOMENTS,
        "tail_lower": lower.TAILS,
        "second_moment_lower": lower.SECOND_MOMENTS,
        "query_width": WIDTHS,
    }
)
