# The simulation of the LimoRhyde paper, and the power table. It needs no network and no data:
#   snakemake --cores 2 --configfile config/simulation.yaml
# The values are the defaults. docs/simulation.md describes the tables.
seed: 1

simulation:
  data_sets: 56
  genes: 10080
  # Evenly spaced over 24 h, in each of two conditions.
  time_points: 12
  replicates: 2
  presets: [published, calibrated]

  # These three apply to the power table too.
  waveform: sine  # or sawtooth, ramp, spike, square
  outliers: 0  # the share of values with five times the noise
  # library_size: 2.0e+7  # draw read counts in place of log2 values

  # Every combination is simulated. Amplitudes are in units of the noise's standard deviation.
  power:
    time_points: [4, 6, 8, 12]
    replicates: [1, 2, 3, 4, 6]
    amplitudes: [1, 2]
