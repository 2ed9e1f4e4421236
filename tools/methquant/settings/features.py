"""Options of gene models."""

from dataclasses import dataclass

from methquant.settings.base import Settings, declare_option


@dataclass(frozen=True, kw_only=True)
class GeneSettings(Settings):
    promoter_upstream: int = declare_option(
        2000,
        "Promoter: bases before the gene start",
        "A promoter begins this many bases before the transcription start.",
        section="Annotation",
        low=0,
        high=1_000_000,
    )
    promoter_downstream: int = declare_option(
        500,
        "Promoter: bases after the gene start",
        "A promoter ends this many bases after the transcription start.",
        section="Annotation",
        low=1,
        high=1_000_000,
    )
