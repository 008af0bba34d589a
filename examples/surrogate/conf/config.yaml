defaults: [headrace_default, _self_]

network_dir: out/surrogate
save_filetypes: ""

optimizer:
  lr: 4e-3
scheduler:
  decay_rate: 0.5
  decay_steps: 600

training:
  max_steps: 3000
  print_stats_freq: 500

batch_size: 4

custom:
  results: null # A folder of your own. Without it, `cases` flows past ellipsoids are written.
  cases: 40
  volume: "*.vtu" # Anywhere below that folder.
  wall: wall.vtp # In that folder for all cases, or else beside each.
  fields: [p, U]
  augment: null # Source.augment's arguments. By default, those that suit a stream along x.
  points: 2048
  width: 96
