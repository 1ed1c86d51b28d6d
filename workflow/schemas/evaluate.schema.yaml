properties:
  # config/simulation.yaml describes these.
  simulation:
    type: object
    additionalProperties: false
    properties:
      data_sets: {type: integer, minimum: 1, maximum: 1000, default: 56}
      # With fewer than 1,120 genes, some of the grid's 70 cells would have none.
      genes: {type: integer, minimum: 1120, maximum: 100000, default: 10080}
      time_points: {$ref: "#/$defs/time_points", default: 12}
      replicates: {$ref: "#/$defs/replicates", default: 2}
      presets:
        type: array
        minItems: 1
        items:
          enum: [calibrated, published]
        default: [published, calibrated]
      waveform:
        enum: [sine, sawtooth, ramp, spike, square]
        default: sine
      outliers: {type: number, minimum: 0, maximum: 0.5, default: 0}
      library_size: {type: number, minimum: 100000, maximum: 10000000000}
      power:
        type: object
        additionalProperties: false
        default: {}
        properties:
          time_points:
            type: array
            minItems: 1
            items: {$ref: "#/$defs/time_points"}
            default: [4, 6, 8, 12]
          replicates:
            type: array
            minItems: 1
            items: {$ref: "#/$defs/replicates"}
            default: [1, 2, 3, 4, 6]
          amplitudes:
            type: array
            minItems: 1
            items: {type: number, exclusiveMinimum: 0, maximum: 10}
            default: [1, 2]
$defs:
  time_points: {type: integer, minimum: 4, maximum: 96}
  replicates: {type: integer, minimum: 1, maximum: 50}
