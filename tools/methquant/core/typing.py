"""Names for array types. `In`, `Out` and their 2-D forms also give a kernel its signature."""

from typing import Annotated, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

type Floats = NDArray[np.floating[Any]]
type Ints = NDArray[np.integer[Any]]
type Bools = NDArray[np.bool_]


class Layout(NamedTuple):
    dimensions: int
    written: bool


type _Array[T: np.generic] = np.ndarray[Any, np.dtype[T]]
type In[T: np.generic] = Annotated[_Array[T], Layout(1, written=False)]
type In2[T: np.generic] = Annotated[_Array[T], Layout(2, written=False)]
type In3[T: np.generic] = Annotated[_Array[T], Layout(3, written=False)]
type Out[T: np.generic] = Annotated[_Array[T], Layout(1, written=True)]
type Out2[T: np.generic] = Annotated[_Array[T], Layout(2, written=True)]
type Out3[T: np.generic] = Annotated[_Array[T], Layout(3, written=True)]
