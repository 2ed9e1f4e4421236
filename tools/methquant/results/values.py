"""From the name of a value to its columns, whichever result holds it."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from methquant.core.errors import InputError, OptionError, format_items
from methquant.results.columns import ResultColumn
from methquant.results.qsea_columns import (
    COUNT_VALUES,
    LEVEL_VALUES,
    build_count_columns,
    build_level_columns,
)
from methquant.results.result_set import Results
from methquant.settings.assays import MARKS

if TYPE_CHECKING:
    from methquant.io.stage_files.levels import LevelsFile

MAIN_VALUES = ("beta", "nrpkm", "5mc", "5hmc", "change")
SAMPLE_INDEPENDENT_VALUES = ("change", "cpg_density")
_MARK_BOUNDS = ("5mc_lower", "5mc_upper", "5hmc_lower", "5hmc_upper")


def list_available_values(results: Results) -> list[str]:
    stored = results.methylation.columns if results.methylation is not None else ()
    measures = {column.rpartition("_")[2] for column in stored}
    availability: dict[tuple[str, ...], bool] = {
        **{(value,): value in measures for value in LEVEL_VALUES},
        (*COUNT_VALUES, "cpg_density"): results.counts is not None,
        MARKS: results.levels is not None,
        (*_MARK_BOUNDS, "depth"): results.levels is not None and not results.levels.is_array,
        ("change",): bool(results.comparisons),
    }
    return [
        value for values, is_available in availability.items() if is_available for value in values
    ]


def build_sample_columns(
    results: Results, value: str, samples: Sequence[str]
) -> list[ResultColumn]:
    """Return a column per sample, or the columns of one of `SAMPLE_INDEPENDENT_VALUES`."""
    if value not in (available := list_available_values(results)):
        raise InputError(
            f"no `result` holds {value!r}; these give {format_items(available, 20) or 'no values'}"
        )
    if unknown := [sample for sample in samples if sample not in results.samples.index]:
        raise OptionError(
            f"there is no sample {unknown[0]!r} among {format_items(results.samples.index)}"
        )
    if value == "change":
        return [
            ResultColumn.from_file(c.name, c.change, c.tests, c.change) for c in results.comparisons
        ]
    if results.levels is not None:
        if value == "depth":
            return [_build_depth_column(results.levels, sample) for sample in samples]
        from methquant.results.oxbs_columns import build_mark_column

        return [build_mark_column(results.levels, value, sample) for sample in samples]
    if value in LEVEL_VALUES:
        assert results.methylation is not None
        return build_level_columns(results.methylation, value, samples, results.min_evidence)
    assert results.counts is not None
    assert results.study is not None
    if value == "cpg_density":
        return [ResultColumn.from_file("", value, results.counts, value)]
    return build_count_columns(results.counts, results.study, value, samples)


def _build_depth_column(file: LevelsFile, sample: str) -> ResultColumn:
    """Return the mean depth of a sample's libraries."""
    libraries = [
        ResultColumn.from_file(sample, "depth", file, f"{sample}_{assay}_depth")
        for assay in file.chemistry[sample].assays
    ]
    return ResultColumn.from_member_mean(sample, libraries)


def is_withheld(results: Results, column: ResultColumn) -> bool:
    """Return whether `column` is a level of a sample that failed QC, and so is empty."""
    failed = results.samples.index[~results.samples["usable"]]
    return column.value in LEVEL_VALUES and column.label in failed


def build_group_columns(results: Results, value: str, samples: Sequence[str]) -> list[ResultColumn]:
    """Return a column per group, from those of `samples` that are usable."""
    columns = build_sample_columns(results, value, samples)
    if value in SAMPLE_INDEPENDENT_VALUES:
        return columns
    groups: dict[str, list[ResultColumn]] = {}
    for member in columns:
        if results.samples.at[member.label, "usable"]:
            groups.setdefault(str(results.samples.at[member.label, "group"]), []).append(member)
    if (levels := results.levels) is not None and value != "depth":
        from methquant.results.oxbs_columns import build_group_mark_column

        members_by_group = {
            group: [member.label for member in members] for group, members in groups.items()
        }
        return [
            build_group_mark_column(levels, value, *group) for group in members_by_group.items()
        ]
    return [ResultColumn.from_member_mean(group, members) for group, members in groups.items()]
