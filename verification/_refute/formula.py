"""Read a conjecture. Its formula becomes a tree of NumPy functions, and is never executed."""

import ast
import functools
import re
import warnings
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np

from estimators._types import Array
from verification._arguments import arguments_of
from verification._refute.statistic import MARGIN, LeftSide
from verification._text import nearest

LEAST_C, LARGEST_C = 1e-30, 1e30
_LONGEST, _DEEPEST, _HIGHEST_MOMENT = 1000, 48, 64
_POWERS = {"mean": 1, "abs_mean": 1, "second_moment": 2, "tail": 1}
_VARIABLES = ("n", "gamma", "delta", "C")
_CONSTANTS = {"e": np.e, "pi": np.pi}
_OPERATORS: dict[type, Any] = {
    ast.Add: np.add,
    ast.Sub: np.subtract,
    ast.Mult: np.multiply,
    ast.Div: np.divide,
    ast.Pow: np.power,
    ast.USub: np.negative,
    ast.UAdd: np.positive,
}
_FUNCTIONS: dict[str, Any] = {
    **{name: getattr(np, name) for name in ("sqrt", "log", "log2", "exp", "ceil", "floor")},
    "min": lambda *parts: functools.reduce(np.minimum, parts),
    "max": lambda *parts: functools.reduce(np.maximum, parts),
}
_DECIMAL = r"(\d+\.?\d*|\.\d+)([eE][-+]?\d{1,3})?"

_Node: TypeAlias = Callable[[Mapping[str, Any]], Any]


@dataclass(frozen=True)
class Conjecture:
    statistic: LeftSide
    right: str  # the formula, or the name of a Python function
    variables: frozenset[str]
    root: _Node
    is_formula: bool = True

    def __str__(self) -> str:
        return f"{self.statistic.name} <= {self.right}"

    def at(self, n: Any, gamma: Any, delta: Any, C: Any = np.nan) -> Array:
        """Return the right side, and NaN wherever a part of it is undefined or overflows."""
        arrays = np.broadcast_arrays(*(np.asarray(x, np.float64) for x in (n, gamma, delta, C)))
        with np.errstate(all="ignore"):
            value = self.root(dict(zip(_VARIABLES, arrays, strict=True)))
        return np.asarray(_finite(value) + np.zeros(arrays[0].shape))

    def doubt(self, value: Any) -> Any:
        """Return by how much a float must pass `value` to count.

        A formula's verdict is settled exactly afterwards. A function's rounding is never known.
        """
        floor, share = (1e-15, MARGIN) if self.is_formula else (1e-12, 1e-7)
        return floor + share * np.abs(value)

    def least_constants(self, n: Any, gamma: Any, delta: Any, values: Array) -> Array:
        """Return the least C at which the right side reaches `values`, by bisection."""
        low, high = (np.full(np.shape(values), end) for end in (LEAST_C, LARGEST_C))
        for _ in range(40):
            middle = np.sqrt(low * high)
            short = self.at(n, gamma, delta, middle) < values - self.doubt(values)
            low, high = np.where(short, middle, low), np.where(short, high, middle)
        return np.where(low > LEAST_C, high, 0.0)


def parse(text: str) -> Conjecture:
    if len(text) > _LONGEST:
        raise ValueError(f"a conjecture has at most {_LONGEST:,} characters, got {len(text):,}")
    for fancy, plain in zip("≤γδ−×·", ("<=", "gamma", "delta", "-", "*", "*"), strict=True):
        text = text.replace(fancy, plain)
    left, found, right = (" ".join(part.split()) for part in text.partition("<="))
    if not found:
        raise ValueError(f'a conjecture reads "STATISTIC <= FORMULA", got {text!r}')
    if odd := re.search(r"[^A-Za-z0-9_ .,+\-*/^()]", right):
        raise ValueError(f"a formula cannot hold the character {odd[0]!r}")
    source = right.replace("^", "**")
    try:
        with warnings.catch_warnings(action="ignore"):
            tree = ast.parse(source, mode="eval").body
    except (SyntaxError, RecursionError, MemoryError) as error:
        cause = getattr(error, "msg", "it is too deep")
        raise ValueError(
            f"cannot read the formula {right!r}: {cause} (a product needs *)"
        ) from None
    names = frozenset(node.id for node in ast.walk(tree) if isinstance(node, ast.Name))
    return _checked(Conjecture(statistic_of(left), right, names, _compiled(tree, source, 1)))


