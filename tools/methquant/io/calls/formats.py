"""The text formats of methylation callers, as data, and their detection from the first lines."""

import codecs
import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path

from methquant.core.errors import InputError


@dataclass(frozen=True)
class CallFormat:
    """`columns` names the content of each leading column; `_` is not read.

    `row` matches a row whose cells are joined by single spaces. `origin` is the position of a
    contig's first base. `spans` maps each allowed end - start to the width of the site. `cpg`
    matches the contexts that mean CpG. `merges_onto_plus`: the caller can merge strands, and the
    only sign of it is the absence of minus rows. `max_cell_count` is set if the cells after
    `columns` may be empty.
    """

    name: str
    title: str
    columns: str
    row: str
    origin: int
    spans: Mapping[int, int] | None = None
    cpg: str = "CG"
    merges_onto_plus: bool = False
    max_cell_count: int = 0


_N = r"[-+]?[\d.,]+(?:[eE][-+]?\d+)?"
_LEVEL = rf"(?:{_N}|NA|-?[Nn]a[Nn])"
_COVERAGE = (
    "chrom position end percent methylated unmethylated",
    rf"\S+ {_N} {_N} {_LEVEL} {_N} {_N}",
)
_REPORT = (
    "chrom position strand methylated unmethylated context",
    rf"\S+ {_N} [-+] {_N} {_N} [A-Z]+(?: \S+)*",
)
_MODBAM2BED_NAME = r"(?:[456][a-z]+[ACGTU]|mod[ACGTUN]|Xao)"
_MODKIT_CODE = r"[mh](?:,[A-Z]+,\d+)?"


def _make_bedmethyl(name: str, title: str, columns: str, label: str, rest: str) -> CallFormat:
    """`columns` names column 4, then columns 10 and on; `label` and `rest` match 4, and 12 on."""
    label_column, *others = columns.split()
    columns = " ".join(["chrom position end", label_column, "_ strand _ _ _", *others])
    row = rf"\S+ {_N} {_N} {label} \S+ [-+.] \S+ \S+ \S+ {_N} {_LEVEL}{rest}"
    return CallFormat(name, title, columns, row, 0, {1: 1, 2: 2}, "CG|CpG")


