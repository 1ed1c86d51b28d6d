$defs:
  study:
    properties:
      ordering:
        type: object
        additionalProperties: false
        default: {}
        properties:
          method:
            enum: [clock, cyclops]
          prior: {$ref: "#/$defs/text"}
          model: {$ref: "#/$defs/text"}
          seeds:
            type: [string, array]
            minItems: 1
            items: {$ref: "#/$defs/level"}
          seed_file: {$ref: "#/$defs/text"}
          variation:
            type: array
            minItems: 2
            maxItems: 2
            items: {type: number, minimum: 0}
          starts:
            type: integer
            minimum: 1
            maximum: 1000
          shuffles:
            type: integer
            minimum: 20
            maximum: 100000
          compare_with: {$ref: "#/$defs/text"}
          tissue: {$ref: "#/$defs/text"}
          annotation:
            type: object
            additionalProperties: false
            required: [mouse, human, homologs]
            properties:
              mouse: {$ref: "#/$defs/text"}
              human: {$ref: "#/$defs/text"}
              homologs: {$ref: "#/$defs/text"}
