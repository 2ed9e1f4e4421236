# Publishes the images for a tag such as v0.2.0. docs/containers.md lists the settings it needs.
name: Release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

jobs:
  test:
    uses: ./.github/workflows/test.yml

  images:
    needs: test
    runs-on: ubuntu-24.04
    permissions:
      contents: read
      packages: write
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - name: Name the images after the package's version
        env:
          REPOSITORY: ${{ vars.REGISTRY }}/${{ github.repository }}
        run: |
          version=$(cut -d'"' -f2 tools/methquant/version.py)
          test "$GITHUB_REF_NAME" = "v$version"
          echo "IMAGE=${REPOSITORY,,}:$version" >> "$GITHUB_ENV"
          echo "READS_IMAGE=${REPOSITORY,,}-reads:$version" >> "$GITHUB_ENV"
      - name: Build
        run: make image reads-image ENGINE=docker SOURCE="$GITHUB_SERVER_URL/$GITHUB_REPOSITORY"
      - name: Run both analyses in the image
        run: |
          docker run --rm --network none --workdir /tmp "$IMAGE" sh -ec '
            methquant simulate qsea --outdir medip
            methquant qsea run --samples medip/samples.csv --genome medip/genome.fa --outdir a
            methquant simulate oxbs --outdir oxbs
            methquant oxbs run --samples oxbs/samples.csv --outdir b'
      - uses: docker/login-action@v4
        with:
          registry: ${{ vars.REGISTRY }}
          username: ${{ vars.REGISTRY_USER || github.actor }}
          password: ${{ secrets.REGISTRY_TOKEN || github.token }}
      - run: docker push "$IMAGE" && docker push "$READS_IMAGE"
