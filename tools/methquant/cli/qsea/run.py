from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from methquant.cli.compare import Compare
from methquant.cli.framework.pipeline import Pipeline, show_progress
from methquant.cli.framework.published import publish_libraries
from methquant.cli.framework.shared_options import (
    get_cnv_file,
)
from methquant.cli.genome import IndexGenome
from methquant.cli.oxbs.import_calls import OxbsImport
from methquant.cli.qsea.blocks import QseaBlocks
from methquant.cli.qsea.calibrate import QseaCalibrate
from methquant.cli.qsea.check import QseaCheckOptions
from methquant.cli.qsea.cnv import CnvOptions, QseaCnv
from methquant.cli.qsea.count import CountOptions, QseaCount
from methquant.cli.qsea.deconvolve import QseaDeconvolve
from methquant.cli.qsea.dmr import QseaDmr
from methquant.cli.qsea.fragments import QseaFragments
from methquant.cli.qsea.methylation import QseaMethylation
from methquant.cli.qsea.normalize import NormalizeOptions, QseaNormalize
from methquant.cli.qsea.outliers import QseaOutliers
from methquant.cli.qsea.predict import QseaPredict
from methquant.core.parallel import map_in_threads
from methquant.settings.base import Settings
from methquant.settings.dmr import BlockSettings

if TYPE_CHECKING:
    from methquant.cli.framework.workspace import Workspace
    from methquant.io.inputs.sample_sheet import Sheet

_Files = tuple[Path, ...]
_MAX_CONCURRENT_LIBRARIES = 4  # Each holds its fragments in memory.