# The first format that matches is taken. The rows may then select an alternative with the same
# columns: see `CallText`.
_FORMATS = (
    CallFormat("bismark", "Bismark coverage", *_COVERAGE, 1, {0: 1}),
    CallFormat("bismark-zero", "zero-based Bismark coverage", *_COVERAGE, 0, {1: 1}),
    CallFormat("bismark-merged", "Bismark merged CpG coverage", *_COVERAGE, 1, {1: 2}),
    CallFormat("bismark-merged-zero", "zero-based merged CpG coverage", *_COVERAGE, 0, {2: 2}),
    CallFormat("methyldackel", "MethylDackel bedGraph", *_COVERAGE, 0, {1: 1, 2: 2}),
    CallFormat("cytosine-report", "cytosine report", *_REPORT, 1, max_cell_count=10),
    CallFormat(
        "cytosine-report-zero", "zero-based cytosine report", *_REPORT, 0, max_cell_count=10
    ),
    CallFormat(
        "methylkit",
        "methylKit text",
        "_ chrom position strand total frequency_c frequency_t",
        # The strand is a letter, or else the identifier ends with the position.
        rf"(?:\S+ \S+ {_N} [FR]|\S+\D(\d+) \S+ \1 [-+*]|\S+ \S*[^\d\s]\S* {_N} [-+*])"
        rf" {_N} {_LEVEL} {_LEVEL}",
        1,
    ),
    CallFormat(
        "methylkit-table",
        "methylKit's methylRaw table",
        "chrom position end strand total methylated unmethylated",
        rf"\S+ {_N} {_N} [-+*] {_N} {_N} {_N}",
        1,
        {0: 1},
    ),
    _make_bedmethyl(
        "modkit",
        "modkit bedMethyl",
        "modification total percent methylated unmethylated other_modified",
        r"\S+",
        rf"(?: {_N}){{7}}",
    ),
    _make_bedmethyl(
        "modbam2bed",
        "modbam2bed's extended bedMethyl",
        "modification total percent unmethylated methylated _ _ other_modified",
        _MODBAM2BED_NAME,
        rf"(?: {_N}){{5}}",
    ),
    _make_bedmethyl(
        "modbam2bed",
        "modbam2bed's extended bedMethyl",
        "modification total percent unmethylated methylated",
        _MODBAM2BED_NAME,
        rf"(?: {_N}){{3,4}}",
    ),
    CallFormat(
        "modbam2bed",
        "modbam2bed's bedMethyl",
        "chrom position end modification valid_per_mille strand _ _ _ total percent",
        # In other bedMethyl files the score is the coverage, or 0.
        rf"\S+ {_N} {_N} {_MODBAM2BED_NAME} "
        rf"(?:([1-9]\d*) [-+.] \d+ \d+ 0,0,0 (?!\1 )\d+ {_N}|0 [-+.] \d+ \d+ 0,0,0 \d+ -?nan)",
        0,
        {1: 1, 2: 2},
    ),
    _make_bedmethyl(
        "bedmethyl",
        "bedMethyl",
        "modification total percent",
        rf"(?:{_MODBAM2BED_NAME}|{_MODKIT_CODE})",
        "",
    ),
    _make_bedmethyl(
        "bedmethyl", "gemBS bedMethyl", "_ total percent context", r"\S+", rf" C[A-Z]+ \S+ {_N}"
    ),
    _make_bedmethyl("bedmethyl", "bedMethyl", "context total percent", "(?:Cp?G|CH[GH])", ""),
    # Numbers after column 11 are counts of an unknown caller, which may contradict column 10.
    _make_bedmethyl(
        "bedmethyl", "bedMethyl", "_ total percent", r"\S+", r"(?: [^\d\s]\S*(?: \S+){0,2})?"
    ),
    CallFormat(
        "dnmtools",
        "dnmtools counts",
        "chrom position strand context fraction total",
        rf"\S+ {_N} [-+] (?:CpG|CHH|CXG|CCG|CHG|N)x? {_LEVEL} {_N}",
        0,
        cpg="CpGx?",
        merges_onto_plus=True,
    ),
    CallFormat(
        "bsmap",
        "BSMAP methratio",
        "chrom position strand context _ _ methylated total",
        rf"\S+ {_N} [-+] [A-Z]+ {_LEVEL}(?: {_N}){{3}}(?: \S+){{4}}",
        1,
        cpg="CG|..CG.|.CG..",  # Some versions print five bases around the site.
        merges_onto_plus=True,
    ),
    CallFormat(
        "cgmap",
        "CGmap",
        "chrom strand position context _ fraction methylated total",
        rf"\S+ [CG] {_N} \S+ \S+ {_LEVEL} {_N} {_N}",
        1,
    ),
    CallFormat(
        "allc",
        "allc",
        "chrom position strand context methylated total",
        rf"\S+ {_N} [-+] [ACGTN]{{2,}} {_N} {_N} \S+(?: \S+ \S+)?",
        1,
        cpg="CG.*",
    ),
)
FORMATS = {call_format.name: call_format for call_format in _FORMATS}
STRANDS = {"+": 1, "F": 1, "C": 1, "-": -1, "R": -1, "G": -1, ".": 0}

# DSS has four numeric columns, like bedGraph, so only its header identifies it.
_DSS = CallFormat("dss", "DSS table", "", "", 1)
_DSS_COLUMNS = {
    "chr": "chrom",
    "chrom": "chrom",
    "pos": "position",
    "n": "total",
    "x": "methylated",
}

_UNSUPPORTED_FORMATS = {
    rf"\S+ {_N} {_N} {_LEVEL}": (
        "is a four-column bedGraph, which lacks the read counts; give Bismark's .cov file, or "
        "MethylDackel's bedGraph made without --fraction, --counts or --logit. A DSS table needs "
        "its header, 'chr pos N X'"
    ),
    rf"\S+ [ACGTN] {_N} \S+ \S+(?: {_N}){{10}} \S+": "is an ATCGmap; give the CGmap beside it",
    rf"\S+ {_N} {_N} [-\w]+,[-\w]+,[ACGT] .*": (
        "holds the duplex patterns of `modkit pileup-hemi`; give the output of `modkit pileup`"
    ),
}
_SEARCHED_LINES = 200
_COMMENT = re.compile(r'"?#')
_TRACK = re.compile(r'(?m)^"?track.*?(CpG|CHG|CHH)?( merged)? methylation levels"')
_UNSIGNED = r"\d+\.?\d*(?:[eE][-+]?\d+)?"
_NUMBER_CELL = re.compile(rf'[\t,; ]"?{_UNSIGNED}"?(?=[\t,; ]|$)')


@dataclass(frozen=True)
class CallLayout:
    """How one file is written. `skipped_bytes` and `skipped_lines` lie above its first row."""

    format: CallFormat
    separator: str  # In addition to white space.
    cell_count: int
    has_row_names: bool  # As R's `write.table` adds them.
    skipped_bytes: int
    skipped_lines: int
    is_outside_cpg: bool  # The header states that no row is a CpG.

    @property
    def columns(self) -> list[str]:
        """The content of every cell of a row; `_` is not read."""
        named = (["_"] if self.has_row_names else []) + self.format.columns.split()
        cell_count = max(self.cell_count, self.format.max_cell_count)
        return named + ["_"] * (cell_count - len(named))

    @property
    def optional_cell_count(self) -> int:
        """The trailing cells that a row may lack, as Bismark's --ffs contexts at contig ends."""
        min_cell_count = min(self.cell_count, len(self.format.columns.split()) + 1)
        return len(self.columns) - min_cell_count if self.format.max_cell_count else 0


