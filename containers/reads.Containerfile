# The tools that turn FASTQ into BAM files. `make reads-image` builds this.
ARG BASE_IMAGE=debian:bookworm-slim

FROM ${BASE_IMAGE}
# Nextflow measures its tasks with ps; the clouds' staging tools need the certificates.
RUN apt-get update \
    && apt-get install -y --no-install-recommends ca-certificates procps \
        'bwa=0.7.17-*' 'fastp=0.23.2+*' 'samtools=1.16.1-*' \
    && rm -rf /var/lib/apt/lists/* /var/cache/apt/*
ENV LANG=C.UTF-8

ARG VERSION
ARG REVISION
ARG SOURCE
LABEL org.opencontainers.image.title="methquant-reads" \
    org.opencontainers.image.description="fastp, bwa and samtools for methquant's Nextflow pipeline" \
    org.opencontainers.image.version="${VERSION}" \
    org.opencontainers.image.revision="${REVISION}" \
    org.opencontainers.image.source="${SOURCE}"
USER 10001:10001
WORKDIR /data
CMD ["bash"]
