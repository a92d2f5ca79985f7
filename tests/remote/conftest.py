import pytest

from xsteal.remote.bearer import VARIABLE


@pytest.fixture(autouse=True)
def no_token(monkeypatch):
    monkeypatch.delenv(VARIABLE, raising=False)
