"""Browser tracks: values as bigWig or bedGraph, called regions as BED, and an IGV session."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import NamedTuple
from xml.etree import ElementTree

import numpy as np

from methquant.core.intervals import Intervals
from methquant.core.typing import Floats
from methquant.io.bigwig import write_bigwig
from methquant.results.colors import DECREASE_COLOR, INCREASE_COLOR, format_rgb
from methquant.results.comparison import ComparisonResult

TrackChunks = Iterable[tuple[Intervals, Floats]]

IGV_SESSION = "igv_session.xml"
_TRACK_HEIGHT = 30  # Pixels.
_VIEW_LIMITS = {
    "beta": "0:1",
    "lower": "0:1",
    "upper": "0:1",
    "5mc": "0:1",
    "5hmc": "0:0.5",
    "delta_beta": "-1:1",
}


class SessionTrack(NamedTuple):
    """A file beside the session. `value` is empty for BED, and `color` is `#rrggbb`."""

    file_name: str
    title: str
    value: str = ""
    color: str = INCREASE_COLOR


def write_track(
    path: Path,
    file_format: str,
    contigs: tuple[str, ...],
    lengths: Mapping[str, int],
    chunks: TrackChunks,
) -> None:
    """Write sorted `chunks`. Missing values are skipped, and overlaps go to the first locus."""
    if file_format == "bigwig":
        write_bigwig(
            path, contigs, np.array([lengths[c] for c in contigs]), _remove_overlaps(chunks)
        )
        return
    from methquant.io.tables.large_writer import (
        make_coordinate_columns,
        make_scientific_column,
        write_large_table,
    )

    rows = (
        [*make_coordinate_columns(loci), make_scientific_column(values, 6)]
        for loci, values in _remove_overlaps(chunks)
    )
    write_large_table(path, (), rows)


def _remove_overlaps(chunks: TrackChunks) -> TrackChunks:
    max_end = 0
    for loci, values in chunks:
        if not (is_finite := np.isfinite(values)).all():
            loci, values = loci[is_finite], values[is_finite]
        if not len(loci):
            continue
        starts, ends = loci.encode_positions(loci.start), loci.encode_positions(loci.end)
        if starts[0] < max_end or (starts[1:] < ends[:-1]).any() or (starts == ends).any():
            covered = np.maximum.accumulate(np.r_[max_end, ends[:-1]])
            start = loci.start + np.maximum(covered - starts, 0)
            is_nonempty = start < loci.end
            loci, values = (
                Intervals(loci.contigs, loci.contig, start, loci.end)[is_nonempty],
                values[is_nonempty],
            )
        max_end = max(max_end, int(ends.max()))
        yield loci, values


def write_region_track(path: Path, comparison: ComparisonResult) -> None:
    """Write BED9: increases are red and decreases blue, and the score is −10 log10 of the FDR."""
    regions = comparison.regions
    assert regions is not None
    effect = comparison.get_effects(regions)
    coordinates = Intervals.from_frame(regions).to_frame()
    score = -10 * np.log10(regions["fdr"].to_numpy(float).clip(1e-100))
    bed = coordinates.assign(
        name=[f"{'gained' if size > 0 else 'lost'}_{abs(size):.2f}" for size in effect],
        score=np.nan_to_num(score).astype(int),
        strand=".",
        thick_start=coordinates["start"],
        thick_end=coordinates["end"],
        color=np.where(effect > 0, format_rgb(INCREASE_COLOR), format_rgb(DECREASE_COLOR)),
    )
    bed.sort_values(["chrom", "start"]).to_csv(
        path, sep="\t", header=False, index=False, compression=None
    )


def write_igv_session(path: Path, tracks: Iterable[SessionTrack]) -> None:
    """Write a session with relative paths. It names no genome, so IGV keeps the loaded one."""
    session = ElementTree.Element("Session", version="8")
    resources = ElementTree.SubElement(session, "Resources")
    for track in tracks:
        title = "".join(filter(str.isprintable, track.title))
        resource = ElementTree.SubElement(resources, "Resource", path=track.file_name, name=title)
        if track.value:
            limits = _VIEW_LIMITS.get(track.value)
            scale = f"autoScale=off viewLimits={limits}" if limits else "autoScale=on"
            style = f"altColor={format_rgb(DECREASE_COLOR)} maxHeightPixels=100:{_TRACK_HEIGHT}:10"
            resource.set("color", format_rgb(track.color))
            resource.set("trackLine", f"{scale} {style}")
    ElementTree.indent(session)
    ElementTree.ElementTree(session).write(path, encoding="UTF-8", xml_declaration=True)
