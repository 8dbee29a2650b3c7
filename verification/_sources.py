"""Whose code a file holds: gapcheck's, an installed library's, or the user's."""

import functools
import os
import sys
from pathlib import Path

PACKAGES = tuple(
    Path(__file__).parents[1] / name for name in ("bounds", "estimators", "verification")
)
_OURS = tuple(f"{package}{os.sep}" for package in PACKAGES)


def is_ours(file: str) -> bool:
    return file.startswith(_OURS)


def is_users(file: str) -> bool:
    """A file is the user's unless it is gapcheck's, or lies in a folder of installed code."""
    return not is_ours(file) and not file.startswith(_library_folders(tuple(sys.path)))


@functools.cache
def _library_folders(import_path: tuple[str, ...]) -> tuple[str, ...]:
    """Find the standard library, and the folders that packages were installed into.

    They are known by what they hold. The paths that Python reports for them can be symbolic
    links, and leave out the libraries on PYTHONPATH.
    """
    folders = (Path(entry).absolute() for entry in import_path)
    return tuple(
        f"{folder}{os.sep}"
        for folder in folders
        if any(folder.glob("os.py")) or any(folder.glob("*.dist-info"))
    )
