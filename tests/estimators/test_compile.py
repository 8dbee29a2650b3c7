"""A cache file that is damaged, or cannot be written, costs a compilation and nothing else."""

import runpy
import shutil

import numba
import pytest

SOURCE = """
from estimators._compile import compiled

@compiled()
def shifted(x):
    return x + 0x1234567
"""


@pytest.fixture
def cache(tmp_path, monkeypatch):
    monkeypatch.setattr(numba.config, "CACHE_DIR", str(tmp_path / "cache"))
    return tmp_path / "cache"


@pytest.fixture
def run(tmp_path, cache):
    """Define the function anew, as another process would, call it, and say whether it compiled."""
    (tmp_path / "kernel.py").write_text(SOURCE)

    def compiles():
        shifted = runpy.run_path(str(tmp_path / "kernel.py"), run_name=__name__)["shifted"]
        assert shifted(1) == 0x1234568
        return not shifted.stats.cache_hits

    assert [compiles(), compiles()] == [True, False]
    return compiles


@pytest.mark.parametrize("pattern", ["*.nbi", "*.nbc"])
@pytest.mark.parametrize(
    "damage",
    [lambda _: b"", lambda _: b"not a pickle", lambda content: content[: len(content) // 2]],
    ids=["empty", "foreign", "cut short"],
)
def test_a_damaged_file_is_replaced(run, cache, pattern, damage):
    [file] = cache.rglob(pattern)
    file.write_bytes(damage(file.read_bytes()))
    assert [run(), run()] == [True, False]


def test_damaged_machine_code_is_never_run(run, cache):
    [file] = cache.rglob("*.nbc")
    constant = (0x1234567).to_bytes(4, "little")
    if constant not in file.read_bytes():
        pytest.skip("this processor does not store the constant in one piece")
    file.write_bytes(file.read_bytes().replace(constant, bytes(4)))
    assert [run(), run()] == [True, False]


@pytest.mark.parametrize("pattern", ["*.nbi", "*.nbc"])
def test_a_file_that_can_be_neither_read_nor_replaced_is_passed_over(run, cache, pattern):
    [file] = cache.rglob(pattern)
    file.unlink()
    file.mkdir()  # this stops root too, which permissions do not
    assert [run(), run()] == [True, True]


def test_another_folder_is_used_if_the_cache_cannot_be_one(run, cache):
    shutil.rmtree(cache)
    cache.touch()
    assert run()
