$defs:
  study:
    properties:
      # In `published`, DODR and LimoRhyde are compared on the genes with a rhythm at this q-value.
      dodr_rhythm_cutoff: {$ref: "#/$defs/probability", default: 0.1}
      permutations:
        type: integer
        minimum: 1
        maximum: 10000
        default: 50
