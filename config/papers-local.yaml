# The papers' figures with no network, from real matrices in ../shared/data:
#   snakemake --cores 2 --configfile config/papers-local.yaml
# Several of these stand in for a paper's study, and each figure names its own. See docs/papers.md.
preset: published
seed: 1
report: false

simulation: {}  # the paper's size; config/simulation.yaml has the settings

studies:
  reverb_liver:
    expression: ../shared/data/mouse_liver_gse34018/expression.tsv.gz
    samples: ../shared/data/mouse_liver_gse34018/samples.tsv
    genes: ../shared/data/mouse_liver_gse34018/genes.tsv
    scale: log2
    condition: condition
    reference: wild-type
    dark_phase: [12, 24]
    analyses: [rhythm, differential, dodr, permutation, gene_sets]
    gene_sets: ../shared/data/annotation/go_bp.mouse.gmt.gz

  high_fat_liver:
    expression: ../shared/data/mouse_liver_hfd_gse108688/expression.tsv.gz
    samples: ../shared/data/mouse_liver_hfd_gse108688/samples.tsv
    genes: ../shared/data/annotation/mouse_genes.tsv.gz
    scale: counts
    condition: condition
    reference: NC  # normal chow
    dark_phase: [12, 24]
    analyses: [rhythm, differential, dodr, permutation]

  cortex:
    <<: &cortex
      expression: ../shared/data/human_cortex_gse71620/expression.tsv.gz
      samples: ../shared/data/human_cortex_gse71620/samples.tsv
      scale: log2
    condition: age
    analyses: [rhythm, differential, lomb_scargle, gene_sets]
    gene_sets: ../shared/data/annotation/go_bp.human.gmt.gz

  muscle:
    <<: &muscle
      expression: ../shared/data/human_muscle_gse129843/expression.tsv.gz
      samples: ../shared/data/human_muscle_gse129843/samples.tsv
      genes: ../shared/data/human_muscle_gse129843/genes.tsv
      scale: linear
      subject: subject
    covariates: condition
    analyses: rhythm

  hourly_liver:
    expression: ../shared/data/mouse_liver_gse11923/expression.tsv.gz
    samples: ../shared/data/mouse_liver_gse11923/samples.tsv
    scale: log2
    analyses: ordering
    ordering: {seeds: all}

  atlas:
    expression: ../shared/data/mouse_atlas_gse54650/expression.tsv.gz
    samples: ../shared/data/mouse_atlas_gse54650/samples.tsv
    genes: ../shared/data/mouse_atlas_gse54650/genes.tsv
    scale: linear
    covariates: tissue
    analyses: rhythm
    ordering: {tissue: tissue}

  cortex_cyclops:
    <<: *cortex
    analyses: ordering

  # CYCLOPS fails its own checks on the cortex, its halves and the lung, and nothing is built on a
  # failed ordering. So the studies below use circaflow's default, the clock model.
  cortex_clock:
    <<: *cortex
    preset: calibrated
    analyses: ordering

  cortex_odd:
    <<: *cortex
    preset: calibrated
    columns: &halves
      time: &hidden {from: sample, pattern: '^()'}  # blanks the recorded times
      last_digit: {from: subject, pattern: '(\d)$'}
    select: {last_digit: [1, 3, 5, 7, 9]}
    ordering: {compare_with: cortex_even}

  cortex_even:
    <<: *cortex
    preset: calibrated
    columns: *halves
    select: {last_digit: [0, 2, 4, 6, 8]}

  muscle_untimed:
    <<: *muscle
    preset: calibrated
    columns: {time: *hidden}
    analyses: [ordering, gene_sets]
    gene_sets: ../shared/data/annotation/reactome.human.gmt

  lung_cancer:
    expression: ../shared/data/human_lung_gse19188/expression.tsv.gz
    samples: ../shared/data/human_lung_gse19188/samples.tsv
    genes: ../shared/data/human_lung_gse19188/genes.tsv
    scale: log2
    preset: calibrated
    condition: condition
    reference: healthy

figures:
  two_conditions: [reverb_liver, high_fat_liver]
  method_comparison: [reverb_liver, high_fat_liver]
  continuous: cortex
  repeated_measures: muscle
  time_course: hourly_liver
  time_of_death: [cortex_cyclops, cortex_clock]
  tissues: atlas
  two_sites: [cortex_odd, cortex_even]
  phase_sets: muscle_untimed
  phase_distribution: [lung_cancer, cortex_odd, cortex_even]
  tumours: lung_cancer
  output_gene: muscle_untimed
  accuracy: [cortex_cyclops, muscle, hourly_liver]
  descriptions:
    reverb_liver: Rev-erb knockout liver (GSE34018)
    high_fat_liver: High-fat diet liver (GSE108688)
    cortex: Human cortex subset (GSE71620)
    muscle: Human muscle subset (GSE129843)
    hourly_liver: Hourly liver subset (GSE11923)
    atlas: Mouse atlas (GSE54650)
    cortex_cyclops: Human cortex subset (GSE71620)
    cortex_clock: Human cortex subset (GSE71620)
    cortex_odd: Cortex, odd donors (GSE71620)
    cortex_even: Cortex, even donors (GSE71620)
    muscle_untimed: Human muscle subset, times hidden (GSE129843)
    lung_cancer: Lung and tumour subset (GSE19188)
