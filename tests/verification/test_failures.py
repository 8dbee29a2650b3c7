"""A failure in the user's code gets one line that says whose code failed, where and why."""

import json

import pytest

from verification._text import describe_failure


def test_the_place_is_the_users_last_line_and_not_a_librarys():
    def parse():
        return json.loads("{")

    with pytest.raises(ValueError, match="Expecting") as caught:
        parse()
    line = parse.__code__.co_firstlineno + 1
    assert describe_failure(caught.value).endswith(f" at test_failures.py, line {line}")
    assert describe_failure(KeyError("age")) == "KeyError('age')"
    assert "ages.csv" in describe_failure(FileNotFoundError(2, "No such file", "ages.csv"))
