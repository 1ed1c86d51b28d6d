$defs:
  column_names:
    type: array
    items: {$ref: "#/$defs/text"}
  probability:
    type: number
    exclusiveMinimum: 0
    maximum: 1
  study:
    properties:
      condition:
        $ref: "#/$defs/column_names"
        minItems: 1
      reference:
        type: array
        items: {$ref: "#/$defs/level"}
      contrasts:
        type: object
        propertyNames: {minLength: 1}
        additionalProperties:
          description: >
            Write a contrast as [group, its reference], as two such pairs for the difference
            between them, or as a factor or an interaction such as "genotype:diet".
          anyOf:
            - $ref: "#/$defs/text"
            - type: array
              minItems: 2
              maxItems: 2
              items: {$ref: "#/$defs/level"}
            - type: array
              minItems: 2
              maxItems: 2
              items: {type: array, minItems: 2, maxItems: 2, items: {$ref: "#/$defs/level"}}
      covariates: {$ref: "#/$defs/column_names", default: []}
      rhythm_covariates: {$ref: "#/$defs/column_names", default: []}
      continuous: {$ref: "#/$defs/column_names", default: []}
      categorical: {$ref: "#/$defs/column_names", default: []}
      subject: {$ref: "#/$defs/text"}
      subject_model:
        enum: [auto, fixed, correlation]
        default: auto
      period:
        type: number
        exclusiveMinimum: 0
        default: 24
      harmonics:
        type: integer
        minimum: 1
        maximum: 12
        default: 1
      spline_knots:
        type: integer
        minimum: 3
        maximum: 24
      drift:
        type: boolean
        default: false
      voom:
        type: boolean
        default: false
      robust:
        type: boolean
      cutoffs:
        type: object
        additionalProperties: false
        default: {}
        properties:
          rhythm: {$ref: "#/$defs/probability"}
          rhythm_in_both: {$ref: "#/$defs/probability"}
          differential_rhythm: {$ref: "#/$defs/probability"}
          differential_expression: {$ref: "#/$defs/probability"}
          amplitude:
            type: number
            minimum: 0
