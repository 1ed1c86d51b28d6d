"""Annotation that is downloaded once. Name one of these files in a config, and it is fetched."""


rule gene_table:
    output:
        table="resources/annotation/{species}.genes.tsv",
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
    output:
        table="resources/annotation/mouse_human_homologs.tsv",
    log:
        "logs/annotation/mouse_human_homologs.log",


use rule gene_table as msigdb_gene_sets with:
    output:
        gmt="resources/gene_sets/{collection}.{species}.gmt",
    log:
        "logs/annotation/{collection}.{species}.log",
    wildcard_constraints:
        collection="hallmark|reactome|go_bp",
        species="human|mouse",
