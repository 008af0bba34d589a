# A rod with a gap, over a span of time.
parameters:
  t: [0, 2*pi]

difference:
  - line_1d: {point_1: 0, point_2: 3}
  - line_1d: {point_1: 1.8, point_2: 2.2}
    name: gap
