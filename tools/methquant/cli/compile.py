import logging
import pkgutil
from dataclasses import dataclass
from importlib import import_module

import methquant
from methquant.cli.framework.stage import Stage

log = logging.getLogger(__name__)


@dataclass(frozen=True, kw_only=True)
class Compile(Stage):
    """Compile the numerical kernels now, so that no later command has to.

    Otherwise each is compiled, and kept, when it is first used. Run this once in an
    installation that its users cannot write to.

    Example:
      methquant compile
    """

    def run(self) -> None:
        from methquant.core.jit import KERNELS

        for module in pkgutil.walk_packages(methquant.__path__, "methquant."):
            if not module.name.endswith("__main__"):
                import_module(module.name)
        for kernel in KERNELS:
            kernel.compile()
        log.info("%d kernels are ready", len(KERNELS))
