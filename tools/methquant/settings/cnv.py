"""Options of copy-number calling."""

from dataclasses import dataclass

from methquant.settings.base import Settings, declare_option
from methquant.settings.qsea import declare_chip, declare_published


@dataclass(frozen=True, kw_only=True)
class CnvSettings(Settings):
    published: bool = declare_published()
    chip: bool = declare_chip()
    normal_group: tuple[str, ...] = declare_option(
        (),
        "Group with normal copy number",
        "The group that others are measured against. By default, groups named like 'normal' or "
        "'control'; with none, GC content gives the baseline.",
        section="Copy number",
    )
