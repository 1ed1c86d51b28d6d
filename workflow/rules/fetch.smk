"""From an accession or a sheet of files to a study's samples, and on to its measurements."""


include: "sources_common.smk"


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
    log:
        "logs/sample_sheets.log",
    localrule: True
    run:
        show_sheets(input, log[0])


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
