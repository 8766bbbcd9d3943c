import pytest

from tests.real_hermes.hermes import PYTHON, Hermes


@pytest.fixture
def hermes_on():
    assert PYTHON.exists(), "Hermes is not installed: run `make test`"
    return Hermes
