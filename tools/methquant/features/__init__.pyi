from .annotation import Annotation as Annotation
from .annotation import annotate as annotate
from .enrichment import feature_enrichment as feature_enrichment
from .gene_sets import compute_gene_set_enrichment as compute_gene_set_enrichment
from .gene_sets import summarize_genes as summarize_genes
from .genes import Genes as Genes
from .islands import find_islands as find_islands
