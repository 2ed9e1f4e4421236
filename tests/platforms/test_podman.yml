# podman.py checks the values. Copied inputs and scratch directories imitate a cloud executor.
- name: nextflow from fastq in containers
  command: >-
    bash -ec '
    python -m tests.support.fastq study;
    nextflow run . -ansi-log false -profile podman -params-file study/params.yaml --outdir results
    --image "$METHQUANT_IMAGE" --reads_image "$METHQUANT_READS_IMAGE"
    -process.stageInMode=copy -process.scratch=true 2>&1'
  stdout:
    contains: ["BWA_HOST_FILTER (P1T_L2)", "Results are in"]
