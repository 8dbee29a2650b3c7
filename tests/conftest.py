import gc

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """Keep the tests that share a costly fixture in one process."""
    for item in items:
        shared = "quick" in getattr(item, "fixturenames", ())
        item.add_marker(pytest.mark.xdist_group("quick" if shared else str(item.path.stem)))


def pytest_collection_finish():
    """Spare the garbage collector the libraries' objects, which stay to the end."""
    gc.freeze()
    gc.set_threshold(50_000)
