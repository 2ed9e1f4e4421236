- name: qsea run on a simulated study
  tags: [cli]
  command: >-
    bash -ec '
    methquant simulate qsea --outdir study --seed 7 --no-bases --fragments 120000;
    methquant qsea run --samples study/samples.csv --genome study/genome.fa
    --genes study/genes.gtf --cnv-window 100000 --outdir results'
  stdout:
    contains: ["Samples: 6", "Tumor_vs_Normal: ", "Results are in results"]
  files:
    - path: results/libraries.tsv
      contains: ["sample\tfragments\tlibrary_factor\tfragment_length\tfragment_sd\toffset\ta\tb\tc"]
    - path: results/dmr/Tumor_vs_Normal.regions.tsv
      contains: [GENE]
    - path: results/tracks/P1T.beta.bw
    - path: results/report.html
    - path: results/run.yaml
      contains: ["cnv_window: 100000"]

- name: qsea run refuses a truncated file
  tags: [cli]
  command: >-
    bash -ec '
    methquant simulate qsea --outdir study --genome-size 100000 --fragments 1000;
    head -c 9000 study/P1T.bam > study/P2T.bam;
    methquant qsea run --samples study/samples.csv --genome study/genome.fa --outdir results'
  exit_code: 1
  stderr:
    contains: ["Error: study/P2T.bam is truncated"]
    must_not_contain: [Traceback]
  files:
    - path: results/counts.parquet
      should_exist: false

- name: oxbs run on a simulated study
  tags: [cli]
  command: >-
    bash -ec '
    methquant simulate oxbs --outdir study --seed 7;
    methquant oxbs run --samples study/samples.csv --controls study/controls.bed --outdir results'
  stdout:
    contains: ["Results are in results"]
  files:
    - path: results/levels.tsv.gz
      contains: [_5hmc]
    - path: results/report.html
    - path: results/run.yaml
