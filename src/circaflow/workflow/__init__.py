"""What the Snakemake rules need from the library: the config, the plan and a job's surroundings."""
