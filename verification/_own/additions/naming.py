"""Name a user's object in the ids of its checks."""

import dataclasses
import math
import re

import numpy as np

from verification._arguments import name_of
from verification._results import Parameters


def kind_of(thing: object) -> str:
    """Return its class's name, written as the built-in names are.

    >>> class ShrunkenMean: ...
    ...
    >>> kind_of(ShrunkenMean())
    'own.shrunken_mean'
    """
    words = re.sub("(?<=[a-z0-9])(?=[A-Z])", "_", name_of(type(thing), "addition"))
    return f"own.{words.lower()}"


def settings_of(thing: object) -> Parameters:
    """Return its public attributes that are numbers or single words."""
    if dataclasses.is_dataclass(thing):
        attributes = {field.name: getattr(thing, field.name) for field in dataclasses.fields(thing)}
    else:
        attributes = getattr(thing, "__dict__", {})
    settings = {}
    for name, given in attributes.items():
        value = given.item() if isinstance(given, np.generic) else given
        is_number = isinstance(value, int | float) and math.isfinite(value)
        is_word = isinstance(value, str) and re.fullmatch(r"[\w.-]+", value, re.ASCII)
        if (is_number or is_word) and not name.startswith("_"):
            settings[name] = value
    return settings
