from .export import Selection as Selection
from .export import export_file as export_file
from .export import export_tracks as export_tracks
from .export_regions import read_export_regions as read_export_regions
from .result_set import Results as Results
