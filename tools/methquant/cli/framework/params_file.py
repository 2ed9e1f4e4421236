"""The YAML file behind `--params`."""

import difflib
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from methquant.core.errors import OptionError
from methquant.settings.base import Option


def read_params(path: Path, options: Mapping[str, Option]) -> dict[str, Any]:
    """Option values as the text that was typed, for click to convert as it does arguments."""
    import yaml

    class TextLoader(yaml.BaseLoader):
        """Keeps a sample called `001` or `no` as typed. Only a bare null has a meaning."""

    TextLoader.add_implicit_resolver("!unset", re.compile("^(~|null|)$"), ["~", "n", ""])
    TextLoader.add_constructor("!unset", lambda _loader, _node: None)
    try:
        document = yaml.load(path.read_bytes(), TextLoader) or {}
    except yaml.YAMLError as error:
        raise OptionError(f"{path} is not valid YAML: {' '.join(str(error).split())}") from error
    if not isinstance(document, dict):
        raise OptionError(f"{path}: write one 'option: value' per line")
    if "versions" in document and isinstance(document.get("parameters"), dict):  # A run.yaml.
        document = {"outdir": str(path.parent)} | document["parameters"]
    values = {}
    for key, value in document.items():
        name = key.strip().lstrip("-").replace("-", "_").lower()
        if name not in options and name not in ("threads", "quiet"):
            matches = difflib.get_close_matches(name, list(options), n=1)
            hint = f"did you mean '{matches[0]}'?" if matches else "see --help"
            raise OptionError(f"{path}: this command has no option '{key}'; {hint}")
        if value is None:
            continue
        multiple = name in options and options[name].multiple
        items = value if multiple and isinstance(value, list) else [value]
        if not all(isinstance(item, str) for item in items):
            raise OptionError(f"{path}: '{key}' takes plain text; put its value in quotes")
        values[name] = items if multiple else value
    return values