def of_function(function: Callable[..., float], statistic: str | None) -> Conjecture:
    takes = arguments_of(function, _VARIABLES)
    if statistic is None and "delta" not in takes:
        raise ValueError(f"statistic must be given: one of {', '.join(_POWERS)} or moment(p)")

    def one(*values: float) -> float:
        given = {k: int(v) if k == "n" else float(v) for k, v in zip(takes, values, strict=False)}
        try:
            value = function(**given)
        except (ArithmeticError, ValueError):  # undefined there
            return np.nan
        if np.ndim(value) or np.asarray(value).dtype.kind in "USc" or value is None:
            raise ValueError(f"the bound must return one real number, got {value!r}")
        return float(value)

    def root(point: Mapping[str, Any]) -> Any:
        return np.vectorize(one, [float])(*(point[name] for name in takes), point["n"])

    name = f"{getattr(function, '__name__', 'bound').strip('<>')}({', '.join(takes)})"
    return _checked(
        Conjecture(statistic_of(statistic or "tail"), name, frozenset(takes), root, False)
    )


def statistic_of(name: str) -> LeftSide:
    if name in _POWERS:
        return LeftSide(name, _POWERS[name])
    if not (norm := re.fullmatch(r"moment ?\( ?(\d+(\.\d+)?) ?\)", name, re.ASCII)):
        valid = [*_POWERS, "moment(4)"]
        raise ValueError(
            f"the left side is one of {', '.join(valid)}; got {name!r}{nearest(name, valid)}"
        )
    if not 1 <= float(norm[1]) <= _HIGHEST_MOMENT:
        raise ValueError(f"moment(p) needs p from 1 to {_HIGHEST_MOMENT}, got {norm[1]}")
    return LeftSide(f"moment({norm[1]})", float(norm[1]))


def _checked(conjecture: Conjecture) -> Conjecture:
    if "delta" in conjecture.variables and not conjecture.statistic.is_tail:
        raise ValueError(f"only a bound on the tail has a delta, not {conjecture.statistic.name}")
    return conjecture


def _finite(value: Any) -> Any:
    return np.where(np.isfinite(value), value, np.nan)


def _compiled(node: ast.expr, source: str, depth: int) -> _Node:
    if depth > _DEEPEST:
        raise ValueError(f"a formula is at most {_DEEPEST} levels deep")

    def applied(function: Any, *parts: ast.expr) -> _Node:
        children = [_compiled(part, source, depth + 1) for part in parts]

        def evaluate(point: Mapping[str, Any]) -> Any:
            values = [child(point) for child in children]
            return _finite(function(*values) + 0 * sum(values))  # NaN**0 would be 1

        return evaluate

    text = source[node.col_offset : node.end_col_offset]
    match node:
        case ast.Constant() if re.fullmatch(_DECIMAL, text):
            return lambda _: _finite(float(text))
        case ast.Name(name) if name in _VARIABLES or name in _CONSTANTS:
            return lambda point: point[name] if name in point else _CONSTANTS[name]
        case ast.Name(name):
            hint = nearest(name.lower(), map(str.lower, _VARIABLES)).replace(" c", " C")
            raise ValueError(f"a formula knows n, gamma, delta, C, e and pi; got {name!r}{hint}")
        case ast.UnaryOp(operator, part) if type(operator) in _OPERATORS:
            return applied(_OPERATORS[type(operator)], part)
        case ast.BinOp(left, operator, right) if type(operator) in _OPERATORS:
            return applied(_OPERATORS[type(operator)], left, right)
        case ast.Call(ast.Name(name), parts, []) if name in _FUNCTIONS:
            several = name in ("min", "max")
            if not parts or (len(parts) > 1) != several:
                raise ValueError(f"{name} takes {'two or more' if several else 'one'}, in {text!r}")
            return applied(_FUNCTIONS[name], *parts)
    raise ValueError(
        f"a formula has numbers, + - * / ^ and {', '.join(_FUNCTIONS)}; it cannot hold {text!r}"
    )
