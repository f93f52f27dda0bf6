"""Settings as the compiled module takes and gives them."""

from collections.abc import Mapping, Sequence
from typing import Any, Protocol, TypeAlias

import numpy as np

from .arrays import Array, as_matrix


class Part(Protocol):
    """A reservoir or an activation."""

    def _to_value(self) -> Any: ...


Setting: TypeAlias = (
    "bool | float | str | Array | Part | Sequence[Setting] | Mapping[str, Setting] | None"
)
"""The value of an option. In a search, a (low, high) tuple is a range and a list holds choices."""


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
    if name == "activation" and callable(value):
        raise TypeError("to use a function, wrap it in Activation.from_function(f, low, high)")
    raise TypeError(f"{name} cannot be a {type(value).__name__}")


def wishes(settings: Mapping[str, Any]) -> dict[str, Any]:
    """A tuple is a range and a list holds choices, so an array is passed as the only choice."""
    found = {}
    for name, wish in settings.items():
        if isinstance(wish, tuple) and (
            len(wish) != 2 or any(isinstance(end, str) for end in wish)
        ):
            raise ValueError(
                f"the range of {name} must be (low, high), got {wish}; use a list for choices"
            )
        is_array = isinstance(wish, np.ndarray) and wish.ndim > 0
        found[name] = (
            dict(zip(("from", "to"), wish, strict=True))
            if isinstance(wish, tuple)
            else [wish]
            if is_array
            else wish
        )
    return found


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