@dataclass(frozen=True, kw_only=True)
class QseaRun(Pipeline):
    """From alignments or counts to methylation levels, copy number, DMRs, tracks and a report.

    The sample sheet has the columns sample_name, file_name and group; then, if you have them,
    sex, input_file, fragment_length, bisulfite_file and any covariates. Paths start at the
    sheet's directory.

    Example:
      methquant qsea run --samples samples.csv --genome genome.fa --outdir results
      methquant qsea run --samples samples.csv --counts counts.tsv.gz --outdir results \\
        --design '~ patient + group' --contrast group:Tumor:Normal
    """

    count_options: CountOptions
    block_options: BlockSettings
    check_options: QseaCheckOptions
    cnv_options: CnvOptions
    normalize_options: NormalizeOptions

    def run_stages(self, workspace: Workspace) -> list[str]:
        from methquant.io.inputs.fastq_columns import raise_if_fastq
        from methquant.report.qsea_summary import format_closing_summary

        sheet = self.check_options.read_validated_sheet(
            has_counts=bool(self.normalize_options.counts),
            has_genome=bool(self.normalize_options.genome),
        )
        columns = [] if self.normalize_options.counts else ["file_name", "input_file"]
        if columns:
            raise_if_fastq(sheet)
        files = {column: sheet.files(column) for column in [*columns, "bisulfite_file"]}
        for sample, paths in files.get("input_file", {}).items():
            sheet.require_distinct(files | {"input_file": {sample: paths}})
        genome = None
        if self.normalize_options.genome:
            with show_progress("Reading the genome"):
                genome = workspace.run_stage(IndexGenome).output
        library, input_library = (
            self._count_libraries(workspace, sheet, files, genome)
            if genome and not self.normalize_options.counts
            else ((), ())
        )
        publish_libraries(workspace, sheet, library, "libraries/{stem}.library.parquet")
        publish_libraries(workspace, sheet, input_library, "libraries/{stem}.input_library.parquet")
        cohort: dict[str, Any] = {"library": library, "input_library": input_library}
        cnv = None
        with show_progress("Normalising"):
            uses_baseline = bool(
                self.check_options.liquid_biopsy.panel and not self.normalize_options.cnv
            )
            if not uses_baseline and (library or get_cnv_file(self.normalize_options.cnv)):
                cnv = workspace.run_stage(QseaCnv, **cohort).output
            normalized = workspace.run_stage(
                QseaNormalize,
                *(["cnv_output"] if uses_baseline else []),
                genome=genome,
                cnv=cnv or self.normalize_options.cnv,
                **cohort,
            )
            counts, cnv = normalized.output, cnv or normalized.cnv_output
        with show_progress("Calibrating"):
            bisulfite = self._import_bisulfite(workspace, files["bisulfite_file"], genome)
            publish_libraries(workspace, sheet, bisulfite, "calls/{stem}.bs.calls.parquet")
            fitted = workspace.run_stage(
                QseaCalibrate, "libraries", counts=counts, bisulfite=bisulfite
            )
        study: dict[str, Any] = {"counts": counts, "profiles": fitted.output}
        results = [path for path in (counts, fitted.output, cnv) if path]
        for path in (*results, fitted.libraries):
            workspace.publish_result(path)
        if not self.normalize_options.chip:
            with show_progress("Estimating methylation"):
                outputs = ["cpg_output"] if self.check_options.methylation.per_cpg else []
                levels = workspace.run_stage(QseaMethylation, *outputs, genome=genome, **study)
            results.append(levels.output)
            workspace.publish_result(levels.output)
            workspace.publish_result(levels.cpg_output)
            if bisulfite or self.check_options.compare.expression:
                compared = workspace.run_stage(
                    Compare, methylation=levels.output, bisulfite=bisulfite
                )
                workspace.publish_result(compared.output)
                results += sorted(compared.output.iterdir())
            results += self._analyze_liquid_biopsy(workspace, study, levels.output, library)
        with show_progress("Comparing groups"):
            tested = workspace.run_stage(QseaDmr, **study).output
            results += self.annotate_comparisons(workspace, tested, ".windows.parquet", genome)
            if not self.normalize_options.chip:
                blocks = workspace.run_stage(QseaBlocks, **study).output
                workspace.publish_result(blocks, tested.name)
                results += sorted(blocks.iterdir())
        self.publish_presentation(
            workspace, [*results, *library], self.check_options.samples, genome
        )
        return format_closing_summary(counts, tested, self.check_options.dmr.fdr)

    def _analyze_liquid_biopsy(
        self, workspace: Workspace, study: dict[str, Any], methylation: Path, library: _Files
    ) -> list[Path]:
        """Run and publish the stages whose inputs were given; return the files to report."""
        options, counts = self.check_options.liquid_biopsy, study["counts"]
        results, features = [], None
        with show_progress("Analysing each sample"):
            if options.panel:
                outliers = workspace.run_stage(QseaOutliers, counts=counts, methylation=methylation)
                workspace.publish_result(outliers.output)
                results += sorted(outliers.output.iterdir())
            tables = []
            if options.deconvolve.reference_counts or options.deconvolve.atlas:
                tables.append(workspace.run_stage(QseaDeconvolve, **study).output)
            if options.short_fragments:
                features = workspace.run_stage(QseaFragments, library=library).output
            if options.model:
                predictions = workspace.run_stage(
                    QseaPredict, counts=counts, fragment_features=features
                )
                tables.append(predictions.output)
        for path in (*tables, features):
            workspace.publish_result(path)
        return [*results, *tables]

    def _count_libraries(
        self, workspace: Workspace, sheet: Sheet, files: dict[str, dict[str, _Files]], genome: Path
    ) -> tuple[_Files, _Files]:
        """Return the counted enriched libraries, and the counted input libraries."""
        enriched, inputs = files["file_name"], files["input_file"]
        if self.normalize_options.cnv and not self.normalize_options.sequence_preference:
            inputs = {}  # No stage would read the input libraries.
        jobs = [*enriched.items(), *inputs.items()]
        self.count_options.check_alignments([path for _, paths in jobs for path in paths], genome)

        def count_library(job: tuple[str, _Files]) -> Path:
            sample, alignments = job
            length = sheet.get_fragment_length(sample) or self.count_options.fragment_length
            return workspace.run_stage(
                QseaCount,
                sample=sample,
                alignments=alignments,
                genome=genome,
                fragment_length=length,
            ).output

        # Scheduling the largest jobs first minimises the idle time of the last cores.
        queue = sorted(jobs, key=lambda job: -sum(path.stat().st_size for path in job[1]))
        counted = {}
        with show_progress("Counting", len(jobs)) as advance:
            paths = map_in_threads(count_library, queue, at_once=_MAX_CONCURRENT_LIBRARIES)
            for job, path in zip(queue, paths, strict=True):
                counted[job] = path
                advance()
        in_order = tuple(counted[job] for job in jobs)
        return in_order[: len(enriched)], in_order[len(enriched) :]

    def _import_bisulfite(
        self, workspace: Workspace, files: dict[str, _Files], genome: Path | None
    ) -> _Files:
        def import_calls(sample: str) -> Path:
            values = {"calls": files[sample], "sample": sample, "assay": "bs", "genome": genome}
            return workspace.run_stage(OxbsImport, options=Settings(), **values).output

        return tuple(map_in_threads(import_calls, list(files), at_once=_MAX_CONCURRENT_LIBRARIES))
