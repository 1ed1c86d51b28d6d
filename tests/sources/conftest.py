import pytest

from circaflow.sources.archives import Archives
from circaflow.sources.download import Client
from tests.archive_server import ArchiveServer


@pytest.fixture
def server():
    with ArchiveServer() as server:
        yield server


@pytest.fixture
def client(server):
    with Client(Archives(**server.archives)) as client:
        yield client


@pytest.fixture
def samples(shared):
    """The folder of real replies and files from the archives."""
    return shared / "archive-samples"
