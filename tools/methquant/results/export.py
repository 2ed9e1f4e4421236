"""Selected values of a set of results, exported as one file or as a directory of tracks."""

import logging
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from methquant.core.errors import InputError, OptionError, format_items
from methquant.io.tables.writer import make_unique_file_stems
from methquant.results import tracks
from methquant.results.colors import GRAY, assign_colors
from methquant.results.columns import ResultColumn, has_coordinates
from methquant.results.export_regions import Regions
from methquant.results.exporter import Exporter
from methquant.results.result_set import Results
from methquant.results.values import (
    MAIN_VALUES,
    SAMPLE_INDEPENDENT_VALUES,
    build_group_columns,
    build_sample_columns,
    is_withheld,
    list_available_values,
)

log = logging.getLogger(__name__)

_ANNDATA_VALUES = (
    "beta", "lower", "upper", "evidence", "nrpkm", "counts",
    "5mc", "5hmc", "5mc_lower", "5mc_upper", "5hmc_lower", "5hmc_upper",
)  # fmt: skip


@dataclass(frozen=True, kw_only=True)
class Selection:
    """The part of a set of results to export.

    Attributes
    ----------
    values
        Names such as `beta`, `nrpkm` or `5hmc`. By default, the main values of the results.
    samples
        By default, all samples.
    group_means
        Whether to export each group in place of its samples.
    regions
        Regions to pool over. By default, every window or site is exported.
    """

    values: Sequence[str] = ()
    samples: Sequence[str] = ()
    group_means: bool = False
    regions: Regions | None = None

    def build_columns(self, results: Results, default_values: Sequence[str]) -> list[ResultColumn]:
        """Return the columns, ordered by value. `default_values` need not be available."""
        available = list_available_values(results)
        values = dict.fromkeys(self.values or [v for v in default_values if v in available])
        samples = list(dict.fromkeys(self.samples)) or list(results.samples.index)
        build = build_group_columns if self.group_means else build_sample_columns
        return _require_columns([c for value in values for c in build(results, value, samples)])


def export_file(
    results: Results,
    path: Path | str,
    *,
    selection: Selection | None = None,
    file_format: str = "tsv",
    contig_lengths: Mapping[str, int] | None = None,
) -> None:
    """Write the selected values to one file.

    Parameters
    ----------
    results, selection
        The source, and the part of it to write.
    path
        The output file.
    file_format
        `tsv`, `bed` or `h5ad`; or `bedgraph` or `bigwig`, which hold one column.
    contig_lengths
        For a bigWig header, in bases. By default, a contig ends at its last locus.
    """
    path, selection = Path(path), selection or Selection()
    if file_format == "h5ad":
        _export_anndata(results, path, selection)
        return
    available = [value for value in MAIN_VALUES if value in list_available_values(results)]
    columns = selection.build_columns(results, available[: 2 if "5mc" in available else 1])
    exporter = Exporter(columns, selection.regions)
    if file_format in ("tsv", "bed"):
        exporter.write_table(path, as_bed=file_format == "bed")
    elif len(columns) == 1:
        exporter.write_tracks([path], file_format, contig_lengths)
    else:
        names = format_items((column.format_name() for column in columns), 3)
        raise OptionError(
            f"a {file_format} file holds one column, not {names}; choose one with `value` and "
            "`only`, or give `tracks`"
        )


def export_tracks(
    results: Results,
    directory: Path | str,
    *,
    selection: Selection | None = None,
    file_format: str = "bigwig",
    contig_lengths: Mapping[str, int] | None = None,
) -> None:
    """Write a track per sample and value, the called regions as BED, and an IGV session.

    Parameters
    ----------
    results, selection
        The source, and the part of it to write.
    directory
        The output directory, which is created if it does not exist.
    file_format
        `bigwig` or `bedgraph`.
    contig_lengths
        For the bigWig headers, in bases. By default, a contig ends at its last locus.
    """
    directory, selection = Path(directory), selection or Selection()
    directory.mkdir(parents=True, exist_ok=True)
    columns = selection.build_columns(results, MAIN_VALUES)
    if not selection.group_means:
        columns = _require_columns([c for c in columns if not is_withheld(results, c)])
    exporter = Exporter(columns, selection.regions)
    if not has_coordinates(columns[0].file):
        log.info("The probes have no positions, so there are no tracks; a manifest gives them")
        return
    labels = list(dict.fromkeys(column.label for column in columns))
    stems = dict(zip(labels, make_unique_file_stems(labels), strict=True))
    suffix = "bedgraph" if file_format == "bedgraph" else "bw"
    names = [f"{stems[column.label]}.{column.value}.{suffix}".lstrip(".") for column in columns]
    exporter.write_tracks([directory / name for name in names], file_format, contig_lengths)
    session = []
    for comparison in results.comparisons:
        if comparison.name in stems and comparison.regions is not None:
            name = f"{stems[comparison.name]}.regions.bed"
            tracks.write_region_track(directory / name, comparison)
            session.append(tracks.SessionTrack(name, f"{comparison.name} regions"))
    session += _build_session_tracks(results, dict(zip(names, columns, strict=True)), selection)
    written = [track for track in session if (directory / track.file_name).exists()]
    tracks.write_igv_session(directory / tracks.IGV_SESSION, written)


def _require_columns(columns: list[ResultColumn]) -> list[ResultColumn]:
    if not columns:
        raise InputError("`result` holds nothing to export; give counts, levels or tests")
    return columns


def _build_session_tracks(
    results: Results, columns: Mapping[str, ResultColumn], selection: Selection
) -> list[tracks.SessionTrack]:
    """Return the tracks of comparisons, then each value's tracks by group, in group colours."""
    colors = assign_colors(results.samples["group"])
    group_names = list(results.samples["group"].unique())
    groups = (
        {g: g for g in group_names} if selection.group_means else dict(results.samples["group"])
    )
    values = list(dict.fromkeys(column.value for column in columns.values()))
    keyed_tracks = []
    for file_name, column in columns.items():
        track = tracks.SessionTrack(file_name, column.format_name(" "), column.value)
        key = (-1, 0)
        if column.label in groups and "contrast" not in column.file.metadata:
            group = groups[column.label]
            key = values.index(column.value), group_names.index(group)
            track = track._replace(color=colors.get(group, GRAY))
        keyed_tracks.append((key, track))
    return [track for _, track in sorted(keyed_tracks, key=lambda item: item[0])]


def _export_anndata(results: Results, path: Path, selection: Selection) -> None:
    if invalid := [value for value in selection.values if value in SAMPLE_INDEPENDENT_VALUES]:
        raise OptionError(f"an h5ad file holds values of samples, and {invalid[0]!r} is not one")
    defaults = ("beta", "nrpkm", "5mc", "5hmc") if selection.group_means else _ANNDATA_VALUES
    columns = selection.build_columns(results, defaults)
    labels = list(dict.fromkeys(column.label for column in columns))
    observations = pd.DataFrame(index=labels)
    if not selection.group_means:
        qc = results.samples.drop(columns=results.covariates.columns, errors="ignore")
        observations = results.covariates.join(qc).loc[labels]
    Exporter(columns, selection.regions).write_anndata(path, observations)
