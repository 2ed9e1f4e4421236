- doc: Two treated and two control cultures with spike-ins. The values are the simulator's truth.
  job:
    BS libraries:
      class: Collection
      collection_type: list
      elements:
        - {class: File, identifier: control_1.bs.cov, path: ../../test-data/control_1.bs.cov.gz}
        - {class: File, identifier: control_2.bs.cov, path: ../../test-data/control_2.bs.cov.gz}
        - {class: File, identifier: treated_1.bs.cov, path: ../../test-data/treated_1.bs.cov.gz}
        - {class: File, identifier: treated_2.bs.cov, path: ../../test-data/treated_2.bs.cov.gz}
    # In another order: libraries are paired by name.
    oxBS libraries:
      class: Collection
      collection_type: list
      elements:
        - {class: File, identifier: treated_2.oxbs.cov, path: ../../test-data/treated_2.oxbs.cov.gz}
        - {class: File, identifier: treated_1.oxbs.cov, path: ../../test-data/treated_1.oxbs.cov.gz}
        - {class: File, identifier: control_2.oxbs.cov, path: ../../test-data/control_2.oxbs.cov.gz}
        - {class: File, identifier: control_1.oxbs.cov, path: ../../test-data/control_1.oxbs.cov.gz}
    Sample table: {class: File, path: ../../test-data/cultures.csv}
    Spike-in controls: {class: File, path: ../../test-data/controls.bed}
    Design formula: ~ group
  outputs:
    Sample summary:
      asserts:
        - {that: has_n_lines, n: 5}
        # Mean 5mC and 5hmC.
        - {that: has_text_matching, expression: '\ncontrol_1\tcontrol\t300\t1\t0\.6[23]\d*\t0\.(09|10)'}
        - {that: has_text_matching, expression: '\ntreated_1\ttreated\t300\t1\t0\.5[45]\d*\t0\.1[12]'}
    Conversion rates:
      asserts:
        # A conversion of 0.995 and an oxidation of 0.93.
        - {that: has_text_matching, expression: '\toxbs\t0\.99\d*\t[\d.]+\t[\d.]+\t0\.9[23]', n: 4}
    Differential regions:
      element_tests:
        treated_vs_control.5hmc:
          asserts:
            # chr1:4-2659 has 0.32 more 5hmC, and nothing else changes.
            - {that: has_n_lines, n: 2}
            - {that: has_text_matching, expression: '\nchr1\t\d{1,3}\t[12]\d{3}\t\d+\t0\.[23]'}
        treated_vs_control.5mc:
          asserts:
            - {that: has_n_lines, n: 4}
            - {that: has_text_matching, expression: '\nchr2\t7012\t9211\t20\t-0\.3'}
    Browser tracks:
      element_tests:
        treated_1.5hmc:
          ftype: bigwig
          asserts: [{that: has_size, min: 1000}]
        treated_vs_control.5mc.regions:
          ftype: bed
          asserts: [{that: has_text, text: "chr2\t7012\t9211\t"}]
    Report:
      ftype: pdf
      asserts: [{that: has_size, min: 10000}]
    Report to download (HTML):
      asserts: [{that: has_text, text: treated_2}]
