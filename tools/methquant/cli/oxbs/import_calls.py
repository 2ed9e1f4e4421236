import logging
from dataclasses import dataclass
from pathlib import Path

from methquant.cli.framework.published import open_published_calls
from methquant.cli.framework.shared_options import (
    declare_allow_subset,
    declare_controls,
    declare_genome,
)
from methquant.cli.framework.stage import Stage
from methquant.cli.oxbs.array_options import ArrayOptions, declare_array_table
from methquant.core.errors import OptionError
from methquant.settings.assays import Assay
from methquant.settings.base import (
    declare_input_file,
    declare_option,
    declare_output_file,
)
from methquant.settings.calls import CallSettings
from methquant.settings.oxbs import SUBSET_HELP

log = logging.getLogger(__name__)

_ALIGNMENT_FORMATS = ("bam", "unsorted.bam", "qname_sorted.bam", "sam", "cram")


@dataclass(frozen=True, kw_only=True)
class CallOptions(CallSettings):
    controls: Path | None = declare_controls()
    genome: Path | None = declare_genome(
        None,
        "FASTA, 2bit or genome.parquet. It checks the positions, and gives Bismark coverage its "
        "strands so that they are merged. CRAM and alignments without XM tags need it.",
    )


@dataclass(frozen=True, kw_only=True)
class OxbsImport(Stage):
    """Bring one library's calls or alignments, or a study's arrays, into one format.

    Formats are detected by content, plain or gzipped: Bismark coverage and cytosine reports,
    MethylDackel, methylKit, DSS, bedMethyl, modkit, modbam2bed, dnmtools, BSMAP, CGmap and allc;
    alignments from Bismark, DRAGEN, BSBolt, bwa-meth, BISCUIT or BSMAP; array matrices, signal
    tables and IDATs.

    Example:
      methquant oxbs import --calls liver.bs.cov.gz --sample liver --assay bs --output calls.parquet
    """

    array_options: ArrayOptions
    call_options: CallOptions
    calls: tuple[Path, ...] = declare_input_file(
        (),
        "Methylation calls or alignments",
        "One library's calls or bisulfite alignments. Several files, such as lanes, are added up.",
        formats=("tabular", "tabular.gz", "txt", "bed", "bedgraph", "parquet", *_ALIGNMENT_FORMATS),
    )
    sample: str | None = declare_option(None, "Sample name", "The sample that --calls come from.")
    assay: Assay | None = declare_option(
        None,
        "Assay",
        "How the DNA of --calls was treated; nanopore for modkit bedMethyl of native DNA.",
    )
    samples: Path | None = declare_array_table(
        "Sample sheet", "Pairs arrays: its bs and oxbs columns name each sample's two."
    )
    allow_subset: bool = declare_allow_subset(SUBSET_HELP)
    output: Path = declare_output_file(
        ..., "Imported calls", "The calls or the arrays, as Parquet.", file_name="calls.parquet"
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        if bool(self.calls) == self.array_options.has_arrays:
            raise OptionError("give either --calls, or arrays such as --bs-beta and --oxbs-beta")
        if self.calls and not (self.sample and self.assay):
            raise OptionError(
                "--calls needs --sample and --assay; no file says how DNA was treated"
            )

    def run(self) -> None:
        if self.calls:
            self._import_calls()
        else:
            self.array_options.import_arrays(
                self.output, self.samples, allow_subset=self.allow_subset
            )

    def _import_calls(self) -> None:
        from methquant.io.calls.library import ImportedLibrary
        from methquant.io.stage_files.base import is_parquet
        from methquant.io.stage_files.calls import write_calls

        assert self.sample
        assert self.assay
        if any(map(is_parquet, self.calls)):
            published = open_published_calls(self.calls, self.call_options, self.assay)
            published.write_copy(self.output, self.sample)
            return
        library = ImportedLibrary(
            self.calls,
            self.assay,
            self.call_options,
            self.call_options.genome,
            self.call_options.controls,
        )
        metadata = library.metadata | {
            "parameters": CallSettings.from_settings(self).get_parameters()
        }
        sites = write_calls(
            self.output, library, sample=self.sample, assay=self.assay, metadata=metadata
        )
        log.info("%s, %s: %s sites from %s", self.sample, self.assay, f"{sites:,}", library.summary)
