"""What `qsea run` and `oxbs run` share."""

import logging
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

import click

from methquant.cli.annotate import Annotate, AnnotateOptions
from methquant.cli.export import Export
from methquant.cli.framework.stage import Stage
from methquant.cli.report import Report, ReportOptions
from methquant.core.parallel import map_in_threads
from methquant.settings.base import declare_option, declare_output_directory
from methquant.settings.calibration import EvidenceSettings

if TYPE_CHECKING:
    from methquant.cli.framework.workspace import Workspace


@dataclass(frozen=True, kw_only=True)
class Pipeline(Stage):
    """A chain of stages, in one process, into one directory."""

    annotate_options: AnnotateOptions
    report_options: ReportOptions
    outdir: Path = declare_output_directory(
        ...,
        "Results",
        "Directory for the results. A second run reuses the stages that are still valid.",
        file_name="results",
    )
    no_tracks: bool = declare_option(
        False,
        "Skip the browser tracks",
        "Write no bigWig tracks and no IGV session.",
        section="Outputs",
    )
    no_report: bool = declare_option(
        False,
        "Skip the report",
        "Write no report, workbook, PCA table or MultiQC content.",
        section="Outputs",
    )
    pdf_report: bool = declare_option(
        False, "Report as PDF too", "Also write the report as report.pdf.", section="Outputs"
    )

    def run_stages(self, workspace: Workspace) -> list[str]:
        """Run and publish the stages, and return the lines of the closing summary."""
        raise NotImplementedError

    def annotate_comparisons(
        self, workspace: Workspace, directory: Path, tests_suffix: str, genome: Path | None
    ) -> list[Path]:
        """Publish a directory of comparisons with its regions annotated, and return the files.

        Each comparison is a NAME.regions.tsv, beside a file whose name ends in `tests_suffix`.
        """
        files = {path.name: path for path in sorted(directory.iterdir())}
        options = self.annotate_options
        if genome or options.genes or options.islands or options.features:
            for path in sorted(directory.glob("*.regions.tsv")):
                name = path.name.removesuffix(".regions.tsv")
                stage = workspace.run_stage(
                    Annotate,
                    "enrichment",
                    "gene_summary",
                    "gene_set_enrichment",
                    genome=genome,
                    regions=path,
                    tests=files[name + tests_suffix],
                )
                outputs = sorted(stage.output.parent.iterdir())
                files |= {f"{name}.{output.name}": output for output in outputs}
        for name, path in files.items():
            workspace.publish_result(path, f"{directory.name}/{name}")
        return list(files.values())

    def publish_presentation(
        self, workspace: Workspace, results: list[Path], samples: Path | None, genome: Path | None
    ) -> None:
        """Write and publish the requested report and tracks, in parallel."""
        inputs = {"result": tuple(path for path in results if path.exists()), "samples": samples}

        def write_report() -> list[Path | None]:
            outputs = ["figures", "multiqc", "workbook", "pca"]
            if self.pdf_report:
                outputs.append("pdf")
            stage = workspace.run_stage(Report, *outputs, options=self, **inputs)
            return [stage.output, *(getattr(stage, name) for name in outputs)]

        def write_tracks() -> list[Path | None]:
            stage = workspace.run_stage(
                Export,
                "tracks",
                options=EvidenceSettings.from_settings(self),
                genome=genome,
                **inputs,
            )
            return [stage.tracks]

        is_skipped = {write_report: self.no_report, write_tracks: self.no_tracks}
        jobs = [job for job, skipped in is_skipped.items() if not skipped]
        with show_progress("Writing the report and tracks"):
            for paths in map_in_threads(lambda job: job(), jobs):
                for path in paths:
                    workspace.publish_result(path)

    def execute(self) -> None:
        from methquant.cli.framework.workspace import Workspace

        self.check_paths()
        with Workspace(self.outdir, self) as workspace:
            summary = self.run_stages(workspace)
        click.echo("\n".join([*summary, f"Results are in {self.outdir}"]))


@contextmanager
def show_progress(title: str, steps: int = 1) -> Iterator[Callable[[], object]]:
    """On a terminal, show what is under way. Call the result after each of its `steps`."""
    log = logging.getLogger("methquant")
    if not (sys.stderr.isatty() and log.isEnabledFor(logging.INFO)):
        yield lambda: None
        return
    from tqdm import tqdm
    from tqdm.contrib.logging import logging_redirect_tqdm

    shape = "{desc} {bar:20} {n}/{total} [{elapsed}<{remaining}]" if steps > 1 else "{desc} …"
    with (
        logging_redirect_tqdm([log]),
        tqdm(desc=title, total=steps, leave=False, bar_format=shape) as bar,
    ):
        yield bar.update
