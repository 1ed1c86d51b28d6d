"""Downloads for the routes without reads: CEL files and a CDF, or a processed matrix."""


# The files go to the shared cache in resources/, where a failed job cannot cost what it fetched.
rule fetch_arrays:
    input:
        unpack(planned(sources.array_files)),
    output:
        touch("work/{study}/inputs.fetched"),
    log:
        "logs/{study}/fetch_arrays.log",
    localrule: ON_LOGIN_NODE
    conda:
        PYTHON_ENV
    resources:
        mem_mb=scaled(1000),
        runtime=per_sample(30, 0.5),
    params:
        plan=sources.plan_fields,
        settings=project.pick("cdf", "platform_table", "genes"),
    script:
        "../../scripts/fetch_arrays.py"
