name: methquant
owner: methquant
description: Absolute DNA methylation levels from MeDIP-seq and oxidative bisulfite data
long_description: |
  QSEA turns MeDIP-seq, MBD-seq or cfMeDIP-seq reads into methylation levels, copy number and
  differentially methylated regions. oxBS-MLE turns paired bisulfite and oxidative bisulfite data,
  from sequencing or arrays, into levels of 5mC and 5hmC.
type: unrestricted
categories:
  - Epigenetics
  - Sequence Analysis
exclude:
  - generate.py
  - rules.mk
  - testing
  - workflows
auto_tool_repositories:
  name_template: "{{ tool_id }}"
  description_template: "Wrapper for {{ tool_name }}"
suite:
  name: suite_methquant
  description: Absolute DNA methylation levels from MeDIP-seq and oxidative bisulfite data
  type: repository_suite_definition
