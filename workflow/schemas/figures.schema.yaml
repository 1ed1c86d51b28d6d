properties:
  # Each role names the studies that its figures are drawn from. docs/papers.md lists them.
  figures:
    type: object
    additionalProperties: false
    default: {}
    properties:
      two_conditions: {$ref: "#/$defs/figure_studies"}
      method_comparison: {$ref: "#/$defs/figure_studies"}
      continuous: {$ref: "#/$defs/figure_studies"}
      repeated_measures: {$ref: "#/$defs/figure_studies"}
      time_course: {$ref: "#/$defs/figure_studies"}
      time_of_death: {$ref: "#/$defs/figure_studies"}
      tissues: {$ref: "#/$defs/figure_studies"}
      two_sites: {$ref: "#/$defs/figure_studies", minItems: 2, maxItems: 2}
      phase_sets: {$ref: "#/$defs/figure_studies"}
      phase_distribution: {$ref: "#/$defs/figure_studies"}
      tumours: {$ref: "#/$defs/figure_studies"}
      output_gene: {$ref: "#/$defs/figure_studies"}
      accuracy: {$ref: "#/$defs/figure_studies"}
      descriptions:
        type: object
        default: {}
        propertyNames: {minLength: 1}
        additionalProperties: {type: string, minLength: 1, maxLength: 60}
      error_rate_runs: {type: integer, minimum: 1, maximum: 1000, default: 10}
      dpi: {type: integer, minimum: 30, maximum: 1200, default: 300}
$defs:
  figure_studies:
    type: array
    minItems: 1
    maxItems: 12
    uniqueItems: true
    items: {$ref: "#/$defs/text"}
