"""Publishing each library's counts or calls, and taking them back in a later batch."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from methquant.settings.calls import CallSettings
from methquant.settings.count import CountSettings

if TYPE_CHECKING:
    from methquant.cli.framework.workspace import Workspace
    from methquant.cli.oxbs.import_calls import CallOptions
    from methquant.cli.qsea.count import CountOptions
    from methquant.io.inputs.sample_sheet import Sheet
    from methquant.io.stage_files.reuse import PublishedLibrary


def publish_libraries(
    workspace: Workspace, sheet: Sheet, paths: Sequence[Path], template: str
) -> None:
    """Publish stage files as `template`, which may use `{stem}` (the sample) and `{assay}`."""
    from methquant.io.stage_files.base import StageFile
    from methquant.io.tables.writer import make_unique_file_stems

    stems = dict(zip(sheet.samples, make_unique_file_stems(sheet.samples), strict=True))
    for path in paths:
        metadata = StageFile(path).metadata
        name = template.format(stem=stems[metadata["sample"]], assay=metadata.get("assay"))
        workspace.publish_result(path, name)


def validate_published_settings(paths: Sequence[Path], options: CountOptions) -> None:
    """Check the published counts among `paths`, so that a run fails before it counts the others."""
    from methquant.io.stage_files.base import is_parquet
    from methquant.io.stage_files.library import LIBRARY
    from methquant.io.stage_files.reuse import PublishedLibrary

    # The sheet may give each sample a fragment length of its own.
    settings = CountSettings.from_settings(options, fragment_length=None)
    for path in filter(is_parquet, paths):
        PublishedLibrary([path], LIBRARY).validate_settings(settings)


def open_published_counts(
    paths: Sequence[Path], options: CountOptions, genome_path: Path
) -> PublishedLibrary:
    """Open a library.parquet, which must be what counting with `options` would give."""
    from methquant.io.reference.genome import read_genome
    from methquant.io.stage_files.library import LIBRARY
    from methquant.io.stage_files.reuse import PublishedLibrary
    from methquant.io.tables.bed import read_bed
    from methquant.qsea.counting.grid import Grid

    library, settings = PublishedLibrary(paths, LIBRARY), CountSettings.from_settings(options)
    library.validate_settings(settings)
    genome = read_genome(genome_path)
    library.validate_metadata("genome", genome.digest, "another --genome")
    regions, blacklist = (
        read_bed(path, genome.contigs) if path else None
        for path in (options.regions, options.blacklist)
    )
    grid = Grid(genome, settings, regions, blacklist).build_windows().compute_digest()
    library.validate_metadata("grid", grid, "other --regions, --blacklist or --contigs")
    return library


def open_published_calls(
    paths: Sequence[Path], options: CallOptions, assay: str
) -> PublishedLibrary:
    """Open a calls.parquet, which must be what importing with `options` would give."""
    from methquant.io.inputs.controls import read_controls
    from methquant.io.reference.genome import read_genome
    from methquant.io.stage_files.calls import CALLS
    from methquant.io.stage_files.reuse import PublishedLibrary

    library = PublishedLibrary(paths, CALLS)
    library.validate_metadata("assay", assay, f"--assay {library.metadata['assay']} (now {assay})")
    library.validate_settings(CallSettings.from_settings(options))
    genome = options.genome and read_genome(options.genome).digest
    library.validate_metadata("genome", genome, "another --genome")
    controls = options.controls and read_controls(options.controls).spans.compute_digest()
    library.validate_metadata("controls", controls, "other --controls")
    return library
