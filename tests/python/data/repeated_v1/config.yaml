seed: 0
network_dir: written
save_filetypes: np
data:
  epochs: 2
  train: {shapes: "ball*.yaml", num_points: 2, requested_vars: [area], repeat: 2, batch_size: 6, shuffle: true}
  val: {shapes: "ball*.yaml", num_points: 2, requested_vars: [x], batch_size: 3}
