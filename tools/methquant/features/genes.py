"""Gene models: transcripts and exons, and what follows from them."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from methquant.core.intervals import Intervals
from methquant.core.typing import Bools, Floats, Ints
from methquant.features.overlaps import expand_intervals
from methquant.settings.features import GeneSettings


@dataclass(frozen=True)
class Genes:
    """`intervals`, `reverse` (on the minus strand), `id` and `name` have a row per gene.

    `gene_of` gives the row of each of the `transcripts`. `exons` may be empty.
    """

    intervals: Intervals
    reverse: Bools
    id: NDArray[Any]
    name: NDArray[Any]
    transcripts: Intervals
    gene_of: Ints
    exons: Intervals
    exon_reverse: Bools

    @classmethod
    def from_frames(cls, transcripts: pd.DataFrame, exons: pd.DataFrame) -> Genes:
        """Both have `chrom start end strand`; `transcripts` also has `id` and `name`."""
        groups = transcripts.groupby(["chrom", "strand", "id"], sort=False)
        genes = groups.agg(start=("start", "min"), end=("end", "max"), name=("name", "first"))
        genes = genes.reset_index()
        return cls(
            intervals=Intervals.from_frame(genes),
            reverse=(genes["strand"] == "-").to_numpy(bool),
            id=genes["id"].to_numpy(object),
            name=genes["name"].to_numpy(object),
            transcripts=Intervals.from_frame(transcripts),
            gene_of=groups.ngroup().to_numpy(),
            exons=Intervals.from_frame(exons),
            exon_reverse=(exons["strand"] == "-").to_numpy(bool),
        )

    def get_promoters(self, settings: GeneSettings | None = None) -> Intervals:
        """One for each gene, around its first base."""
        return _extend_start(self.intervals, self.reverse, settings or GeneSettings())

    def get_transcript_promoters(self, settings: GeneSettings) -> Intervals:
        return _extend_start(self.transcripts, self.reverse[self.gene_of], settings)

    def find_nearest(self, regions: Intervals) -> tuple[Ints, Floats]:
        """The gene with the closest transcription start, and the region's distance from it.

        The distance is 0 over the start and negative upstream. On a contig without genes, the
        gene is -1 and the distance NaN.
        """
        regions = regions.reindex_contigs(self.transcripts.contigs)
        starts = _get_first_base(self.transcripts, self.reverse[self.gene_of])
        order = starts.get_sort_order()
        starts, gene_of = starts[order], self.gene_of[order]
        middle = regions.encode_positions((regions.start + regions.end) // 2)
        after = np.searchsorted(starts.encode_positions(starts.start), middle)
        sides = np.clip([after - 1, after], 0, len(starts) - 1)
        position = starts.start[sides]
        offsets = np.clip(position, regions.start, regions.end - 1) - position
        is_on_contig = starts.contig[sides] == regions.contig
        from_middle = np.abs(2 * position - (regions.start + regions.end - 1))
        side = np.where(is_on_contig, from_middle, np.inf).argmin(axis=0), np.arange(len(regions))
        gene = gene_of[sides[side]]
        distance = np.where(self.reverse[gene], -offsets[side], offsets[side])
        return np.where(is_on_contig[side], gene, -1), np.where(
            is_on_contig[side], distance, np.nan
        )


def _get_first_base(spans: Intervals, reverse: Bools) -> Intervals:
    position = np.where(reverse, spans.end - 1, spans.start)
    return Intervals(spans.contigs, spans.contig, position, position + 1)


def _extend_start(spans: Intervals, reverse: Bools, settings: GeneSettings) -> Intervals:
    up, down = settings.promoter_upstream, settings.promoter_downstream - 1
    before, after = np.where(reverse, down, up), np.where(reverse, up, down)
    return expand_intervals(_get_first_base(spans, reverse), before, after)
