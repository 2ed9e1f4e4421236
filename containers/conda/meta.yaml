# Written by `make generate`. docs/containers.md says how to submit it to Bioconda.
package:
  name: methquant
  version: "0.2.0"

source:
  path: ../..

build:
  number: 0
  noarch: python
  script: "{{ PYTHON }} -m pip install . --no-deps --no-build-isolation --no-cache-dir"
  entry_points:
    - methquant = methquant.cli.main:main
  run_exports:
    - {{ pin_subpackage("methquant", max_pin="x.x") }}

requirements:
  host:
    - python >=3.14
    - hatchling
    - pip
  run:
    - python >=3.14
    - click >=8.5
    - formulaic >=1.2
    - h5py >=3.16
    - python-isal >=1.8
    - itables >=2.7
    - jinja2 >=3.1
    - lazy-loader >=0.6
    - matplotlib-base >=3.11
    - numba >=0.65,<0.69
    - numpy >=2.4
    - openpyxl >=3.1
    - pandas >=3.0
    - plotly >=7.1
    - pyarrow >=24,<28
    - pysam >=0.24
    - pyyaml >=6
    - reportlab >=5.0
    - scikit-learn >=1.9
    - scipy >=1.18
    - tqdm >=4.70
    - xlsxwriter >=3.2
    - pybigtools >=0.3

test:
  commands:
    - methquant simulate oxbs --sites 1000 --outdir study
    - methquant oxbs run --samples study/samples.csv --no-report --outdir results

about:
  summary: Absolute DNA methylation levels from MeDIP-seq and oxidative bisulfite data
  license: MIT
  license_file: LICENSE
