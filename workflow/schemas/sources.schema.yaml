properties:
  # Base URLs, for mirrors. The defaults are in circaflow.sources.archives.
  archives:
    type: object
    additionalProperties: false
    default: {}
    properties:
      geo: {$ref: "#/$defs/url"}
      geo_web: {$ref: "#/$defs/url"}
      eutils: {$ref: "#/$defs/url"}
      ena: {$ref: "#/$defs/url"}
      ena_files: {$ref: "#/$defs/url"}
      biostudies: {$ref: "#/$defs/url"}
      ensembl: {$ref: "#/$defs/url"}
      ncbi_gene: {$ref: "#/$defs/url"}
      mgi: {$ref: "#/$defs/url"}
      msigdb: {$ref: "#/$defs/url"}
      brainarray: {$ref: "#/$defs/url"}
      retries:
        type: integer
        minimum: 0
      backoff_seconds:
        type: number
        minimum: 0
      timeout_seconds:
        type: number
        exclusiveMinimum: 0
  downloads:
    type: object
    additionalProperties: false
    default: {}
    properties:
      samples_on_disk:
        type: integer
        minimum: 1
        default: 8
      on_login_node:
        type: boolean
        default: true
$defs:
  url:
    description: Give an address that starts with https:// or http://.
    type: string
    pattern: ^https?://[^\s/]+
  study:
    properties:
      accession: {$ref: "#/$defs/text"}
      reads: {$ref: "#/$defs/text"}
      salmon: {$ref: "#/$defs/text"}
      arrays: {$ref: "#/$defs/text"}
      values:
        enum: [auto, raw, processed, ncbi_counts]
        default: auto
      supplementary_file: {$ref: "#/$defs/text"}
      species: {$ref: "#/$defs/text"}
      ensembl_release:
        type: integer
        minimum: 76
        default: 115
      transcriptome: {$ref: "#/$defs/text"}
      transcript_genes: {$ref: "#/$defs/text"}
      min_mapping_rate:
        type: number
        minimum: 0
        maximum: 1
        default: 0.2
      cdf: {$ref: "#/$defs/text"}
      platform_table: {$ref: "#/$defs/text"}
      normalize:
        enum: [auto, quantile, none]
        default: auto
