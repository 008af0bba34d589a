defaults:
  - headrace_default
  - arch: [fully_connected]
  - _self_

network_dir: out/poisson

arch:
  fully_connected:
    input_keys: [x, y, z]
    output_keys: [u]
    layer_size: 64
    nr_layers: 3
    weight_norm: false

optimizer:
  lr: 5e-3
scheduler:
  decay_rate: 0.5
  decay_steps: 500

loss:
  weights: {equation: 1, value: 100, flux: 5}

training:
  max_steps: 3000
  print_stats_freq: 500
  summary_freq: 50

batch_size: {inside: 256, outside: 256, bore: 128}

custom:
  final_points: 1000000
