properties:
  # `false` leaves the report and the sample checks out of the default target.
  report:
    type: boolean
    default: true
$defs:
  study:
    properties:
      dark_phase:
        description: Give the hours of lights off and lights on, such as [12, 24].
        type: array
        minItems: 2
        maxItems: 2
        uniqueItems: true
        items: {type: number, minimum: 0, maximum: 24}
