version: 1.2
workflows:
  - name: main
    subclass: Galaxy
    publish: true
    primaryDescriptorPath: /qsea.ga
    testParameterFiles:
      - /qsea-tests.yml
    authors:
      - name: The methquant developers
