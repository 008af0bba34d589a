# The air around a heat sink in a channel. Each point draws its own fin height.
parameters:
  fin_height: [0.3, 0.6]

difference:
  - box: {point_1: [-1.5, -0.5, 0], point_2: [1.5, 0.5, 0.8]}
    name: channel  # Its inlet is the part channel.x_min, and its outlet channel.x_max.
  - box: {point_1: [-0.5, -0.34, 0], point_2: [0.5, 0.34, 0.1]}
    name: sink
  - box: {point_1: [-0.5, -0.02, 0.1], point_2: [0.5, 0.02, 0.1 + fin_height]}
    repeat: {spacing: 0.16, repeat_lower: [0, -2, 0], repeat_higher: [0, 2, 0]}
    name: sink
