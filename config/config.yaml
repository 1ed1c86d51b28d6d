# The offline demo, which runs when no other config names a study. README.md in this folder
# describes every setting.

# `calibrated` keeps its error rates. Choose `published` only to repeat the papers' procedures.
preset: calibrated
seed: 1

studies:
  demo:
    # Simulated read counts from wild-type and clock-knockout liver: 6 times x 3 replicates.
    expression: resources/demo/counts.tsv
    scale: counts
    samples: resources/demo/samples.tsv
    condition: condition
    reference: wild-type
    dark_phase: [12, 24]
