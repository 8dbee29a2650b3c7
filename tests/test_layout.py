"""The rules on imports that docs/architecture.md states."""

import ast
import importlib
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
OWN = {"bounds", "estimators", "verification"}


def trees(folder):
    return [ast.parse(file.read_bytes()) for file in (ROOT / folder).rglob("*.py")]


def imported(nodes):
    found = set()
    for node in nodes:
        if isinstance(node, ast.ImportFrom) and not node.level:  # a relative one stays inside
            found.add(node.module.partition(".")[0])
        elif isinstance(node, ast.Import):
            found |= {alias.name.partition(".")[0] for alias in node.names}
    return found


def anywhere(folder):
    return [node for tree in trees(folder) for node in ast.walk(tree)]


@pytest.mark.parametrize(
    ("package", "allowed"),
    [("bounds", {"bounds"}), ("estimators", {"estimators"}), ("verification", OWN)],
)
def test_theory_and_measurement_do_not_import_each_other(package, allowed):
    assert imported(anywhere(package)) & (OWN | {"tests"}) == allowed


def test_bounds_needs_numpy_and_scipy_only_when_called():
    libraries = imported(anywhere("bounds")) - sys.stdlib_module_names
    assert libraries == {"bounds", "numpy", "scipy"}
    assert "scipy" not in imported(node for tree in trees("bounds") for node in tree.body)


def test_bounds_has_no_randomness_and_no_input_or_output():
    nodes = anywhere("bounds")
    pure = {
        "collections",
        "dataclasses",
        "fractions",
        "functools",
        "math",
        "numbers",
        "types",
        "typing",
    }
    assert imported(nodes) & sys.stdlib_module_names <= pure
    names = {getattr(node, "id", None) or getattr(node, "attr", None) for node in nodes}
    assert not names & {"random", "rvs", "open", "print", "input", "load", "save"}


@pytest.mark.parametrize("package", sorted(OWN))
def test_every_public_name_can_be_had(package):
    module = importlib.import_module(package)
    assert all(hasattr(module, name) and name in dir(module) for name in module.__all__)
    assert not hasattr(module, "nothing")
