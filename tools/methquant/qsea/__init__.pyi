from .blocks import find_blocks as find_blocks
from .count import count_fragments as count_fragments
from .count import count_library as count_library
from .dmr import find_dmrs as find_dmrs
from .library import Library as Library
from .normalize import normalize as normalize
from .study import Study as Study
