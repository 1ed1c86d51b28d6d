"""From an accession or a sheet of files to a study's samples, and on to its measurements."""

from circaflow.sources.jobs import CATALOGUE, LOCAL_SOURCES, SourceJobs
from circaflow.sources.sheet import describe_selection, describe_sheet
from circaflow.tables import read_table
from circaflow.workflow.sheets import located

sources = SourceJobs(project.studies, project.sheet)
SOURCED_STUDIES = [name for name, study in project.studies.items() if "expression" not in study]
ON_LOGIN_NODE = project.config["downloads"]["on_login_node"]

for sourced_study in SOURCED_STUDIES:
    with plain_errors(), located(f"study {sourced_study!r}"):
        sources.check(sourced_study)


def planned(function):
    """An input function that needs the study's plan, and so may find a mistake in the config."""

    def files(wildcards):
        with plain_errors(), located(f"study {wildcards.study!r}"):
            return function(wildcards)

    return files


def per_sample(base, each):
    """A resource that grows with the number of selected samples, and on a retry."""

    def resource(wildcards, input, attempt):
        count = len(sources.plan(wildcards.study).samples)
        return scaled(base + each * count)(wildcards, input, attempt)

    return resource


checkpoint source_samples:
    input:
        unpack(lambda wildcards: sources.local_files(wildcards.study, *LOCAL_SOURCES)),
    output:
        sheet="results/{study}/source_samples.tsv",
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
        settings=project.pick("accession"),
    script:
        "../../scripts/source_samples.py"


rule sample_sheets:
    """Show each study's fields and download size, and fetch no raw data."""
    input:
        expand("results/{study}/source_samples.tsv", study=SOURCED_STUDIES),
    localrule: True
    run:
        for study, path in zip(SOURCED_STUDIES, input):
            print(f"\n{path}: {describe_sheet(read_table(path))}", flush=True)
            try:
                print(describe_selection(sources.plan(study)))
            except InputError as error:
                print(f"Not ready to run: {error}")


rule measure_study:
    input:
        unpack(planned(sources.measurement_inputs)),
    output:
        measurements="work/{study}/measurements.npz",
    log:
        "logs/{study}/measure_study.log",
    conda:
        PYTHON_ENV
    threads: 1
    resources:
        mem_mb=per_sample(2500, 6),
        runtime=per_sample(10, 0.05),
    params:
        plan=sources.plan_fields,
        folders=sources.salmon_folders,
        settings=project.pick(
            *("scale", "normalize", "duplicate_genes", "cdf", "platform_table", "genes"),
            "min_mapping_rate",
        ),
    script:
        "../../scripts/measure_study.py"
