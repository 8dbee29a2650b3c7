"""Read a certificate's JSON."""

import json
from pathlib import Path
from typing import Any, NoReturn

from ._rejected import Rejected
from ._schema import FORMAT

_MAX_BYTES = 20 * 2**20


def require_known_format(content: object, name: str) -> None:
    """Raise ValueError for what is no certificate at all, or one too new to judge."""
    if not isinstance(content, dict) or "format" not in content:
        raise ValueError(f'{name} is not a certificate: it is not an object with a "format"')
    if isinstance(version := content["format"], int) and version > FORMAT:
        raise ValueError(f"{name} has the newer format {version}; this gapcheck reads {FORMAT}")


def _not_json(constant: str) -> NoReturn:
    raise ValueError(f"it holds {constant}")


def read(path: Path) -> Any:
    """Load a file, or a folder's certificate.json."""
    try:
        if path.is_dir():
            path /= "certificate.json"
        if not path.is_file():
            raise ValueError(f"{path} is missing, or is not a file")
        with path.open("rb") as file:
            data = file.read(_MAX_BYTES + 1)
    except OSError as error:
        raise ValueError(f"{path} cannot be read: {error.strerror}") from None
    if len(data) > _MAX_BYTES:
        raise Rejected("the file is larger than 20 MB")

    duplicates = []

    def collect(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        members = {}
        for key, value in pairs:
            if key in members:
                duplicates.append(key)
            members[key] = value
        return members

    try:
        content = json.loads(data, object_pairs_hook=collect, parse_constant=_not_json)
    except (ValueError, RecursionError) as error:
        raise ValueError(f"{path} is not JSON: {error}") from None
    require_known_format(content, str(path))
    if duplicates:
        raise Rejected(f"the key {duplicates[0]!r} appears twice")
    return content
