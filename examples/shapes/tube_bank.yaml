# Flow across tilted elliptic tubes, whose width varies from point to point.
parameters:
  width: [0.1, 0.2]

difference:
  - rectangle: {point_1: [0, 0], point_2: [4, 3]}
    name: duct
  - ellipse: {center: [0, 0], major: 0.35, minor: width}
    transform:
      - rotate: pi/6
      - translate: [1, 0.5]
      - repeat: {spacing: 1, repeat_lower: [0, 0], repeat_higher: [2, 2]}
    name: tubes
