"""One set of gene models, as each provider writes it."""

import gzip

import numpy as np
import pytest

from methquant import InputError
from methquant.io.reference.genes import read_genes

TRANSCRIPTS = [("ALPHA", "chr1", 1000, 5000, False), ("ALPHA", "chr1", 2000, 5000, False)]
TRANSCRIPTS += [("BETA", "chr2", 7000, 9000, True)]
EXONS = {("chr1", 1000, 1200), ("chr1", 2000, 2100), ("chr1", 4500, 5000), ("chr2", 7000, 9000)}

GENCODE = """##description: evidence-based annotation
chr1|HAVANA|gene|1001|5000|.|+|.|gene_id "G1.2"; gene_type "protein_coding"; gene_name "ALPHA";
chr1|HAVANA|transcript|1001|5000|.|+|.|gene_id "G1.2"; transcript_id "T1"; gene_name "ALPHA";
chr1|HAVANA|exon|1001|1200|.|+|.|gene_id "G1.2"; transcript_id "T1"; gene_name "ALPHA";
chr1|HAVANA|start_codon|1101|1103|.|+|0|gene_id "G1.2"; transcript_id "T1"; gene_name "ALPHA";
chr1|HAVANA|exon|4501|5000|.|+|.|gene_id "G1.2"; transcript_id "T1"; gene_name "ALPHA";
chr1|HAVANA|transcript|2001|5000|.|+|.|gene_id "G1.2"; transcript_id "T2"; gene_name "ALPHA";
chr1|HAVANA|exon|2001|2100|.|+|.|gene_id "G1.2"; transcript_id "T2"; gene_name "ALPHA";
chr1|HAVANA|exon|4501|5000|.|+|.|gene_id "G1.2"; transcript_id "T2"; gene_name "ALPHA";
chr2|HAVANA|gene|7001|9000|.|-|.|gene_id "G2.1"; gene_name "BETA";
chr2|HAVANA|exon|7001|9000|.|-|.|gene_id "G2.1"; transcript_id "T3"; gene_name "BETA";
"""
EXONS_ONLY = """chr2|ucsc|exon|7001|9000|0.0|-|.|gene_id "BETA"; transcript_id "T3";
chr1|ucsc|exon|4501|5000|0.0|+|.|gene_id "ALPHA"; transcript_id "T1";
chr1|ucsc|exon|2001|2100|0.0|+|.|gene_id "ALPHA"; transcript_id "T2";
chr1|ucsc|exon|1001|1200|0.0|+|.|gene_id "ALPHA"; transcript_id "T1";
chr1|ucsc|exon|4501|5000|0.0|+|.|gene_id "ALPHA"; transcript_id "T2";
"""
ENSEMBL = """##gff-version 3
chr1|GRCh38|chromosome|1|20000|.|.|.|ID=chromosome:1
chr1|.|biological_region|10|90|.|+|.|logic_name=cpg
chr1|ensembl|gene|1001|5000|.|+|.|ID=gene:G1;Name=ALPHA;gene_id=G1
chr1|ensembl|mRNA|1001|5000|.|+|.|ID=transcript:T1;Parent=gene:G1;Name=ALPHA-201
chr1|ensembl|lnc_RNA|2001|5000|.|+|.|ID=transcript:T2;Parent=gene:G1;Name=ALPHA-202
chr1|ensembl|exon|1001|1200|.|+|.|Parent=transcript:T1
chr1|ensembl|exon|2001|2100|.|+|.|Parent=transcript:T2
chr1|ensembl|exon|4501|5000|.|+|.|Parent=transcript:T1,transcript:T2
###
chr2|ensembl|pseudogene|7001|9000|.|-|.|ID=gene-BETA;Name=BET%41
chr2|ensembl|exon|7001|9000|.|-|.|Parent=gene-BETA
##FASTA
>chr1
ACGT
"""
BED12 = """track name=genes
chr1|1000|5000|ALPHA|0|+|1100|4800|0|2|200,500,|0,3500,
chr1|2000|5000|ALPHA|0|+|2000|2000|0|2|100,500|0,2500
chr2|7000|9000|BETA|0|-|7000|9000|0|1|2000,|0,
"""
FORMATS = {"gencode": GENCODE, "exons only": EXONS_ONLY, "gff3": ENSEMBL, "bed12": BED12}
SAVED = {
    "plain": lambda text: text.encode(),
    "gzip": lambda text: gzip.compress(text.encode()),
    "windows": lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
    "old mac": lambda text: text.replace("\n", "\r").encode(),
    "empty rows": lambda text: text.replace("\n", "\n\n").encode(),
    "no last line end": lambda text: text.rstrip().encode(),
}


