import logging
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from methquant.cli.qsea.comparison import ComparingStage
from methquant.settings.base import declare_output_directory
from methquant.settings.dmr import BlockSettings

if TYPE_CHECKING:
    from methquant.io.stage_files.base import StageFile
    from methquant.qsea.dmr.find import GroupComparison

log = logging.getLogger(__name__)


@dataclass(frozen=True, kw_only=True)
class QseaBlocks(ComparingStage):
    """Find large hypomethylated blocks, as tumours have them.

    Each contrast gives NAME.blocks.tsv. With one group, or no replicates, the command says so
    and leaves the directory empty.

    Example:
      methquant qsea blocks --counts counts.parquet --profiles profiles.parquet \\
        --samples samples.csv --output blocks
    """

    settings: BlockSettings
    output: Path = declare_output_directory(
        ..., "Hypomethylated blocks", "Directory for the tables of blocks.", file_name="blocks"
    )

    def explain(self, reason: Exception) -> None:
        # Not a warning: in a run, `qsea dmr` has given one already.
        log.info("no blocks are looked for: %s", reason)

    def compare(self, comparison: GroupComparison, counts: StageFile) -> None:
        from methquant.io.stage_files.tests import make_contrast_paths, write_regions
        from methquant.qsea.dmr.blocks import call_blocks

        paths = make_contrast_paths(self.output, comparison.contrasts, "blocks.tsv")
        for path, (contrast, blocks) in zip(
            paths, call_blocks(comparison, self.settings), strict=True
        ):
            write_regions(path, blocks, contrast)
