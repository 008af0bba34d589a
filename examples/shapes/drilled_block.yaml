# A cube with rounded-off corners, drilled along each axis.
difference:
  - intersection:
      - box: {point_1: [-1, -1, -1], point_2: [1, 1, 1]}
      - sphere: {center: [0, 0, 0], radius: 1.3}
  - union:
      - &drill
        cylinder: {center: [0, 0, 0], radius: 0.5, height: 3}
      - shape: *drill
        rotate: {angle: pi/2, axis: x}
      - shape: *drill
        rotate: {angle: pi/2, axis: y}
    name: bore
