"""The files that start a project."""

import json
from pathlib import Path
from string import Template

from circaflow.errors import InputError, listing
from circaflow.files import write_bytes
from circaflow.simulation.demo import demo_study
from circaflow.study.expression_file import sample_names
from circaflow.study.names import split_names
from circaflow.tables import write_table

EXAMPLE_MATRIX = "example_counts.tsv"


def start_project(folder: Path, template: Path, matrix: str | None) -> str:
    """Write a config and a sheet for `matrix`, or for a simulated example. Say what comes next."""
    names = ["config.yaml", "samples.tsv", *([] if matrix else [EXAMPLE_MATRIX])]
    present = [name for name in names if (folder / name).exists()]
    if present:
        raise InputError(f"{listing(present)} would be overwritten. Start in an empty folder.")
    if matrix:
        sheet = split_names(sample_names(matrix)).rename_axis("sample")
        fields = {"name": "my_study", "scale": "", "reference": "# reference: wild-type"}
        advice = "Check the times in samples.tsv, set `scale` in config.yaml, then: circaflow run"
    else:
        study = demo_study()
        write_table(study.expression, folder / EXAMPLE_MATRIX)
        sheet = study.samples
        fields = {"name": "example", "scale": "counts", "reference": "reference: wild-type"}
        advice = "These hold a simulated example. Analyse it with: circaflow run"
    is_compared = sheet["condition"].nunique() > 1
    config = Template(template.read_text("utf-8")).substitute(
        fields,
        expression=json.dumps(matrix or EXAMPLE_MATRIX, ensure_ascii=False),
        condition=("" if is_compared else "# ") + "condition: condition",
    )
    write_table(sheet, folder / "samples.tsv")
    write_bytes(config.encode(), folder / "config.yaml")
    return f"Wrote {', '.join(names)}.\n{advice}"
