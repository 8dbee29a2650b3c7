import ast
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]


@pytest.mark.parametrize(
    ("package", "forbidden"),
    [("bounds", {"estimators", "verification"}), ("estimators", {"bounds", "verification"})],
)
def test_theory_and_measurement_do_not_import_each_other(package, forbidden):
    imported = set()
    for file in (ROOT / package).rglob("*.py"):
        for node in ast.walk(ast.parse(file.read_bytes())):
            if isinstance(node, ast.ImportFrom):
                imported.add(node.module.partition(".")[0])
            elif isinstance(node, ast.Import):
                imported |= {alias.name.partition(".")[0] for alias in node.names}
    assert "numpy" in imported
    assert not imported & forbidden
