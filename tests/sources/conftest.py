import pytest

from circaflow.sources.archives import Archives
from circaflow.sources.download import Client
from circaflow.sources.inputs import fetch_inputs
from circaflow.sources.measure import measure
from circaflow.sources.routes import plan_study
from circaflow.sources.settings import SourceSettings
from circaflow.sources.sheet import list_samples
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


@pytest.fixture
def measured(client, tmp_path):
    def run(accession, keep=slice(None), **settings):
        settings = SourceSettings(**settings)
        catalogue, sheet = list_samples({"accession": accession}, client, tmp_path)
        plan = plan_study(catalogue, sheet.set_index("sample")[keep], settings)
        return measure(plan, fetch_inputs(plan, settings, client, tmp_path), settings)

    return run
