$defs:
  gmt_files:
    description: "Give a GMT file, a list of them, or `name: file` lines."
    anyOf:
      - $ref: "#/$defs/text"
      - {type: array, minItems: 1, items: {$ref: "#/$defs/text"}}
      - {type: object, minProperties: 1, additionalProperties: {$ref: "#/$defs/text"}}
  study:
    properties:
      gene_sets: {$ref: "#/$defs/gmt_files"}
      annotations: {$ref: "#/$defs/gmt_files"}
      smallest_gene_set: {type: integer, minimum: 2, default: 5}
