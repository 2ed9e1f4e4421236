"""The logger of a stage's closing summary. `oxbs run` disables it, and prints one at its end."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager

findings = logging.getLogger(__name__)


@contextmanager
def suppress_findings() -> Iterator[None]:
    findings.disabled = True
    try:
        yield
    finally:
        findings.disabled = False
