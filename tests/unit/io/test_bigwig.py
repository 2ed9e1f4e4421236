"""Our bigWig files, as an independent library reads them."""

from itertools import product

import numpy as np
import pybigtools
import pytest

from methquant import InputError, Intervals
from methquant.results.tracks import write_track


def write_and_open(path, loci, values, form="bigwig", chunk=5000):
    lengths = dict.fromkeys(loci.contigs, int(loci.end.max()) + 7)
    chunks = [(loci[i : i + chunk], values[i : i + chunk]) for i in range(0, len(loci), chunk)]
    write_track(path, form, loci.contigs, lengths, chunks)
    return pybigtools.open(str(path)) if form == "bigwig" else path.read_text()


def make_intervals(name, rng):
    if name == "many contigs":  # Both trees get a second level.
        return Intervals.from_contig_bins(
            [f"c{i}" for i in range(700)], [500] * 700, 100, tails=False
        )
    windows = Intervals.from_contig_bins(
        ["chr2", "chr10", "Müller"], [900_000, 500, 300_000], 100, tails=False
    )
    if name == "gaps":
        return windows[rng.random(len(windows)) < 0.7]
    ends = windows.end - rng.integers(0, 99, len(windows)) * (name == "any widths")
    shift = 2_000_000_000 * (name == "long contigs")
    return Intervals(windows.contigs, windows.contig, windows.start + shift, ends + shift)


@pytest.mark.parametrize("name", ["adjacent", "gaps", "any widths", "many contigs", "long contigs"])
def test_values_and_summaries_come_back(tmp_path, name):
    rng = np.random.default_rng(1)
    loci = make_intervals(name, rng)
    values = rng.normal(size=len(loci)).astype(np.float32)
    values[100:140] = np.nan
    track = write_and_open(tmp_path / "x.bw", loci, values)
    expected = loci.to_frame().assign(value=values).dropna()
    assert track.chroms() == dict.fromkeys(loci.contigs, loci.end.max() + 7)
    for contig, selected in expected.groupby("chrom"):
        rows = list(selected.iloc[:, 1:].itertuples(index=False, name=None))
        assert list(track.records(contig)) == rows
        middle = rows[len(rows) // 2]
        assert list(track.records(contig, middle[0], middle[1])) == [middle]
    bases = expected["end"] - expected["start"]
    summary = track.info()["summary"]
    assert summary["basesCovered"] == bases.sum()
    assert summary["mean"] == pytest.approx(np.average(expected["value"], weights=bases), abs=1e-5)
    assert track.zooms()
    # The summaries of the last contig follow those of others in their block.
    for width, contig in product(track.zooms(), (loci.contigs[0], loci.contigs[-1])):
        is_selected = expected["chrom"] == contig
        zoomed = [record[2] for record in track.zoom_records(width, contig)]
        assert sum(z["bases_covered"] for z in zoomed) == bases[is_selected].sum()
        assert max(z["max_val"] for z in zoomed) == expected["value"][is_selected].max()
        total = (expected["value"] * bases)[is_selected].sum()
        assert sum(z["sum"] for z in zoomed) == pytest.approx(total, rel=1e-4)


def test_a_track_without_values_still_opens(tmp_path):
    loci = Intervals.from_contig_bins(["chr1"], [1000], 100, tails=False)
    assert list(write_and_open(tmp_path / "x.bw", loci, np.full(10, np.nan)).records("chr1")) == []


@pytest.mark.parametrize("chunk", [1, 9])
def test_where_regions_overlap_the_first_holds(tmp_path, chunk):
    loci = Intervals(("1",), np.zeros(3, np.int32), np.array([0, 20, 50]), np.array([100, 30, 150]))
    text = write_and_open(tmp_path / "x", loci, np.array([0.5, 0.25, 0.75]), "bedgraph", chunk)
    assert np.loadtxt(text.splitlines()).tolist() == [[1, 0, 100, 0.5], [1, 100, 150, 0.75]]


def test_a_contig_too_long_for_the_format_is_refused(tmp_path):
    loci = Intervals(("1",), np.zeros(1, np.int32), np.array([1 << 32]), np.array([9 + (1 << 32)]))
    with pytest.raises(InputError, match="use --format bedgraph"):
        write_and_open(tmp_path / "x", loci, np.ones(1))
