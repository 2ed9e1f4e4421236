from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from methquant.cli.annotate import Annotate
from methquant.cli.framework.pipeline import Pipeline, show_progress
from methquant.cli.framework.published import publish_libraries
from methquant.cli.genome import IndexGenome
from methquant.cli.oxbs.array_options import ArrayOptions
from methquant.cli.oxbs.check import ASSAY_COLUMNS, OxbsCheckOptions
from methquant.cli.oxbs.conversion import OxbsConversion
from methquant.cli.oxbs.diff import OxbsDiff
from methquant.cli.oxbs.estimate import EstimateOptions, OxbsEstimate
from methquant.cli.oxbs.findings import suppress_findings
from methquant.cli.oxbs.import_calls import CallOptions, OxbsImport
from methquant.core.parallel import map_in_threads

if TYPE_CHECKING:
    from methquant.cli.framework.workspace import Workspace
    from methquant.io.inputs.sample_sheet import Sheet

_MAX_CONCURRENT_IMPORTS = 3  # One of 56 million cytosines takes 0.9 GB while it is imported.

_Library = tuple[str, str, tuple[Path, ...]]


@dataclass(frozen=True, kw_only=True)
class OxbsRun(Pipeline):
    """From BS and oxBS calls, alignments or arrays to 5mC, 5hmC, differences and a report.

    The sample sheet has the columns sample_name and group, one for each assay (bs, oxbs, tab,
    emseq, ace, taps, tapsb, caps or nanopore), and any covariates. Paths are relative to the
    sheet. Arrays need no sheet.

    Example:
      methquant oxbs run --samples samples.csv --controls controls.bed --outdir results
      methquant oxbs run --bs-beta bs_beta.tsv --oxbs-beta oxbs_beta.tsv \\
        --bs-total bs_total.tsv --oxbs-total oxbs_total.tsv --outdir results
    """

    call_options: CallOptions
    array_options: ArrayOptions
    estimate_options: EstimateOptions
    check_options: OxbsCheckOptions

    @suppress_findings()
    def run_stages(self, workspace: Workspace) -> list[str]:
        from methquant.report.oxbs_summary import summarize_differences, summarize_levels

        sheet = self.check_options.read_validated_sheet(has_arrays=self.array_options.has_arrays)
        libraries = self._list_libraries(sheet)
        genome = None
        if self.call_options.genome:
            with show_progress("Reading the genome"):
                genome = workspace.run_stage(IndexGenome).output
        if self.array_options.has_arrays:
            with show_progress("Importing arrays"):
                calls = [
                    workspace.run_stage(
                        OxbsImport, idat=self.array_options.find_idat_files(), genome=None
                    ).output
                ]
        else:
            calls = self._import_libraries(workspace, libraries, genome)
            assert sheet
            publish_libraries(workspace, sheet, calls, "calls/{stem}.{assay}.calls.parquet")
        results = []
        if self.estimate_options.controls and not self.array_options.has_arrays:
            results.append(workspace.run_stage(OxbsConversion, calls=calls).output)
        with show_progress("Estimating 5mC and 5hmC"):
            options = EstimateOptions.from_settings(self)
            outputs = ("table", "summary", "detection")
            done = workspace.run_stage(OxbsEstimate, *outputs, options=options, calls=calls)
        results.append(done.output)
        for path in (*results, done.table, done.summary, done.detection):
            workspace.publish_result(path)
        summary = summarize_levels(done.output)
        if self.check_options.samples:
            with show_progress("Comparing groups"):
                tested = workspace.run_stage(OxbsDiff, levels=done.output).output
                results += self.annotate_comparisons(workspace, tested, ".sites.parquet", genome)
                self._annotate_sites(workspace, tested, genome)
            summary += summarize_differences(tested, self.check_options.diff.fdr)
        self.publish_presentation(workspace, results, self.check_options.samples, genome)
        return summary

    def _annotate_sites(self, workspace: Workspace, directory: Path, genome: Path | None) -> None:
        """Publish the significant sites again, with their genes and features."""
        options = self.annotate_options
        has_positions = not self.array_options.has_arrays or self.array_options.manifest
        if has_positions and (options.genes or options.islands or options.features):
            for path in sorted(directory.glob("*.significant.tsv")):
                done = workspace.run_stage(Annotate, genome=genome, regions=path)
                workspace.publish_result(done.output, f"{directory.name}/{path.name}")

    def _list_libraries(self, sheet: Sheet | None) -> list[_Library]:
        if sheet is None or self.array_options.has_arrays:
            return []
        files = {assay: sheet.files(assay) for assay in ASSAY_COLUMNS}
        sheet.require_distinct(files)
        return [(s, a, files[a][s]) for s in sheet.samples for a in files if s in files[a]]

    def _import_libraries(
        self, workspace: Workspace, libraries: list[_Library], genome: Path | None
    ) -> list[Path]:
        options = CallOptions.from_settings(self, genome=genome)

        def import_library(library: _Library) -> Path:
            values = dict(zip(("sample", "assay", "calls"), library, strict=True))
            return workspace.run_stage(OxbsImport, options=options, **values).output

        imported = []
        with show_progress("Importing", len(libraries)) as advance:
            for path in map_in_threads(import_library, libraries, at_once=_MAX_CONCURRENT_IMPORTS):
                imported.append(path)
                advance()
        return imported
