# Add your account and partition with
#   --default-resources slurm_account=NAME slurm_partition=NAME
# or in a copy of this folder.
executor: slurm
jobs: 100
# Tiny jobs and downloads run where Snakemake does. Be a good guest on a login node.
local-cores: 2
# Each new attempt doubles a job's memory and run time.
retries: 2
keep-going: true
latency-wait: 60
