# test_nextflow_values.py checks the values.
- name: nextflow qsea
  tags: [nextflow]
  command: nextflow run . -ansi-log false -profile test
  stdout:
    contains: ["QSEA_COUNT (P1N)", "QSEA_COUNT (P2T)", "Results are in"]
  files:
    - path: results/dmr/Tumor_vs_Normal.enrichment.tsv
    - path: results/report.html
    - path: results/multiqc/multiqc_report.html
      contains: [P2T]

- name: nextflow oxbs
  tags: [nextflow]
  command: nextflow run . -ansi-log false -profile test --analysis oxbs
  stdout:
    contains: ["OXBS_IMPORT (control_1_bs)", "OXBS_IMPORT (treated_2_oxbs)"]
  files:
    - path: results/conversion.tsv
    - path: results/multiqc/multiqc_report.html
      contains: [treated_2, Software Versions]

- name: nextflow from fastq
  tags: [nextflow]
  command: >-
    bash -ec '
    python -m tests.support.fastq study;
    nextflow run . -ansi-log false -params-file study/params.yaml --outdir results 2>&1'
  stdout:
    contains: ["BWA_HOST_FILTER (P1T_L2)", "QSEA_COUNT (P2N)", "Results are in"]
    must_not_contain: ["FASTP (P2N", "Unknown directive"]

# Every value is a string here, so "false" must not switch an option on.
- name: nextflow under the strict parser
  tags: [nextflow]
  command: >-
    env NXF_SYNTAX_PARSER=v2 nextflow-strict run . -ansi-log false -profile test --analysis oxbs
    --no_report true --no_tracks false --window 1000 --max_cpus 1
  files:
    - path: results/run.yaml
      contains: ["window: 1000", "no_tracks: false"]
    - path: results/tracks
    - path: results/report.html
      should_exist: false

- name: nextflow stub run
  tags: [nextflow]
  command: nextflow run . -ansi-log false -profile test -stub
  files:
    - path: results/methylation.parquet
      md5sum: d41d8cd98f00b204e9800998ecf8427e
    - path: results/dmr/stub.enrichment.tsv
    - path: results/multiqc/multiqc_report.html
    - path: results/run.yaml
      should_exist: false

- name: nextflow lint
  tags: [nextflow]
  command: nextflow-strict lint main.nf nextflow.config nextflow tests/workflows
  stdout:
    contains: [had no errors]

- name: nextflow help
  tags: [nextflow]
  command: nextflow run . --help
  stdout:
    contains: ["--input FILE", "--duplicates auto|position|flag|keep", "--bs_beta FILE"]
  files:
    - path: results
      should_exist: false

- name: nextflow refuses a repeated sample
  tags: [nextflow]
  command: >-
    nextflow run . -ansi-log false --input tests/data/bad_sheets/repeated_name.csv
    --outdir results
  exit_code: 1
  stdout:
    contains: ["repeated_name.csv, line 3: sample 'T1' is on line 2 too"]
    must_not_contain: [Traceback, retried]
  files: &no_results
    - path: results/run.yaml
      should_exist: false

- name: nextflow refuses an absent file
  tags: [nextflow]
  command: >-
    nextflow run . -ansi-log false --input tests/data/bad_sheets/absent_file.csv
    --analysis oxbs --outdir results
  exit_code: 1
  stdout:
    contains_regex: ['absent_file.csv, line 2: .*/absent.bs.cov does not exist']
    must_not_contain: [OXBS_IMPORT]
  files: *no_results

- name: nextflow refuses an absent genome
  tags: [nextflow]
  command: >-
    nextflow run . -ansi-log false --input tests/data/bad_sheets/confounded.csv
    --analysis qsea --genome absent.fa --outdir results
  exit_code: 1
  stdout:
    contains_regex: ['--genome: .*/absent.fa does not exist']
    must_not_contain: [Submitted]
  files: *no_results

# Any file serves as the genome, since the run must stop before it is read.
- name: nextflow refuses a confounded design
  tags: [nextflow]
  command: >-
    nextflow run . -ansi-log false --input tests/data/bad_sheets/confounded.csv
    --analysis qsea --genome LICENSE --design '~ batch + group' --outdir results
  exit_code: 1
  stdout:
    contains_regex: ['Error: .*confounded.csv: .*batch']
    must_not_contain: [Traceback, retried, GENOME]
  files: *no_results
