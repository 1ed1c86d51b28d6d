"""Downloads for the routes without reads: CEL files and a CDF, or a processed matrix."""

from circaflow.workflow.source_jobs import FETCHED


# The files go to the shared cache in resources/, where a failed job cannot cost what it fetched.
rule fetch_arrays:
    input:
        unpack(plan.planned(sources.array_files)),
    output:
        touch(FETCHED),
    log:
        "logs/{study}/fetch_arrays.log",
    localrule: ON_LOGIN_NODE
    conda:
        PYTHON_ENV
    resources:
        mem_mb=scaled(1000),
        runtime=growing(30, 0.5, sources.sample_count),
    params:
        plan=sources.plan_fields,
        settings=plan.source_settings(FETCHED, "cdf", "platform_table", "genes"),
    script:
        "../../scripts/fetch_arrays.py"
