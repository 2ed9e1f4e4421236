"""What lies at a place in the genome: genes, CpG islands and named feature sets."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from methquant.core.intervals import Intervals
from methquant.core.typing import Bools, Ints
from methquant.features.genes import Genes
from methquant.features.overlaps import OverlapIndex, expand_intervals
from methquant.settings.features import GeneSettings

SHORE = 2000
GENE_CONTEXT, CPG_CONTEXT, FEATURES = "gene_context", "cpg_context", "features"


@dataclass(frozen=True, kw_only=True)
class Annotation:
    """Any of: gene models, CpG islands, and sets of intervals by name."""

    genes: Genes | None = None
    islands: Intervals | None = None
    islands_from_sequence: bool = False
    features: Mapping[str, Intervals] = field(default_factory=dict)
    settings: GeneSettings = field(default_factory=GeneSettings)

    def iter_memberships(self, loci: Intervals) -> Iterator[tuple[str, str, Bools]]:
        """Each class of feature, its name, and which of the loci belong to it.

        A locus has one gene context and one CpG context: the first that it overlaps.
        """
        index = OverlapIndex(loci)
        for category, layers, remainder in self._iter_contexts():
            free = np.ones(len(loci), bool)
            for name, intervals in layers.items():
                inside = index.mask_overlapped(intervals) & free
                free &= ~inside
                yield category, name, inside
            yield category, remainder, free
        for name, intervals in self.features.items():
            yield FEATURES, name, index.mask_overlapped(intervals)

    def describe_feature(self, category: str, name: str) -> str | None:
        """In words, for the features that depend on an option."""
        if (category, name) == (GENE_CONTEXT, "promoter"):
            before, after = self.settings.promoter_upstream, self.settings.promoter_downstream
            return f"the {before} bp before and {after} bp after a transcription start"
        if (category, name) == (CPG_CONTEXT, "CpG island") and self.islands_from_sequence:
            return "a stretch that meets the criteria of Gardiner-Garden and Frommer 1987"
        return None

    def _iter_contexts(self) -> Iterator[tuple[str, dict[str, Intervals], str]]:
        if genes := self.genes:
            layers = {"promoter": genes.get_transcript_promoters(self.settings)}
            if len(genes.exons):
                layers |= {"exon": genes.exons, "intron": genes.transcripts}
            else:
                layers["gene body"] = genes.transcripts
            yield GENE_CONTEXT, layers, "intergenic"
        if self.islands is not None:
            shores = expand_intervals(self.islands, SHORE, SHORE)
            yield CPG_CONTEXT, {"CpG island": self.islands, "CpG shore": shores}, "open sea"


def annotate(regions: Intervals, annotation: Annotation) -> pd.DataFrame:
    """A row for each region, with the columns that `annotation` can fill.

    `gene_context`, `genes` (whose promoter or body it overlaps), `nearest_gene` and
    `tss_distance` (bases; negative upstream) need genes; `cpg_context` needs islands; `features`
    lists the sets that it overlaps. Lists have commas. Where there is nothing, a value is missing.
    """
    classes: dict[str, list[tuple[str, Ints]]] = {}
    for category, name, inside in annotation.iter_memberships(regions):
        classes.setdefault(category, []).append((name, np.flatnonzero(inside)))
    columns: dict[str, Any] = {}
    for category, members in classes.items():
        names, rows = zip(*members, strict=True)
        labels = np.repeat(np.array(names, object), list(map(len, rows)))
        columns[category] = _join_names(len(regions), np.concatenate(rows), labels)
        if category == GENE_CONTEXT and annotation.genes:
            columns |= _build_gene_columns(regions, annotation.genes, annotation.settings)
    return pd.DataFrame(columns, index=pd.RangeIndex(len(regions)))


def _build_gene_columns(regions: Intervals, genes: Genes, settings: GeneSettings) -> dict[str, Any]:
    spans, promoters = genes.transcripts, genes.get_transcript_promoters(settings)
    start, end = np.minimum(spans.start, promoters.start), np.maximum(spans.end, promoters.end)
    index = OverlapIndex(Intervals(spans.contigs, spans.contig, start, end))
    region, transcript = index.find_pairs(regions)
    nearest, distance = genes.find_nearest(regions)
    return {
        "genes": _join_names(len(regions), region, genes.name[genes.gene_of[transcript]]),
        "nearest_gene": [genes.name[gene] if gene >= 0 else None for gene in nearest],
        "tss_distance": distance,
    }


def _join_names(count: int, rows: Ints, names: NDArray[Any]) -> Sequence[str | None]:
    """For each of `count` rows, its distinct names in their order."""
    lists: list[dict[str, None]] = [{} for _ in range(count)]
    for row, name in zip(rows.tolist(), names, strict=True):
        lists[row][name] = None
    return [",".join(found) or None for found in lists]
