"""Turns what users pass into what the compiled module takes."""

import sys
from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]
_FLOAT = np.dtype(np.float64)


def is_pandas(data: object) -> bool:
    """Whether this is a DataFrame or Series, without importing pandas."""
    pandas = sys.modules.get("pandas")
    return pandas is not None and isinstance(data, pandas.DataFrame | pandas.Series)


def as_floats(name: str, data: Any) -> Array:
    """An array of float64, of any shape. Masked and missing entries become NaN."""
    if data is None:
        raise TypeError(f"{name} must hold numbers, got None")
    try:
        array = np.asanyarray(data)
        if array.dtype.kind not in "biufO":
            raise TypeError(f"got {array.dtype.name}")
        if is_pandas(data):
            array = data.to_numpy(dtype=np.float64, na_value=np.nan)
        elif isinstance(array, np.ma.MaskedArray):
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


def several(name: str, data: Any) -> list[Any] | None:
    """The items of a list of series or a 3-D array. None if `data` is one series."""
    if isinstance(data, np.ndarray):
        return (
            list(data)
            if data.ndim == 3 or (data.dtype == object and data.size and np.ndim(data[0]) == 2)
            else None
        )
    if not isinstance(data, list | tuple) or not data:
        return None
    first = data[0]
    if np.ndim(first) == 0 or (np.ndim(first) == 1 and isinstance(first, list | tuple)):
        return None
    if np.ndim(first) == 1 and len(data) > len(first) and len({len(item) for item in data}) == 1:
        raise ValueError(
            f"{name} could be {len(data)} rows or {len(data)} short series; pass one 2-D array "
            "for rows, or 2-D arrays in the list for several series"
        )
    return list(data)


def as_matrices(name: str, data: Any) -> list[Array]:
    """One series or several, as a list."""
    return [as_matrix(name, item) for item in several(name, data) or [data]]


def plain(value: Any, name: str = "a setting") -> Any:
    """Settings as nested built-in types and 2-D arrays."""
    if value is None or type(value) in (float, str, bool):  # first, as most settings are these
        return value
    if isinstance(value, np.generic):
        value = value.item()
    if isinstance(value, int) and not -(2**63) <= value < 2**63:
        raise ValueError(f"{name} must be under 2^63 in size, got {value}")
    if isinstance(value, (int, float, str)):
        return value
    if hasattr(value, "_to_value"):
        return value._to_value()
    if isinstance(value, Mapping):
        return {str(key): plain(item, str(key)) for key, item in value.items()}
    if isinstance(value, list | tuple | range):
        return [plain(item, name) for item in value]
    if hasattr(value, "tocsr"):
        return _plain_sparse(value.tocsr(), name)
    if isinstance(value, np.ndarray):
        if value.ndim == 1 and value.dtype == np.int32:  # as the compiled module gives indices
            return np.ascontiguousarray(value)
        return as_matrix(name, value) if value.ndim > 1 else value.tolist()
    raise TypeError(f"{name} cannot be a {type(value).__name__}")


def _plain_sparse(matrix: Any, name: str) -> dict[str, Any]:
    if matrix.shape[0] != matrix.shape[1]:
        raise ValueError(f"{name} must be square, got the shape {matrix.shape}")
    return {
        "starts": matrix.indptr.astype(np.int32),
        "columns": matrix.indices.astype(np.int32),
        "values": as_matrix(name, matrix.data),
    }


def to_sparse(stored: Mapping[str, Any]) -> Any:
    """A scipy.sparse matrix from the compiled module's form of one."""
    from scipy.sparse import csr_array

    size = len(stored["starts"]) - 1
    parts = (stored["values"].ravel(), stored["columns"], stored["starts"])
    return csr_array(parts, shape=(size, size))
