"""The rules on imports that import-linter cannot state. `make lint` checks the layers."""

import ast
import importlib
import subprocess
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


def test_no_package_imports_the_tests():
    assert all("tests" not in imported(anywhere(package)) for package in OWN)


@pytest.mark.parametrize(
    ("words", "unneeded"),
    [
        (["--help"], {"numpy", "bounds", "estimators"}),
        (
            ["bound", "--n", "1e6", "--gamma", "1e-3"],
            {"estimators", "verification._results", "scipy.stats"},
        ),
    ],
)
def test_a_command_loads_only_what_it_needs(words, unneeded):
    code = f"import sys; from verification._cli import main; main({words}); print(*sys.modules)"
    printed = subprocess.check_output([sys.executable, "-c", code], text=True, cwd=ROOT)
    loaded = set(printed.splitlines()[-1].split())
    assert "typer" in loaded
    assert not loaded & unneeded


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
