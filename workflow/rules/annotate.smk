"""Annotation that is downloaded once. Name one of these files in a config, and it is fetched."""

GENES = "resources/annotation/{species}.genes.tsv"
HOMOLOGS = "resources/annotation/mouse_human_homologs.tsv"
GENE_SETS = "resources/gene_sets/{collection}.{species}.gmt"


rule gene_table:
    input:
        plan.unless_supplied(GENES),
    output:
        table=GENES,
    log:
        "logs/annotation/{species}.genes.log",
    wildcard_constraints:
        species="[a-z_]+",
    localrule: ON_LOGIN_NODE
    conda:
        PYTHON_ENV
    script:
        "../../scripts/fetch_annotation.py"


use rule gene_table as homolog_table with:
    input:
        plan.unless_supplied(HOMOLOGS),
    output:
        table=HOMOLOGS,
    log:
        "logs/annotation/mouse_human_homologs.log",


use rule gene_table as msigdb_gene_sets with:
    input:
        plan.unless_supplied(GENE_SETS),
    output:
        gmt=GENE_SETS,
    log:
        "logs/annotation/{collection}.{species}.log",
    wildcard_constraints:
        collection="hallmark|reactome|go_bp",
        species="human|mouse",
