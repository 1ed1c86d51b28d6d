"""The record that lies beside a study's results."""

import platform
from collections.abc import Mapping
from importlib.metadata import version
from typing import Any

import circaflow

_LIBRARIES = ("snakemake", "numpy", "scipy", "pandas", "pyarrow", "pytximport")


def run_record(settings: Mapping[str, Any], study_record: Mapping[str, Any]) -> dict[str, Any]:
    """Versions, settings, seed, input checksums, and how the study was prepared."""
    versions = {"circaflow": circaflow.__version__, "python": platform.python_version()}
    return {
        "versions": versions | {name: version(name) for name in _LIBRARIES},
        "seed": settings["seed"],
        "settings": dict(settings),
        "sha256": study_record["sha256"],
        "study": {key: value for key, value in study_record.items() if key != "sha256"},
    }
