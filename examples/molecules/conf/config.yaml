defaults:
  - headrace_default
  - optimizer: adamw
  - _self_

network_dir: out/molecules
save_filetypes: np

optimizer:
  lr: 1e-3
scheduler:
  decay_rate: 0.5
  decay_steps: 2000

training:
  max_steps: 4000
  print_stats_freq: 250
  rec_results_freq: 500

batch_size: 12 # Packs, of about ten molecules each.

custom:
  ogb: null # The folder that holds raw/. Without it the graphs are synthetic.
  synthetic_graphs: 16384
  pack: {max_nodes: 248, max_edges: 512, max_graphs: 16}
  width: 64
  depth: 3
  dropout: 0.1
