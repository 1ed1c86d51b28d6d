import os
import subprocess
import sys
from pathlib import Path

import pytest
import yaml
from hypothesis import settings

ROOT = Path(__file__).parents[1]

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=25, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def shared():
    """The folder of real data and reference answers beside the checkout."""
    folder = ROOT.parent / "shared"
    if not (folder / "data").is_dir():
        pytest.skip("needs the real data in ../shared")
    return folder


@pytest.fixture(scope="session")
def run_workflow():
    """Run Snakemake in a folder as a user would. `output` of the result holds all that it said."""

    def run(folder, config=None, *arguments, cores=2, check=True, env=None):
        command = [sys.executable, "-m", "snakemake", *map(str, arguments)]
        command += ["--snakefile", ROOT / "Snakefile", "--directory", folder, "--cores", str(cores)]
        Path(folder).mkdir(parents=True, exist_ok=True)
        if config is not None:
            path = Path(folder) / "config.yaml"
            path.write_text(
                config if isinstance(config, str) else yaml.safe_dump(config, sort_keys=False)
            )
            command += ["--configfile", path]
        result = subprocess.run(
            command, capture_output=True, text=True, env=os.environ | (env or {}), timeout=600
        )
        result.output = result.stdout + result.stderr
        assert "Traceback" not in result.output, result.output
        assert (result.returncode == 0) == check, result.output
        return result

    return run


def pytest_sessionfinish(session):
    """CI has all the data and programs, so a skipped test there is a failure."""
    reporter = session.config.pluginmanager.get_plugin("terminalreporter")
    if os.environ.get("CI") and reporter and reporter.stats.get("skipped"):
        session.exitstatus = pytest.ExitCode.TESTS_FAILED
