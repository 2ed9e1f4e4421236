"""The array inputs of `oxbs import`, `oxbs estimate` and `oxbs run`."""

import logging
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from methquant.cli.framework.shared_options import TABLE_FORMATS
from methquant.core.errors import format_items
from methquant.settings.arrays import ARRAYS_SECTION, ArraySettings
from methquant.settings.base import declare_input_file, get_options

log = logging.getLogger(__name__)

_ANNOTATION_FILES = ("manifest", "probe_mask")


def declare_array_table(label: str, help: str, default: object = None) -> Any:
    return declare_input_file(default, label, help, formats=TABLE_FORMATS, section=ARRAYS_SECTION)


@dataclass(frozen=True, kw_only=True)
class ArrayOptions(ArraySettings):
    bs_beta: Path | None = declare_array_table(
        "BS betas", "Probes × samples: BS betas from 0 to 1."
    )
    oxbs_beta: Path | None = declare_array_table("oxBS betas", "Probes × samples: oxBS betas.")
    bs_total: Path | None = declare_array_table(
        "BS total intensities", "Probes × samples: M + U + 100 of the BS arrays."
    )
    oxbs_total: Path | None = declare_array_table(
        "oxBS total intensities", "Probes × samples: M + U + 100 of the oxBS arrays."
    )
    bs_methylated: Path | None = declare_array_table(
        "BS methylated intensities", "Probes × samples: M of the BS arrays, in place of betas."
    )
    bs_unmethylated: Path | None = declare_array_table(
        "BS unmethylated intensities", "Probes × samples: U of the BS arrays."
    )
    oxbs_methylated: Path | None = declare_array_table(
        "oxBS methylated intensities", "Probes × samples: M of the oxBS arrays."
    )
    oxbs_unmethylated: Path | None = declare_array_table(
        "oxBS unmethylated intensities", "Probes × samples: U of the oxBS arrays."
    )
    array_table: tuple[Path, ...] = declare_array_table(
        "Table of BS and oxBS arrays",
        "A GEO or GenomeStudio signal table, or a matrix of betas, with arrays of either "
        "treatment.",
        default=(),
    )
    idat: tuple[Path, ...] = declare_input_file(
        (),
        "IDAT files",
        "A red or green IDAT file; needs --manifest. With none, those in the directory of "
        "--idat-sheet are read.",
        formats=("idat",),
        section=ARRAYS_SECTION,
    )
    idat_sheet: Path | None = declare_array_table(
        "Illumina sample sheet", "Names the IDAT pairs by their Sentrix ID and position."
    )
    manifest: Path | None = declare_array_table(
        "Array manifest",
        "Illumina's CSV manifest or a table like it: gives probes their coordinates, and IDAT "
        "addresses their probes.",
    )
    probe_mask: Path | None = declare_array_table(
        "Probe mask",
        "Probes to leave out: a list of IDs, or a table with a column such as MASK_general.",
    )

    @property
    def has_arrays(self) -> bool:
        return bool(self._get_files().keys() - set(_ANNOTATION_FILES))

    def _get_files(self) -> dict[str, Any]:
        inputs = (name for name, o in get_options(ArrayOptions).items() if o.role == "input")
        return {name: getattr(self, name) for name in inputs if getattr(self, name)}

    def find_idat_files(self) -> tuple[Path, ...]:
        """Return `idat`, or else the IDAT files in and below the directory of `idat_sheet`."""
        if self.idat or self.idat_sheet is None:
            return self.idat
        paths = self.idat_sheet.parent.rglob("*.[iI][dD][aA][tT]*")
        return tuple(sorted(p for p in paths if p.name.lower().endswith((".idat", ".idat.gz"))))

    def import_arrays(self, output: Path, samples: Path | None, *, allow_subset: bool) -> None:
        """Read the arrays, paired by the sheet `samples`, and write them to `output`."""
        from methquant.io.arrays.reader import read_arrays
        from methquant.io.stage_files.arrays import write_arrays

        parameters = ArraySettings.from_settings(self).get_parameters()
        files: dict[str, Any] = self._get_files() | {"idat": self.find_idat_files()}
        arrays = read_arrays(samples=samples, allow_subset=allow_subset, **files, **parameters)
        inputs = self.get_paths("input").items()
        names = [p.name for name, paths in inputs if name not in _ANNOTATION_FILES for p in paths]
        write_arrays(output, arrays, source=format_items(names, 2), parameters=parameters)
        log.info("%s probes in %d pairs of arrays", f"{len(arrays):,}", len(arrays.samples))
