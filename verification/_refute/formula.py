"""Read a conjecture. Its formula becomes a tree of NumPy functions, and is never executed."""

import ast
import functools
import re
import warnings
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np

from verification._arguments import arguments_of
from verification._failures import RunError, describe_failure
from verification._refute.statistic import MARGIN, LeftSide
from verification._text import nearest
from verification._types import Array

_EPSILON = float(np.finfo(float).eps)
_MOST_ROUNDING = 1e-15  # an estimate above this is likelier a jump of floor or ceil than an error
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
class _Operation:
    function: Callable[..., Any]
    parts: tuple[_Node, ...]

    def __call__(self, point: Mapping[str, Any]) -> Any:
        values = [part(point) for part in self.parts]
        return _finite(self.function(*values) + 0 * sum(values))  # NaN**0 would be 1


@dataclass(frozen=True)
class Conjecture:
    statistic: LeftSide
    right: str  # the formula, or the name of a Python function
    variables: frozenset[str]
    root: _Node
    is_formula: bool = True

    def __str__(self) -> str:
        return f"{self.statistic.name} <= {self.right}"

    @property
    def has_constant(self) -> bool:
        return "C" in self.variables

    @property
    def margin(self) -> float:
        """The share by which a float must pass the right side to count.

        A formula's verdict is settled exactly afterwards. A function's rounding is never known.
        """
        return MARGIN if self.is_formula else 1e-7

    def at(self, n: Any, gamma: Any, delta: Any, C: Any = np.nan) -> Array:
        """Return the right side, and NaN wherever a part of it is undefined or overflows."""
        point = _point(n, gamma, delta, C)
        with np.errstate(all="ignore"):
            value = self.root(point)
        return np.asarray(_finite(value) + np.zeros(point["n"].shape))

    def rounding(self, n: Any, gamma: Any, delta: Any, C: Any) -> Array:
        """Estimate the error of `at` that cancellation leaves, as in exp(gamma) - 1.

        It is next to nothing for a formula that cancels nothing, however small its value is. A
        function's steps cannot be seen, so it is taken to have one rounding of a number near 1.
        """
        point = _point(n, gamma, delta, C)
        with np.errstate(all="ignore"):
            error = _error(self.root, point) if self.is_formula else _EPSILON
        return np.asarray(np.fmin(error, _MOST_ROUNDING) + np.zeros(point["n"].shape))


def _point(*values: Any) -> dict[str, Array]:
    arrays = np.broadcast_arrays(*(np.asarray(value, np.float64) for value in values))
    return dict(zip(_VARIABLES, arrays, strict=True))


def _error(node: _Node, point: Mapping[str, Any]) -> Any:
    """Add a step's own rounding to what the error of each of its parts does to it."""
    value = node(point)
    error = _EPSILON * np.abs(value)
    if isinstance(node, _Operation):
        values = [part(point) for part in node.parts]
        for i, part in enumerate(node.parts):
            moved = [*values[:i], values[i] + _error(part, point), *values[i + 1 :]]
            error = error + np.abs(node.function(*moved) - value)
    return error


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
        except (Exception, SystemExit) as error:
            raise RunError(f"your bound, at {given}, failed: {describe_failure(error)}") from error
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
        return _Operation(function, tuple(_compiled(part, source, depth + 1) for part in parts))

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
