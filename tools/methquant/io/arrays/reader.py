"""Turns array files of any kind into paired matrices."""

import logging
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from methquant.core.errors import InputError, OptionError, format_items
from methquant.core.parallel import map_in_threads
from methquant.core.typing import Bools, Ints
from methquant.io.arrays.manifest import Manifest, read_probe_mask
from methquant.io.arrays.matrices import read_matrix_files, read_table_arrays
from methquant.oxbs.arrays.paired_arrays import (
    TREATMENTS,
    Array,
    ArrayPairs,
    PairedArrays,
    find_shared_probes,
    stack_array_pairs,
)
from methquant.oxbs.arrays.pairing import find_array, find_pair, pair_by_name, pair_by_position
from methquant.oxbs.arrays.processing import (
    collapse_replicate_probes,
    correct_probe_types,
    find_cytosine_probes,
    find_snp_probes,
)
from methquant.oxbs.arrays.qc import add_qc_metrics
from methquant.settings.arrays import ArraySettings, IdatCorrection, PairBy, ProbeTypeCorrection

if TYPE_CHECKING:
    from methquant.io.inputs.sample_sheet import Sheet

log = logging.getLogger(__name__)

type PathLike = Path | str

_DEFAULTS = ArraySettings()


def read_arrays(
    *,
    bs_beta: PathLike | None = None,
    oxbs_beta: PathLike | None = None,
    bs_total: PathLike | None = None,
    oxbs_total: PathLike | None = None,
    bs_methylated: PathLike | None = None,
    bs_unmethylated: PathLike | None = None,
    oxbs_methylated: PathLike | None = None,
    oxbs_unmethylated: PathLike | None = None,
    array_table: Sequence[PathLike] = (),
    idat: Sequence[PathLike] = (),
    idat_sheet: PathLike | None = None,
    manifest: PathLike | None = None,
    probe_mask: PathLike | None = None,
    samples: PathLike | None = None,
    allow_subset: bool = False,
    pair_by: PairBy = _DEFAULTS.pair_by,
    detection_p: float = _DEFAULTS.detection_p,
    idat_correction: IdatCorrection = _DEFAULTS.idat_correction,
    probe_type_correction: ProbeTypeCorrection = _DEFAULTS.probe_type_correction,
    keep_masked: bool = False,
    collapse_replicates: bool = False,
) -> PairedArrays:
    """Read, pair and process arrays, and measure their QC metrics.

    Parameters
    ----------
    bs_beta, oxbs_beta, bs_total, oxbs_total
        ENmix's matrices, probes × samples: beta values from 0 to 1, and total intensities.
    bs_methylated, bs_unmethylated, oxbs_methylated, oxbs_unmethylated
        Matrices of intensities, in place of those four.
    array_table, idat, idat_sheet
        Signal tables, or IDAT files and their Illumina sample sheet, in place of matrices.
    manifest, probe_mask, samples
        The array's manifest, a list of probes to exclude, and the sample sheet.
    allow_subset, pair_by, detection_p, idat_correction, probe_type_correction, keep_masked, \
    collapse_replicates
        The options of `methquant oxbs import` with these names.

    Returns
    -------
    PairedArrays
        Without SNP, control, masked and unmapped probes. The others keep the order of the first
        file, or are sorted by their position in `manifest`.
    """
    settings = ArraySettings(
        pair_by=pair_by,
        detection_p=detection_p,
        idat_correction=idat_correction,
        probe_type_correction=probe_type_correction,
        keep_masked=keep_masked,
        collapse_replicates=collapse_replicates,
    )
    paths = {
        "bs_beta": bs_beta,
        "oxbs_beta": oxbs_beta,
        "bs_total": bs_total,
        "oxbs_total": oxbs_total,
        "bs_methylated": bs_methylated,
        "bs_unmethylated": bs_unmethylated,
        "oxbs_methylated": oxbs_methylated,
        "oxbs_unmethylated": oxbs_unmethylated,
    }
    matrices = {name: Path(path) for name, path in paths.items() if path}
    if [bool(matrices), bool(array_table), bool(idat or idat_sheet)].count(True) != 1:
        raise OptionError("give arrays in one form: as matrices, as `array_table` or as IDATs")
    annotation = None if manifest is None else Manifest(Path(manifest))
    if matrices:
        bs, oxbs = read_matrix_files(matrices, settings)
    elif array_table:
        tables = map_in_threads(lambda path: read_table_arrays(Path(path), settings), array_table)
        bs = oxbs = [array for arrays in tables for array in arrays]
    elif annotation is None:
        raise OptionError("IDATs hold bead addresses, not probes; give the array's `manifest`")
    else:
        from methquant.io.arrays.idat import read_idat_arrays

        sheet = None if idat_sheet is None else Path(idat_sheet)
        bs = oxbs = read_idat_arrays(list(map(Path, idat)), sheet, annotation, settings)
        if not annotation.has_coordinates:
            annotation = None
    pairs = _pair_arrays(bs, oxbs, samples, settings, allow_subset)
    paired = {array for pair in pairs.values() for array in pair}
    if excluded := list(dict.fromkeys(a.name for a in (*bs, *oxbs) if a not in paired)):
        log.warning("%s does not name the arrays %s: left out", samples, format_items(excluded))
    arrays = _process_pairs(pairs, annotation, probe_mask, settings)
    return replace(arrays, excluded_samples=excluded)


