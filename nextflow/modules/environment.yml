# Written by `make generate`.
channels:
  - conda-forge
  - bioconda
dependencies:
  - bioconda::methquant=0.2.0
