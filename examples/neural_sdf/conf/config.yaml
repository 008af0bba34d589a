defaults:
  - headrace_default
  - arch: [fully_connected]
  - _self_

network_dir: out/neural_sdf
save_filetypes: ""

data:
  train: &points
    shapes: null # The script lists the meshes of custom.meshes here.
    normalize: unit_sphere
    sample_type: near_surface
    sigma: [0.02, 0.1, 0.4]
    requested_vars: [x, y, z, sdf]
    num_points: 1024
    repeat: 64
    batch_size: 4
    shuffle: true
  val: {<<: *points, num_points: 50000, repeat: null, batch_size: 1, shuffle: false}

arch:
  fully_connected:
    input_keys: [x, y, z, [code, "${custom.code_size}"]]
    output_keys: [sdf]
    layer_size: 96
    nr_layers: 4
    activation_fn: relu
    weight_norm: false

optimizer:
  lr: 3e-3
scheduler:
  decay_rate: 0.5
  decay_steps: 500

training:
  max_steps: 3000
  print_stats_freq: 500

custom:
  meshes: null # A folder of your own.
  code_size: 16
