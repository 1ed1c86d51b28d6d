# With no Python in this environment, Snakemake runs the rule's script with its own.
channels:
  - conda-forge
  - bioconda
dependencies:
  - salmon =1.10.3  # the first with a build for Apple Silicon
