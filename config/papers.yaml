# The studies and figures of the LimoRhyde and CYCLOPS papers, from their accessions:
#   snakemake --cores 4 --configfile config/papers.yaml
# docs/papers.md lists the figures, and shows how to point a study at a local matrix.
#
# This file has not met the live archives. First run the target `sample_sheets`, which fetches no
# raw data and prints each study's real fields. The mappings below are marked:
#   SECOND-HAND  taken from other people's code that reads the same series
#   UNVERIFIED   a guess at the values of a field that every sheet has (`sample` or `title`)
preset: published
seed: 1

simulation: {}  # the paper's size; config/simulation.yaml has the settings

studies:
  # LimoRhyde (Singer and Hughey 2019). Three of its four mouse array studies are not known.
  bmal1_liver:
    accession: GSE73552
    # SECOND-HAND: `feeding`, `genotype`, these two values, and a time in the title.
    # UNVERIFIED: that this selects just two genotypes, and the paper's samples of them.
    columns:
      time: {from: title, pattern: '[ZC]T[ _]?(\d+)'}
    select: {feeding: Night restricted}
    condition: genotype
    reference: Wild type
    dark_phase: [12, 24]
    analyses: [rhythm, differential, dodr, permutation, gene_sets]
    gene_sets: resources/gene_sets/go_bp.mouse.gmt

  knockout_rnaseq:
    accession: E-MTAB-3428
    # UNVERIFIED: no field of this study is known. Expect to replace both patterns.
    columns:
      time: {from: sample, pattern: '[ZC]T[ _]?(\d+)'}
      genotype: {from: sample, pattern: '(WT|KO)'}
    condition: genotype
    reference: WT
    analyses: [dodr, permutation]
    dodr_rhythm_cutoff: 0.15

  reverb_liver:
    accession: GSE34018
    # SECOND-HAND: `genotype/variation`, and titles like "wild-type liver_ZT0_rep 1".
    columns:
      time: {from: title, pattern: 'ZT(\d+)'}
      genotype: genotype/variation
    condition: genotype
    reference: wild-type
    analyses: [dodr, permutation]

  cortex:
    accession: GSE71620
    # SECOND-HAND: `tod`, `age`, and titles that start with the area.
    columns: &cortex_columns
      time: tod
      area: {from: title, pattern: '^(BA\d+)'}
    condition: age
    continuous: age
    covariates: area
    analyses: [rhythm, differential, lomb_scargle, gene_sets]
    gene_sets: resources/gene_sets/go_bp.human.gmt

  skin:
    accession: GSE35635
    columns:
      # SECOND-HAND: titles end in the subject.
      subject: {from: title, pattern: 'subject (.+)'}
      # SECOND-HAND: the second characteristic, whose key is not known, holds "point 0 (" and so on.
      time: {from: all_characteristics, pattern: 'point (\d) \('}
    rename:
      time: {0: "09:30", 1: "14:30", 2: "19:30"}  # the paper's three times
    subject: subject
    analyses: rhythm

  # CYCLOPS (Anafi et al. 2017).
  hourly_liver:
    accession: GSE11923
    columns:
      time: {from: title, pattern: '^\S+ \S+ (\d+)'}  # SECOND-HAND: the title's third word
    analyses: ordering
    ordering: {seeds: all}

  atlas:
    accession: GSE54650
    # SECOND-HAND: titles like "BFat_CT18", and the tissue as the source name.
    columns:
      time: {from: title, pattern: 'CT(\d+)'}
      tissue: source_name
    covariates: tissue
    analyses: rhythm
    ordering: {tissue: tissue}

  cortex_cyclops:
    accession: GSE71620
    columns: *cortex_columns
    select: {area: BA11}  # UNVERIFIED: the paper orders 146 samples, and does not name the area
    analyses: ordering

  # Two sites of the SuperSeries GSE23546. SECOND-HAND: which SubSeries is which site.
  lung_laval:
    accession: GSE23352
    analyses: [ordering, gene_sets]
    ordering: {seeds: lung, compare_with: lung_groningen}
    gene_sets: resources/gene_sets/reactome.human.gmt

  lung_groningen:
    accession: GSE23545
    analyses: ordering
    ordering: {seeds: lung}

  liver_cancer:
    accession: GSE25097
    # SECOND-HAND: how the titles start. The paper's 249 are 243 margins and 6 healthy livers.
    columns:
      histology: {from: title, pattern: '^(tumor|non_tumor|healthy|cirrhotic)'}
    rename:
      histology: {non_tumor: noncancerous, healthy: noncancerous}
    exclude: {histology: cirrhotic}
    condition: histology
    reference: noncancerous
    analyses: [ordering, gene_sets]
    ordering: {seeds: liver}
    gene_sets: resources/gene_sets/hallmark.human.gmt

figures:
  two_conditions: bmal1_liver
  method_comparison: [bmal1_liver, knockout_rnaseq, reverb_liver]
  continuous: cortex
  repeated_measures: skin
  time_course: hourly_liver
  time_of_death: cortex_cyclops
  tissues: atlas
  two_sites: [lung_laval, lung_groningen]
  phase_sets: lung_laval
  phase_distribution: [lung_laval, lung_groningen]
  tumours: liver_cancer
  output_gene: liver_cancer
  accuracy: [cortex_cyclops, hourly_liver]
  descriptions:
    bmal1_liver: Bmal1 knockout liver
    knockout_rnaseq: Mouse knockout RNA-seq
    reverb_liver: Rev-erb knockout liver
    cortex: Human cortex
    skin: Human epidermis
    hourly_liver: Hourly mouse liver
    atlas: Mouse atlas
    cortex_cyclops: Human cortex, BA11
    lung_laval: Human lung, Laval
    lung_groningen: Human lung, Groningen
    liver_cancer: Human liver and its tumours
