import functools
import gc
import os

import pytest
from hypothesis import settings

# The tests already fill the cores, so a run starts workers only if its test asks for them.
os.environ["LOKY_MAX_CPU_COUNT"] = "1"

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=30, database=None)
settings.load_profile("seeded")


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """Keep the tests that share the quick run in one process, and start them first.

    They take the longest. That run also compiles Numba's kernels, so meanwhile the other process
    takes the tests of `bounds`, which need none, and then finds the kernels in the cache.
    """
    items.sort(key=lambda item: (not uses_quick(item), "bounds" not in item.nodeid.split("/")[:2]))
    for item in items:
        item.add_marker(pytest.mark.xdist_group("quick" if uses_quick(item) else item.path.stem))


def uses_quick(item):
    return "quick" in getattr(item, "fixturenames", ())


def pytest_collection_finish():
    """Spare the garbage collector the libraries' objects, which stay to the end."""
    gc.freeze()
    gc.set_threshold(50_000)


@pytest.fixture(scope="session", autouse=True)
def draw_each_figure_once():
    """Most runs share their two costliest figures, which depend on no trial."""
    from verification._report import drawing

    def once(draw):
        drawn = {}

        @functools.wraps(draw)
        def file(record):
            key = record.model_dump_json()
            return drawn.get(key) or drawn.setdefault(key, draw(record))

        return file

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(drawing, "png", once(drawing.png))
        patch.setattr(drawing, "pdf", once(drawing.pdf))
        yield
