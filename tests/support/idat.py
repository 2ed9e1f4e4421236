"""A small Infinium array with known levels: its manifest, and its scans as IDAT files."""

import struct

import numpy as np

PROBES = 600
BACKGROUND, RED_GAIN = 400, 1.6
NAMES = [f"cg{number:08}" for number in range(PROBES)]
CHANNELS = np.resize(["Red", "Grn", ""], PROBES)  # Type I probes have a colour.
_A, _B, _NEGATIVE, _NORM_RED, _NORM_GREEN = 1000, 2000, 3000, 3100, 3120
_CONTROLS = {"NEGATIVE": (_NEGATIVE, 100), "NORM_A": (_NORM_RED, 20), "NORM_C": (_NORM_GREEN, 20)}


def format_manifest():
    """As Illumina writes it. Probes lie in reverse order along the genome."""
    lines = ["Illumina, Inc.", "[Heading]", f"Loci Count ,{PROBES}", "[Assay]"]
    lines.append("IlmnID,Name,AddressA_ID,AddressB_ID,Color_Channel,CHR,MAPINFO")
    for row, (name, kind) in enumerate(zip(NAMES, CHANNELS, strict=True)):
        second = _B + row if kind else ""
        lines.append(f"{name},{name},{_A + row},{second},{kind},1,{100 * (PROBES - row) + 1}")
    lines.append("[Controls],,,,,,")
    for kind, (first, count) in _CONTROLS.items():
        lines += [f"{first + number},{kind},Red,{kind} {number}" for number in range(count)]
    return "\r\n".join(lines) + "\r\n"


def encode_idat(addresses, means, barcode, position):
    fields = {
        1000: struct.pack("<I", len(means)),
        102: np.asarray(addresses, "<i4").tobytes(),
        104: np.asarray(means, "<u2").tobytes(),
        402: bytes([len(barcode)]) + barcode.encode(),
        404: bytes([len(position)]) + position.encode(),
    }
    offsets = np.cumsum([16 + 10 * len(fields), *map(len, fields.values())])
    table = b"".join(map(struct.Struct("<HQ").pack, fields, offsets[:-1], strict=True))
    return b"IDAT" + struct.pack("<qI", 3, len(fields)) + table + b"".join(fields.values())


def write_array(directory, barcode, position, levels, seed=0):
    """Red is the brighter dye. A probe whose level is NaN shows background alone."""
    red, green = np.zeros((2, _NORM_GREEN + 20))
    methylated, unmethylated = 8000 * np.nan_to_num([levels, 1 - levels])
    for row, kind in enumerate(CHANNELS):
        if kind:
            channel = red if kind == "Red" else green
            channel[_A + row], channel[_B + row] = unmethylated[row], methylated[row]
        else:
            red[_A + row], green[_A + row] = unmethylated[row], methylated[row]
    red[_NORM_RED:_NORM_GREEN] = green[_NORM_GREEN:] = 5000
    random, paths = np.random.default_rng(seed), []
    for colour, signal, gain in (("Red", red, RED_GAIN), ("Grn", green, 1)):
        means = gain * (signal + random.normal(BACKGROUND, 30, len(signal)))
        paths.append(directory / f"{barcode}_{position}_{colour}.idat")
        paths[-1].write_bytes(encode_idat(np.arange(len(means)), means, barcode, position))
    return paths