def detect_layout(path: Path, block: bytes, requested: str) -> CallLayout:
    """Find the first row that matches a format. `requested` is the value of `call_format`."""
    if block.startswith(b"IDAT\3"):
        raise InputError(f"{path} is an IDAT file; give arrays with `idat` and their `manifest`")
    headers: dict[int, str] = {}
    for index, line in enumerate(re.finditer(rb"([^\r\n]*)(?:\r\n|\r|\n)", block)):
        text = line[1].decode(errors="replace")
        if _COMMENT.match(text) or not text.strip():
            continue
        if layout := _match_row(path, text, headers, requested):
            return replace(layout, skipped_bytes=line.start(), skipped_lines=index)
        headers[index + 1] = text
        if len(headers) > _SEARCHED_LINES:
            break
    if block.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        raise InputError(f"{path} is UTF-16 text; save it as UTF-8, or give the caller's own file")
    has_numbers = any(map(_NUMBER_CELL.search, headers.values()))
    if len(headers) <= 1 and not has_numbers and b"\0" not in block:
        raise InputError(f"{path} holds no calls; check the step that wrote it")
    raise _make_unknown_format_error(f"{path} is")


def _split_cells(text: str, separator: str) -> list[str]:
    return re.sub(f'["{separator}]', " ", text).split()


def _match_row(path: Path, text: str, headers: dict[int, str], requested: str) -> CallLayout | None:
    for separator in " ;,":
        cells = _split_cells(text, separator)
        names = _split_cells(next(reversed(headers.values()), ""), separator)
        has_row_names = 0 < len(names) == len(cells) - 1 and cells[0].isdigit()
        for is_named in dict.fromkeys([False, has_row_names]):
            if candidates := _find_formats(path, cells[is_named:], names):
                _validate_headers(path, headers, cells[is_named])
                track = _TRACK.search("\n".join(headers.values()))
                call_format = _choose_format(candidates, cells[is_named:], bool(track), requested)
                is_outside_cpg = track is not None and track[1] in ("CHG", "CHH")
                return CallLayout(
                    call_format, separator, len(cells), is_named, 0, 0, is_outside_cpg
                )
    return None


def _validate_headers(path: Path, lines: dict[int, str], contig: str) -> None:
    """Reject a corrupt first row, which would otherwise be skipped as a header."""
    for line_number, text in lines.items():
        if len(_NUMBER_CELL.findall(text)) > (0 if text.startswith(contig) else 2):
            raise _make_unknown_format_error(f"{path}, line {line_number}: {text[:80]!r} is")


def _make_unknown_format_error(subject: str) -> InputError:
    return InputError(
        f"{subject} in no known format of methylation calls; give the output of Bismark, "
        "MethylDackel, methylKit, modkit, modbam2bed, gemBS, dnmtools, BSMAP, BS-Seeker2 or "
        "methylpy, a DSS table, or bisulfite alignments"
    )


def _find_formats(path: Path, cells: list[str], header: list[str]) -> list[CallFormat]:
    row = " ".join(cells)
    columns = [_DSS_COLUMNS.get(name.lower(), "_") for name in header]
    is_dss = sorted(name for name in columns if name != "_") == sorted(set(_DSS_COLUMNS.values()))
    if is_dss and len(cells) == len(columns):
        return [replace(_DSS, columns=" ".join(columns))]
    for pattern, problem in _UNSUPPORTED_FORMATS.items():
        if re.fullmatch(pattern, row):
            raise InputError(f"{path} {problem}")
    return [call_format for call_format in _FORMATS if re.fullmatch(call_format.row, row)]


def _choose_format(
    candidates: list[CallFormat], cells: list[str], has_track: bool, requested: str
) -> CallFormat:
    """Choose among formats with the same columns: by track line, span and `requested` name."""
    if FORMATS["methyldackel"] in candidates:
        if has_track:
            return FORMATS["methyldackel"]
        start, end = (float(cell) if re.fullmatch(_UNSIGNED, cell) else 0 for cell in cells[1:3])
        # If no format has this span, the reader reports the line.
        matching = [each for each in candidates if end - start in (each.spans or ())]
        candidates = matching or candidates[:1]
    return next((each for each in candidates if each.name == requested), candidates[0])
