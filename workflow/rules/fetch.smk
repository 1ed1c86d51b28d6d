"""From an accession or a sheet of files to a study's samples, and on to its measurements."""

from circaflow.sources.settings import MEASUREMENTS, MEASURING_KEYS, SOURCE_SHEET, SOURCES
from circaflow.workflow.source_jobs import CATALOGUE


checkpoint source_samples:
    input:
        unpack(plan.planned(sources.listed_files)),
    output:
        sheet=SOURCE_SHEET,
        catalogue=CATALOGUE,
    log:
        "logs/{study}/source_samples.log",
    localrule: ON_LOGIN_NODE
    conda:
        PYTHON_ENV
    resources:
        mem_mb=scaled(2000),
        runtime=scaled(60),
    params:
        settings=plan.source_settings(SOURCE_SHEET, *SOURCES),
    script:
        "../../scripts/source_samples.py"


rule sample_sheets:
    """Show each study's fields and download size, and fetch no raw data."""
    input:
        expand(SOURCE_SHEET, study=sources.studies),
    log:
        "logs/sample_sheets.log",
    localrule: True
    run:
        description = sources.describe()
        Path(log[0]).write_text(description, "utf-8")
        print(description, flush=True)


rule measure_study:
    input:
        unpack(plan.planned(sources.measurement_inputs)),
    output:
        measurements=MEASUREMENTS,
    log:
        "logs/{study}/measure_study.log",
    conda:
        PYTHON_ENV
    resources:
        mem_mb=growing(2500, 6, sources.sample_count),
        runtime=growing(10, 0.05, sources.sample_count),
    params:
        plan=sources.plan_fields,
        folders=sources.salmon_folders,
        settings=plan.source_settings(MEASUREMENTS, *MEASURING_KEYS, "library", "preset"),
    script:
        "../../scripts/measure_study.py"
