import pytest
from threadpoolctl import threadpool_limits


@pytest.fixture(autouse=True, scope="module")
def one_thread():
    """On small matrices and a busy machine, threads spend far longer waiting for each other than working."""
    with threadpool_limits(1):
        yield
