import pytest

from tests.data.example import Example, contents


@pytest.fixture
def example(tmp_path):
    return Example(tmp_path)


@pytest.fixture(scope="session")
def clean(tmp_path_factory):
    """The store of the example as it is."""
    return contents(Example(tmp_path_factory.mktemp("clean")).prepare())
