import pytest

from tests.laptop import Laptop, Network, serving


@pytest.fixture
def network(http):
    network = Network(http)
    with serving(network) as network.url:
        yield network


@pytest.fixture
def laptop(tmp_path, network, owner):
    return Laptop(tmp_path / "home", network.url, owner.key)
