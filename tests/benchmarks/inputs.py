"""The readers of large inputs other than alignments: IDAT, wig and GTF."""

import numpy as np
import pandas as pd

from methquant import io
from tests.benchmarks.harness import format_row
from tests.support.idat import encode_idat

ARRAY_COUNT, DECLARATION_COUNT, GENE_COUNT = 40, 450_000, 50_000
_CONTROLS = {"NEGATIVE": 400, "NORM_A": 40, "NORM_C": 40}


def write_scans(directory, probe_count):
    """One probe in six is of type I, as on the EPIC array."""
    rng, rows = np.random.default_rng(1), np.arange(probe_count)
    channel = np.resize(["Red", "", "", "", "", "", "Grn", "", "", "", "", ""], probe_count)
    names = pd.Series(rows).map("cg{:08}".format)
    second = pd.Series(probe_count + rows, dtype="Int64").where(channel != "")
    probes = {"IlmnID": names, "Name": names, "AddressA_ID": rows, "AddressB_ID": second}
    table = pd.DataFrame(probes).assign(Color_Channel=channel, CHR=1, MAPINFO=100 * rows + 1)
    types = np.repeat(list(_CONTROLS), list(_CONTROLS.values()))
    controls = [f"{2 * probe_count + row},{name},Red,{row}\n" for row, name in enumerate(types)]
    text = ["[Assay]\n", table.to_csv(index=False), "[Controls]\n", *controls]
    (directory / "manifest.csv").write_text("".join(text))

    sheet, samples = ["Sample_Name,Sentrix_ID,Sentrix_Position"], ["sample_name,group,bs,oxbs"]
    for barcode in range(200_000, 200_000 + ARRAY_COUNT // 2):
        samples.append(f"s{barcode},all,{barcode}_R01C01,{barcode}_R02C01")
        for position in ("R01C01", "R02C01"):
            sheet.append(f"{barcode}_{position},{barcode},{position}")
            for color in ("Red", "Grn"):
                signal = np.r_[rng.uniform(0, 8000, 2 * probe_count), 5000 * (types != "NEGATIVE")]
                means = signal + rng.normal(400, 30, len(signal))
                content = encode_idat(np.arange(len(means)), means, str(barcode), position)
                (directory / f"{barcode}_{position}_{color}.idat").write_bytes(content)
    (directory / "sheet.csv").write_text("\n".join(sheet))
    (directory / "samples.csv").write_text("\n".join(samples))


def time_idat_import(bench, probe_count):
    scans = bench.prepare_input(f"idat-{probe_count}", lambda path: write_scans(path, probe_count))
    files = " ".join(f"--idat {path}" for path in sorted(scans.glob("*.idat")))
    tables = f"--idat-sheet {scans}/sheet.csv --samples {scans}/samples.csv"
    output = f"--manifest {scans}/manifest.csv --output {scans}/calls.parquet"
    return bench.time_methquant(f"oxbs import {files} {tables} {output}")


def write_text_files(directory):
    declaration = "fixedStep chrom=chr1 start={} step=250 span=250\n{}\n"
    lines = (declaration.format(1 + 500 * row, row % 7) for row in range(DECLARATION_COUNT))
    (directory / "counts.wig").write_text("".join(lines))
    with (directory / "genes.gtf").open("w") as handle:
        for gene, transcript, exon in np.ndindex(GENE_COUNT, 4, 10):
            start = 1000 + 3000 * gene + 200 * exon
            handle.write(
                f'chr1\tHAVANA\texon\t{start}\t{start + 50}\t.\t+\t.\tgene_id "ENSG{gene:011}"; '
                f'transcript_id "ENST{4 * gene + transcript:011}"; gene_type "protein_coding"; '
                f'gene_name "G{gene}"; transcript_type "protein_coding"; exon_number {exon};\n'
            )


def run_cases(bench):
    tenth, whole = (time_idat_import(bench, count) for count in (85_000, 850_000))
    work = f"`oxbs import`, {ARRAY_COUNT} IDAT pairs of 850,000 probes"
    yield format_row(work, whole, tenth, "a tenth of the probes")
    files = bench.prepare_input("text", write_text_files)
    timing = bench.time_call(lambda: list(io.open_reads(files / "counts.wig").chunks))
    yield format_row(f"Reading a wig file of {DECLARATION_COUNT:,} declarations", timing)
    timing = bench.time_call(lambda: io.read_genes(files / "genes.gtf"))
    yield format_row("Reading a GTF file of 2 million lines", timing)
