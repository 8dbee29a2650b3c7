import pytest

from verification import verify


@pytest.fixture(scope="session")
def quick_folder(tmp_path_factory):
    return tmp_path_factory.mktemp("quick")


@pytest.fixture(scope="session")
def quick(quick_folder):
    return verify(out=quick_folder, jobs=1)
