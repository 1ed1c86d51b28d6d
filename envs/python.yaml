# For `--sdm conda`. Snakemake makes circaflow itself importable from the environment that runs it.
channels: [conda-forge, nodefaults]
dependencies:
  - python=3.11
  - pip
  - pip:
      - --requirement=requirements.txt
