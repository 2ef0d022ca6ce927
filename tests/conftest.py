import pytest
from hypothesis import settings

from support import Session

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, max_examples=150
)
settings.load_profile("seeded")


@pytest.fixture
def lab():
    return Session()
