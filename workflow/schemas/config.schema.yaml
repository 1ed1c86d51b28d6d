# The files in this folder are merged: each stage adds its top-level keys, and its keys of a study.
$schema: https://json-schema.org/draft/2020-12/schema
type: object
additionalProperties: false
properties:
  preset:
    enum: [calibrated, published]
    default: calibrated
  seed:
    type: integer
    minimum: 0
    default: 1
  studies:
    type: object
    default: {}
    propertyNames:
      description: A study's name becomes a folder, so use letters, digits, `_`, `-` and `.`.
      pattern: ^[A-Za-z0-9][A-Za-z0-9_.-]{0,79}$
    additionalProperties:
      $ref: "#/$defs/study"
$defs:
  text:
    type: string
    minLength: 1
  # YAML reads a group called 1 or no as a number or a boolean.
  level:
    type: [string, number, boolean]
  levels_by_column:
    type: object
    additionalProperties:
      type: array
      minItems: 1
      items: {$ref: "#/$defs/level"}
  study:
    type: object
    additionalProperties: false
    properties:
      preset:
        enum: [calibrated, published]
      seed:
        type: integer
        minimum: 0
      expression: {$ref: "#/$defs/text"}
      scale:
        enum: [log2, linear, tpm, counts]
      samples: {$ref: "#/$defs/text"}
      genes: {$ref: "#/$defs/text"}
      duplicate_genes:
        enum: [error, highest, sum]
        default: error
      columns:
        type: object
        additionalProperties:
          type: [string, object]
          additionalProperties: false
          required: [from, pattern]
          properties:
            from: {$ref: "#/$defs/text"}
            pattern: {$ref: "#/$defs/text"}
      rename:
        type: object
        additionalProperties:
          type: object
          additionalProperties: {$ref: "#/$defs/level"}
      select: {$ref: "#/$defs/levels_by_column"}
      exclude: {$ref: "#/$defs/levels_by_column"}
      split_by: {$ref: "#/$defs/text"}
      analyses:
        type: array
        minItems: 1
        items:
          enum: [rhythm, differential, dodr, permutation, ordering, gene_sets, lomb_scargle]
