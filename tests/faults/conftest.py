import pytest

from tests.real_hermes.conftest import hermes_on  # noqa: F401


@pytest.fixture
def tally(record_property):
    """Adds to one of the counts that the run prints at its end."""
    return lambda what, number=1: record_property(what, number)