def _process_pairs(
    pairs: ArrayPairs, manifest: Manifest | None, mask: PathLike | None, settings: ArraySettings
) -> PairedArrays:
    probes = find_shared_probes(pairs)
    keep_mask = find_cytosine_probes(probes)
    if mask:
        keep_mask = _apply_mask(keep_mask, read_probe_mask(Path(mask), probes), mask)
    rows: Ints = np.flatnonzero(keep_mask)
    sites = None
    if manifest:
        rows, manifest_rows = _locate_probes(probes, keep_mask, manifest, settings)
        sites = manifest.sites[manifest_rows]
    if not len(rows):
        raise InputError("every probe is masked, or is a SNP or control probe; check the inputs")
    stacked = stack_array_pairs(pairs, probes, np.r_[rows, np.flatnonzero(find_snp_probes(probes))])
    arrays = add_qc_metrics(replace(stacked[: len(rows)], sites=sites), stacked[len(rows) :])
    if settings.probe_type_correction == "rcp":
        if manifest is None:
            raise OptionError("`probe_type_correction` needs a `manifest` with probe positions")
        correct_probe_types(arrays, manifest.find_type_one_probes()[manifest_rows])
    return collapse_replicate_probes(arrays) if settings.collapse_replicates else arrays


def _apply_mask(keep_mask: Bools, is_masked: Bools, source: PathLike) -> Bools:
    if count := np.count_nonzero(keep_mask & is_masked):
        log.info("%s masks %s probes; they are left out", source, f"{count:,}")
    return keep_mask & ~is_masked


def _locate_probes(
    probes: list[str], keep_mask: Bools, manifest: Manifest, settings: ArraySettings
) -> tuple[Ints, Ints]:
    """Return the mapped, unmasked probes in genomic order, as rows of both inputs."""
    manifest_rows = manifest.find_rows(probes)
    is_mapped = (manifest_rows >= 0) & (manifest.sites.contig[manifest_rows] >= 0)
    unmapped = [probes[row] for row in np.flatnonzero(keep_mask & ~is_mapped).tolist()]
    if len(unmapped) > keep_mask.sum() / 2:
        raise InputError(
            f"{manifest.path} has no position for {len(unmapped):,} of the {keep_mask.sum():,} "
            f"probes, such as {format_items(unmapped[:2])}; give the manifest of this type of array"
        )
    if unmapped:
        names = format_items(unmapped, 3)
        log.warning("%s has no position for %s; they are left out", manifest.path, names)
    keep_mask = keep_mask & is_mapped
    if not settings.keep_masked:
        is_masked = manifest.find_masked_probes()[manifest_rows]
        keep_mask = _apply_mask(keep_mask, is_masked, manifest.path)
    rows = np.flatnonzero(keep_mask)
    rows = rows[manifest.sites[manifest_rows[rows]].get_sort_order()]
    return rows, manifest_rows[rows]


def _pair_arrays(
    bs: list[Array],
    oxbs: list[Array],
    samples: PathLike | None,
    settings: ArraySettings,
    allow_subset: bool,
) -> ArrayPairs:
    sheet = None
    if samples is not None:
        from methquant.io.inputs.sample_sheet import read_sheet

        sheet = read_sheet(samples)
    if sheet and (sheet.get_file_names("bs") or sheet.get_file_names("oxbs")):
        pairs = _pair_by_sheet(sheet, bs, oxbs)
    else:
        if settings.pair_by == "position":
            pairs = pair_by_position(bs, oxbs)
        else:
            pairs = pair_by_name(bs, oxbs, all_arrays=sheet is None)
        if sheet:
            pairs = _select_pairs(pairs, sheet, allow_subset)
    roles: dict[tuple[Path, str], str] = {}
    for sample, pair in pairs.items():
        for treatment, array in zip(TREATMENTS, pair, strict=True):
            role = f"the {treatment} of '{sample}'"
            if (first := roles.setdefault((array.source.resolve(), array.name), role)) != role:
                raise InputError(
                    f"{array.source}: '{array.name}' is both {first} and {role}; give each its "
                    "own array"
                )
    return pairs


def _select_pairs(pairs: ArrayPairs, sheet: Sheet, allow_subset: bool) -> ArrayPairs:
    selected = {}
    for sample in sheet.samples:
        if (pair := find_pair(sample, pairs)) is None:
            raise sheet.make_error(
                sample,
                f"'{sample}' is not among the paired arrays {format_items(pairs, 4)}; name its "
                "two in columns called bs and oxbs",
            )
        selected[sample] = pair
    unlisted = [name for name, pair in pairs.items() if pair not in selected.values()]
    if unlisted and not allow_subset:
        raise InputError(
            f"{sheet.path} has no row for {format_items(unlisted)}; add the rows, or give "
            "`allow_subset` to leave these arrays out"
        )
    return selected


def _pair_by_sheet(sheet: Sheet, bs: list[Array], oxbs: list[Array]) -> ArrayPairs:
    cells = {column: sheet.get_file_names(column, required=True) for column in TREATMENTS}

    def require_array(sample: str, column: str, arrays: list[Array]) -> Array:
        name = ";".join(cells[column][sample])
        if (array := find_array(name, arrays)) is None:
            raise sheet.make_error(
                sample,
                f"'{name}' is not the name of one array; the {column} column must hold one of "
                f"{format_items((array.name for array in arrays), 4)}",
            )
        return array

    return {s: (require_array(s, "bs", bs), require_array(s, "oxbs", oxbs)) for s in sheet.samples}
