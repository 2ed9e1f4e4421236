name: Test

on:
  pull_request:
  push:
    branches: [main]
  workflow_call:

permissions:
  contents: read

jobs:
  test:
    runs-on: ubuntu-24.04
    timeout-minutes: 90
    strategy:
      fail-fast: false
      matrix:
        target: [lint lint-galaxy lint-actions, test-unit, test-workflows, test-containers]
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: actions/setup-java@v6
        with:
          distribution: temurin
          java-version: "25"
      # The reference data are not in the repository. With CI unset, their tests are skipped.
      - run: env -u CI make ${{ matrix.target }} MICROMAMBA="$CONDA/bin/conda"
