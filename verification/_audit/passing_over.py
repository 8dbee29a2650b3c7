"""Let a user call an audited estimator on a frame with columns that its fit never saw."""

import functools
from collections.abc import Callable
from typing import Any

from verification._tables.names import column_names

_TAKE_ROWS = ("predict", "staged_", "decision_", "score", "transform", "apply", "kneighbors")


class PassingOver:
    """A fitted estimator that also takes a frame with the columns that its audit left out.

    Every attribute is the estimator's own, and `isinstance` sees the estimator's class.
    """

    def __init__(self, estimator: Any, left_out: frozenset[str]) -> None:
        self.__wrapped__ = estimator
        self._left_out = left_out

    @property  # type: ignore[misc]
    def __class__(self) -> type:
        return type(self.__wrapped__)

    def __getattr__(self, name: str) -> Any:
        found = getattr(self.__wrapped__, name)
        if callable(found) and name.startswith(_TAKE_ROWS):
            return self._passing_over(found)
        return found

    def _passing_over(self, method: Callable[..., Any]) -> Callable[..., Any]:
        import pandas as pd

        @functools.wraps(method)
        def call(X: Any = None, *args: Any, **kwargs: Any) -> Any:
            if isinstance(X, pd.DataFrame):
                X = X.loc[:, [name not in self._left_out for name in column_names(X.columns)]]
            return method(X, *args, **kwargs)

        return call

    def __getitem__(self, step: Any) -> Any:
        return self.__wrapped__[step]

    def __len__(self) -> int:
        return len(self.__wrapped__)

    def __bool__(self) -> bool:
        return True

    def __repr__(self) -> str:
        return repr(self.__wrapped__)

    def __reduce__(self) -> tuple[Any, ...]:
        return PassingOver, (self.__wrapped__, self._left_out)
