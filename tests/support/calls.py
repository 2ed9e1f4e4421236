"""One set of calls, written as each caller would write it."""

import re
from dataclasses import dataclass

import numpy as np

from tests.support.reads import format_fasta, generate_sequence


@dataclass(frozen=True)
class Cytosine:
    chrom: str
    base: int  # Counting from 1.
    strand: str
    context: str
    m: int
    n: int

    @property
    def percent(self):
        return 100 * self.m / self.n if self.n else 0

    @property
    def cpg_start(self):
        return self.base - (1 if self.strand == "+" else 2)


SEQUENCES = {"chr2": generate_sequence(4000, seed=1), "chr10": generate_sequence(3000, seed=2)}


def write_genome(directory, sequences=SEQUENCES):
    path = directory / "genome.fa"
    path.write_text(format_fasta(sequences))
    return path


def simulate_cytosines(*, contexts=("CG",), seed=0, sequences=SEQUENCES):
    """Every cytosine of these contexts, some of them without reads."""
    random, cytosines = np.random.default_rng(seed), []
    for chrom, sequence in sequences.items():
        for match in re.finditer("[CG]", sequence):
            index, plus = match.start(), match[0] == "C"
            cpg = (
                sequence[index : index + 2] == "CG"
                if plus
                else sequence[index - 1 : index + 1] == "CG"
            )
            if (context := "CG" if cpg else "CHH") in contexts:
                n = int(random.integers(0, 30))
                m = int(random.binomial(n, 0.7 if cpg else 0.01))
                cytosines.append(Cytosine(chrom, index + 1, "+" if plus else "-", context, m, n))
    return cytosines


def merge_strands(calls):
    """Each CpG's two strands as one call on its C."""
    sums = {}
    for c in calls:
        m, n = sums.get((c.chrom, c.cpg_start), (0, 0))
        sums[c.chrom, c.cpg_start] = (m + c.m, n + c.n)
    return [Cytosine(chrom, index + 1, "+", "CG", m, n) for (chrom, index), (m, n) in sums.items()]


def as_sites(calls, width):
    return [(c.chrom, c.base - 1, c.base - 1 + width, c.m, c.n) for c in calls if c.n]


def extract_rows(calls):
    """What was read, in the form of `as_sites`."""
    return list(calls.to_frame().iloc[:, :5].itertuples(index=False, name=None))


def _make_coverage_formatter(start, end, percent=lambda c: f"{c.percent:.15g}"):
    return lambda c: (c.chrom, c.base + start, c.base + end, percent(c), c.m, c.n - c.m)


def _make_report_formatter(shift):
    return lambda c: (c.chrom, c.base + shift, c.strand, c.m, c.n - c.m, c.context, "CNN")


def _format_bed9(c, name):
    return c.chrom, c.base - 1, c.base, name, c.n, c.strand, c.base - 1, c.base, "255,0,0"


def _format_fraction(c):
    return f"{c.percent / 100:.6g}"


def _format_dnmtools(c):
    return c.chrom, c.base - 1, c.strand, c.context.replace("CG", "CpG"), _format_fraction(c), c.n


def _format_methylkit(c):
    levels = (f"{c.percent:6.2f}", f"{100 - c.percent:6.2f}")
    return f"{c.chrom}.{c.base}", c.chrom, c.base, "FR"[c.strand == "-"], c.n, *levels


def _format_bsmap(c):
    """The ratio comes from a depth that is adjusted for variants, and lies below the counts."""
    adjusted = ("1.000", f"{c.m * 0.9:.2f}")
    return c.chrom, c.base, c.strand, c.context, *adjusted, c.m, c.n, "NA", "NA", 0.1, 1.0


def _format_cgmap(c):
    return c.chrom, "CG"[c.strand == "-"], c.base, c.context, "CN", _format_fraction(c), c.m, c.n


def _format_allc(c):
    return c.chrom[3:], c.base, c.strand, "CGT" if c.context == "CG" else "CAT", c.m, c.n, 1


def _truncate_percent(c):
    return int(c.percent)


_TRACK = 'track type="bedGraph" description="x CpG{} methylation levels"\n'
_BSMAP = "chr pos strand context ratio eff_CT_count C_count CT_count rev_G rev_GA low high\n"
# The header, and the cells of a row.
WRITERS = {
    "bismark": ("", _make_coverage_formatter(0, 0)),
    "bismark-zero": ("", _make_coverage_formatter(-1, 0)),
    "bismark-merged": ("", _make_coverage_formatter(0, 1, lambda c: f"{c.percent:.6f}")),
    "bismark-merged-zero": ("", _make_coverage_formatter(-1, 1)),
    "methyldackel": (_TRACK.format(""), _make_coverage_formatter(-1, 0, _truncate_percent)),
    "methyldackel-merged": (
        _TRACK.format(" merged"),
        _make_coverage_formatter(-1, 1, _truncate_percent),
    ),
    "cytosine-report": ("", _make_report_formatter(0)),
    "cytosine-report-zero": ("", _make_report_formatter(-1)),
    "methylkit": ("chrBase\tchr\tbase\tstrand\tcoverage\tfreqC\tfreqT\n", _format_methylkit),
    "bedmethyl": ("", lambda c: (*_format_bed9(c, "x"), c.n, round(c.percent))),
    "bedmethyl-gembs": (
        "track name=x\n",
        lambda c: (*_format_bed9(c, "x"), c.n, c.percent, "CG", "CG", 9),
    ),
    "modkit": (
        "",
        lambda c: (*_format_bed9(c, "m"), f"{c.n} {c.percent:.2f} {c.m} {c.n - c.m} 0 0 0 0 0"),
    ),
    "dnmtools": ("#DNMTOOLS 1.4\n#chr2 4000\n#\n", _format_dnmtools),
    "dnmtools-merged": ("", _format_dnmtools),
    "bsmap": (_BSMAP.replace(" ", "\t"), _format_bsmap),
    "cgmap": ("", _format_cgmap),
    "allc": ("", _format_allc),
}


def call_text(kind, calls):
    header, cells = WRITERS[kind]
    calls = merge_strands(calls) if "merged" in kind else calls
    return header + "".join("\t".join(map(str, cells(c))) + "\n" for c in calls)


def write_text(directory, kind, calls, name=None):
    """Under a name that says nothing, as in Galaxy."""
    path = directory / (name or f"{len(list(directory.iterdir()))}.dat")
    path.write_text(call_text(kind, calls))
    return path
