"""Bare numbers as the compiled module takes them. Data with names or times go by the door."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]
_FLOAT = np.dtype(np.float64)


def as_floats(name: str, data: Any) -> Array:
    """An array of float64, of any shape. Masked and missing entries become NaN."""
    if data is None:
        raise TypeError(f"{name} must hold numbers, got None")
    try:
        array = np.asanyarray(data)
        if array.dtype.kind not in "biufO":
            raise TypeError(f"got {array.dtype.name}")
        if isinstance(array, np.ma.MaskedArray):
            array = np.ma.filled(array.astype(np.float64), np.nan)
        return np.require(array, np.float64, ["C", "ALIGNED", "ENSUREARRAY"])
    except (TypeError, ValueError) as error:
        raise type(error)(f"{name} must be an array of real numbers: {error}") from None


def as_matrix(name: str, data: Any) -> Array:
    """A (time, channels) array. A 1-D one is one channel."""
    if type(data) is np.ndarray and data.ndim == 2 and data.dtype is _FLOAT and data.flags.carray:
        return data
    array = as_floats(name, data)
    if array.ndim not in (1, 2):
        raise ValueError(f"{name} must be (time, channels) or 1-D, got the shape {array.shape}")
    return array.reshape(-1, 1) if array.ndim == 1 else array


def as_row(name: str, data: Any) -> Array:
    """Numbers of any shape, which the compiled module takes as one row."""
    if type(data) is np.ndarray and data.dtype is _FLOAT and data.flags.carray:  # for quick steps
        return data
    return as_floats(name, data)
