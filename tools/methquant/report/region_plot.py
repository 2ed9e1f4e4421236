"""The figure of one region or gene."""

from methquant.core.errors import InputError
from methquant.features.genes import Genes
from methquant.features.region_parser import find_region
from methquant.report.document import format_region
from methquant.report.figures.palette import Palette
from methquant.report.figures.region import plot_regions
from methquant.report.figures.region_views import build_region_views, select_view_file
from methquant.report.figures.style import LazyFigure
from methquant.results.columns import find_contig_ends, iter_interval_chunks
from methquant.results.result_set import Results


def list_contigs(results: Results) -> tuple[str, ...]:
    """Return the contigs that `plot_region` can draw."""
    return tuple(select_view_file(results).metadata.get("contigs", ()))


def plot_region(results: Results, region: str, *, genes: Genes | None = None) -> LazyFigure:
    """Plot the levels, coverage, called regions and genes of one region.

    Parameters
    ----------
    results
        Counts or levels, and any comparisons whose regions to shade.
    region
        1-based `CONTIG:START-END`, a contig, or the name or identifier of one of `genes`.
    genes
        Gene models to draw.

    Returns
    -------
    LazyFigure
        Its `render_image("png")` returns the bytes of a file; `svg` and `pdf` work too.
    """
    lengths = find_contig_ends(loci for _, loci in iter_interval_chunks(select_view_file(results)))
    span, gene = find_region(region, lengths, genes)
    location = format_region(span.contigs[span.contig[0]], span.start[0], span.end[0])
    views = build_region_views(results, span, [f"{gene}\n{location}".strip()], results.comparisons)
    if not any(len(profile.positions) for profile in views[0].profiles):
        raise InputError(f"the results have no values in {location}; choose another `region`")
    return plot_regions(views, Palette(results.samples), genes, panel_height=1.7)