def saved(directory, text, how="plain"):
    (directory / "genes.dat").write_bytes(SAVED[how](text.replace("|", "\t")))
    return directory / "genes.dat"


@pytest.mark.parametrize("how", SAVED)
@pytest.mark.parametrize("form", FORMATS)
def test_every_format_gives_the_same_models(tmp_path, form, how):
    genes = read_genes(saved(tmp_path, FORMATS[form], how))
    loci = genes.transcripts.to_frame().itertuples(index=False)
    owners = zip(genes.gene_of, loci, strict=True)
    assert sorted((genes.name[g], *locus, genes.reverse[g]) for g, locus in owners) == TRANSCRIPTS
    assert set(genes.exons.to_frame().itertuples(index=False, name=None)) == EXONS
    assert len(genes.intervals) == 2


@pytest.mark.parametrize("form", FORMATS)
def test_a_damaged_file_is_read_or_refused_but_never_crashes(tmp_path, form):
    rng, whole = np.random.default_rng(1), saved(tmp_path, FORMATS[form]).read_bytes()
    scraps = [b"", b"\t", b"\n", b"-", b";", b'"', b",", b"=", b"#", b"\0", b"\xff", b"9" * 30]
    refused = 0
    for _ in range(60):
        start = rng.integers(len(whole))
        stop = start + rng.choice([0, 1, 9, len(whole)])
        (tmp_path / "x").write_bytes(
            whole[:start] + scraps[rng.integers(len(scraps))] + whole[stop:]
        )
        try:
            spans = read_genes(tmp_path / "x").transcripts
        except InputError:
            refused += 1
        else:
            assert ((spans.start >= 0) & (spans.end >= spans.start)).all()
    assert 0 < refused < 60


def test_a_promoter_lies_around_the_first_base_of_either_strand(tmp_path):
    promoters = read_genes(saved(tmp_path, GENCODE)).get_promoters().to_frame()
    assert promoters.to_numpy().tolist() == [["chr1", 0, 1500], ["chr2", 8500, 11000]]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (GENCODE + "chr2|HAVANA|exon|70", "line 12: GTF and GFF3 have nine columns"),
        (GENCODE.replace("2001|2100", "2101|2001"), "line 8: '2001' in column 'end' lies before"),
        (EXONS_ONLY.replace('gene_id "BETA"; ', ""), "line 1: the record has no gene_id"),
        ("chr1|x|repeat_region|1|9|.|+|.|ID=r1\n", "holds no genes"),
        ("chr1|1000|5000\n", "has no gene names and strands"),
        (BED12.replace("|-|", "|minus|"), "line 4: 'minus' in column 'strand' is not a strand"),
        (BED12.replace("0,2500", "0"), "does not give a start for each block size"),
    ],
)
def test_a_wrong_file_is_refused_with_its_line(tmp_path, text, message):
    with pytest.raises(InputError, match=message):
        read_genes(saved(tmp_path, text))


def test_genes_that_share_a_transcript_id_stay_separate(tmp_path):
    row = 'c\tx\texon\t{}\t{}\t.\t+\t.\tgene_id "{}"; transcript_id "unknown_transcript_1";\n'
    rows = [(1, 30, "A"), (51, 73, "A"), (9001, 9073, "B")]
    (tmp_path / "genes").write_text("".join(row.format(*values) for values in rows))
    genes = read_genes(tmp_path / "genes")
    assert genes.intervals.to_frame().to_numpy().tolist() == [["c", 0, 73], ["c", 9000, 9073]]


@pytest.mark.parametrize("sequences", [">\nACGT\n", ">c\nACGT\n", "##FASTA\n>c\nACGT\n"])
def test_gff3_ends_at_its_first_sequence(tmp_path, sequences):
    (tmp_path / "genes").write_text("c\tx\tgene\t1\t73\t.\t+\t.\tID=A;Note=a>b\n" + sequences)
    assert read_genes(tmp_path / "genes").id.tolist() == ["A"]
