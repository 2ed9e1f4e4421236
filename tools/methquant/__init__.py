"""Absolute DNA methylation levels from MeDIP-seq (`qsea`) and oxidative bisulfite (`oxbs`)."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
