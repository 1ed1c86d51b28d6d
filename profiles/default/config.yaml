# Snakemake reads this by itself. A job that was killed is run again without being asked for.
rerun-incomplete: true
