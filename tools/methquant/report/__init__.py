"""The report of a study as HTML, PDF and a workbook, and plots of regions."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
