seed: 0
network_dir: "."
save_filetypes: np
data:
  train:
    shapes:
      sphere:
        center: [0, 0, 0]
        radius: 2
    num_points: 4
    requested_vars: [x, y, z]
    repeat: 3
    batch_size: 2
  val:
    graphs:
      synthetic:
        num_graphs: 3
        nodes_per_graph: 3
        edges_per_graph: 4
    batch_size: 2
