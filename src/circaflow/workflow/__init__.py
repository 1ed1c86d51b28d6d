"""What the Snakemake rules need from the library: the config, the plan and a job's surroundings."""

from circaflow.lazy import on_first_use

__getattr__ = on_first_use(__name__)
