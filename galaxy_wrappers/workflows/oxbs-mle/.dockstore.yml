version: 1.2
workflows:
  - name: main
    subclass: Galaxy
    publish: true
    primaryDescriptorPath: /oxbs-mle.ga
    testParameterFiles:
      - /oxbs-mle-tests.yml
    authors:
      - name: The methquant developers
