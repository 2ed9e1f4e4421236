"""AnnData files, written in chunks of loci.

The anndata package needs each matrix in memory, so this module writes its documented HDF5 layout.
"""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import h5py
import numpy as np
import pandas as pd

from methquant.core.typing import Floats

_CHUNK_CELLS = 1 << 17


def write_h5ad(
    path: Path,
    observations: pd.DataFrame,
    variables: pd.DataFrame,
    layer_names: Sequence[str],
    chunks: Iterable[Floats],
) -> None:
    """Write an .h5ad file whose `X` is the first layer.

    Each of `chunks` holds the next variables, with shape (layers, observations, variables).
    """
    shape = len(observations), len(variables)
    chunk_shape = shape[0], min(shape[1], _CHUNK_CELLS // shape[0])
    with h5py.File(path, "w") as file:
        _set_encoding(file, "anndata", "0.1.0")
        _write_frame(file.create_group("obs"), observations)
        _write_frame(file.create_group("var"), variables)
        layers = _set_encoding(file.create_group("layers"), "dict", "0.1.0")
        for name in layer_names:
            dataset = layers.create_dataset(
                name, shape, np.float32, chunks=chunk_shape if shape[1] else None
            )
            _set_encoding(dataset, "array", "0.2.0")
        offset = 0
        for chunk in chunks:
            for name, values in zip(layer_names, chunk, strict=True):
                layers[name][:, offset : offset + chunk.shape[2]] = values
            offset += chunk.shape[2]
        file["X"] = layers[layer_names[0]]  # An HDF5 hard link, which takes no space.


def _set_encoding(element: Any, encoding: str, version: str) -> Any:
    element.attrs.update({"encoding-type": encoding, "encoding-version": version})
    return element


def _write_frame(group: Any, frame: pd.DataFrame) -> None:
    # HDF5 takes a slash in a name for a nested group.
    names = [str(name).replace("/", "_") for name in frame.columns]
    _set_encoding(group, "dataframe", "0.2.0")
    group.attrs["_index"] = "_index"
    group.attrs.create("column-order", np.array(names, object), dtype=h5py.string_dtype())
    _write_array(group, "_index", frame.index.to_numpy(object))
    for name, (_, column) in zip(names, frame.items(), strict=True):
        if column.dtype.kind in "biuf":
            _write_array(group, name, column.to_numpy())
            continue
        codes, categories = pd.factorize(column)
        categorical = _set_encoding(group.create_group(name), "categorical", "0.2.0")
        categorical.attrs["ordered"] = False
        _write_array(categorical, "codes", codes.astype(np.int32))
        _write_array(categorical, "categories", categories.astype(str).to_numpy(object))


def _write_array(group: Any, name: str, values: Any) -> None:
    is_text = values.dtype.kind == "O"
    dtype = h5py.string_dtype() if is_text else None
    dataset = group.create_dataset(name, data=values, dtype=dtype)
    _set_encoding(dataset, "string-array" if is_text else "array", "0.2.0")
