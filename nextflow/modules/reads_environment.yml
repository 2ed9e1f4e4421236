channels:
  - conda-forge
  - bioconda
dependencies:
  - bioconda::bwa=0.7.17
  - bioconda::fastp=0.23.2
  - bioconda::samtools=1.16.1
