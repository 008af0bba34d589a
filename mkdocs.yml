# pip install -r docs/requirements.txt, then `mkdocs serve`, or `mkdocs build --strict`.
site_name: headrace
site_description: A data engine for scientific machine learning
site_dir: build/site
# Pages then open from the disk too, with no server.
use_directory_urls: false

hooks:
  - docs/mkdocs_hooks.py
watch:
  - README.md
  - python/headrace
exclude_docs: |
  *.py
  __pycache__/
  /requirements.txt
not_in_nav: |
  /repository/

validation:
  omitted_files: warn
  absolute_links: warn
  unrecognized_links: warn
  anchors: warn

theme:
  name: material
  # Web fonts would be fetched from another host.
  font: false
  features:
    - content.code.copy
    - navigation.footer
    - navigation.sections
    - navigation.tabs
    - toc.follow
  palette:
    - media: "(prefers-color-scheme: light)"
      scheme: default
      primary: blue grey
    - media: "(prefers-color-scheme: dark)"
      scheme: slate
      primary: blue grey

extra_css:
  - reference/site.css

markdown_extensions:
  - pymdownx.highlight
  - pymdownx.superfences
  - toc:
      permalink: true

plugins:
  - search
  - mkdocstrings:
      handlers:
        python:
          paths: [python]
          options:
            allow_inspection: false
            docstring_options:
              returns_multiple_items: false
              returns_named_value: false
            docstring_section_style: list
            filters: ["!^_"]
            heading_level: 2
            line_length: 88
            members_order: source
            merge_init_into_class: true
            overloads_only: false
            separate_signature: true
            show_overloads: false
            show_root_full_path: false
            show_root_heading: true
            show_source: false
            show_symbol_type_heading: true

nav:
  - Home: index.md
  - Install: install.md
  - Tutorials:
      - tutorials/physics-informed.md
      - tutorials/surrogate.md
      - tutorials/neural-sdf.md
  - Recipes:
      - recipes/wall-distance.md
      - recipes/time-dependent.md
      - recipes/interfaces.md
      - recipes/several-gpus.md
      - recipes/jax.md
  - Guide:
      - Geometry:
          - shapes.md
          - meshes.md
          - sampling.md
          - expressions.md
          - shape-files.md
          - gpu.md
      - Data:
          - loading.md
          - results.md
          - transforms.md
          - graphs.md
          - datasets.md
      - Models:
          - physics-informed.md
          - training.md
          - configuration.md
          - chunking.md
      - Tools:
          - command-line.md
          - deepxde.md
          - moving-from-sym.md
  - Reference:
      - reference/index.md
      - reference/headrace.md
      - reference/geometry.md
      - reference/primitives.md
      - reference/results.md
      - reference/graphs.md
      - reference/io.md
      - reference/config.md
      - reference/lightning.md
      - reference/train.md
      - reference/deepxde.md
      - reference/adf.md
      - reference/chunking.md
  - Project:
      - performance.md
      - Benchmark methods: repository/bench/README.md
      - architecture.md
      - repository/CONTRIBUTING.md
      - repository/CHANGELOG.md
