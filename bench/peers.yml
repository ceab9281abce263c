name: tuff-peers
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.12
  - pyrender=0.1.45
