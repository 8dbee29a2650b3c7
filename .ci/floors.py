"""Print each requirement in pyproject.toml, extras included, pinned to its lowest version."""

import re
import sys
import tomllib
from pathlib import Path

project = tomllib.loads((Path(__file__).parents[1] / "pyproject.toml").read_text())["project"]
requirements = set(project["dependencies"]).union(*project["optional-dependencies"].values())
for requirement in sorted(requirements):
    if not re.fullmatch(r"[\w.-]+>=[\d.]+", requirement):
        sys.exit(f"pyproject.toml: expected NAME>=VERSION, got {requirement!r}")
    print(requirement.replace(">=", "=="))
