from .bed import read_bed as read_bed
from .genome import read_genome as read_genome
from .library import read_library as read_library
from .reads import open_reads as open_reads
from .sheets import read_sheet as read_sheet
from .study import read_study as read_study
