"""Rewrite methquant's messages in the terms of the Galaxy form and the history."""

import json
import re
from collections import ChainMap
from pathlib import Path

from datasets import history_names

LABELS_PATH = Path(__file__).with_name("labels.json")
_QUOTED_VALUE = r"(?<!\w)'[^'\n]*'(?!\w)"


def replace_cli_terms(text: str) -> str:
    """Refer to the sample sheet and to other commands as the forms do."""
    text = re.sub(r"(?<!Illumina )(?<!IDAT )\b([Ss]ample|[Tt]he) sheet", r"\1 table", text)
    return re.sub(r"`(?:methquant )?((?:qsea|oxbs) [a-z]+|genome)`", r"“methquant \1”", text)


def translate_message(text: str, command: str) -> str:
    """Replace options by field labels, and paths by history names. Quoted values stay as typed."""
    labels = json.loads(LABELS_PATH.read_bytes())
    # A message may refer to an option of an earlier stage.
    replacements = dict(ChainMap(labels[command], *labels.values()))
    for path, name in history_names.items():
        replacements |= dict.fromkeys((str(path), repr(str(path))), f"“{name}”")
    terms = "|".join(map(re.escape, sorted(replacements, key=len, reverse=True)))
    parts = re.split(rf"((?<![\w/-])(?:{terms})(?![\w-])|{_QUOTED_VALUE})", text)
    parts[::2] = map(replace_cli_terms, parts[::2])
    parts[1::2] = (replacements.get(part, part) for part in parts[1::2])
    return "".join(parts)
