"""The one way in for data. Past it, nothing sorts, aligns or matches names.

Arrays pass without pandas being imported.
"""

import dataclasses
from collections.abc import Collection, Mapping, Sequence
from typing import Any, Literal, Protocol, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from .._base.arrays import Array, as_floats, as_matrix, as_row
from .form import Form, Name
from .table import Table


class Frame(Protocol):
    """A frame or series of pandas, polars or Arrow."""

    def __arrow_c_stream__(self, requested_schema: Any = None) -> Any: ...


Data: TypeAlias = ArrayLike | Frame | Mapping[str, ArrayLike]
"""One series: (time, channels), or 1-D for one channel."""
Time: TypeAlias = Name | Sequence[Name] | Literal[False] | None
"""The time column, or its parts from the year down. None finds it, and False says there is none."""
Ids: TypeAlias = Name | Sequence[Name]
"""The column, or columns, that tell the series of a long table apart."""

_FRAME_MAKERS = ("pandas", "polars", "pyarrow", "narwhals")
_FLAT, _MATRIX = Form(is_flat=True), Form()


def is_frame(data: object) -> bool:
    if isinstance(data, np.ndarray):
        return data.dtype.names is not None
    makers = (kind.__module__.partition(".")[0] for kind in type(data).__mro__)
    return (
        (isinstance(data, Mapping) and not hasattr(data, "tocsr"))
        or hasattr(data, "__arrow_c_stream__")
        or any(maker in _FRAME_MAKERS for maker in makers)
    )


def as_table(
    name: str,
    data: Any,
    like: Form | None = None,
    *,
    optional: Collection[int] = (),
    time: Time = None,
    keep: Collection[Name] | Literal["numbers"] = (),
) -> Table:
    """
    Args:
        name: Of the argument, for messages.
        like: Named columns are matched to its own, and any others are left out.
        optional: Positions in `like` of columns that may be absent, and are then NaN.
        keep: Columns that stay among the values even if they count time; or all numeric ones.
    """
    if is_frame(data):
        from .frames import table_of

        return table_of(name, data, like, optional, time, keep)
    if time:
        raise ValueError(f"time names a column, so {name} must be a frame")
    if hasattr(data, "tocsr"):
        raise TypeError(f"{name} is sparse, and must be dense; use its toarray()")
    array = data if type(data) is np.ndarray and data.ndim == 2 else as_floats(name, data)
    return Table(as_matrix(name, array), _FLAT if array.ndim == 1 else _MATRIX)


def as_values(name: str, data: Any) -> Array:
    """The numbers alone, oldest row first."""
    return as_table(name, data).values


def as_tables(name: str, items: Sequence[Any], like: Form | None = None, **how: Any) -> list[Table]:
    """With their columns matched to those of `like`, or else of the first that has names."""
    tables = []
    for item in items:
        tables.append(as_table(name, item, like, **how))
        like = like if like and like.columns else tables[-1].form
    return tables


def as_step(
    name: str, row: Any, like: Form | None, optional: Collection[int] = ()
) -> Table | Array:
    """One row: bare numbers, or a table if it is a dict, a pandas row or a frame of one row."""
    if isinstance(row, tuple) and hasattr(row, "_asdict") and like and like.columns:
        row = row._asdict() if set(like.columns) <= set(row._asdict()) else list(row)
    if type(row) in (float, list) or not is_frame(row):
        return as_row(name, row)
    if hasattr(row, "keys") and np.ndim(row) < 2:
        if not any(isinstance(key, str) for key in row.keys()):  # noqa: SIM118
            return as_row(name, [value for _, value in row.items()])
        from .frames import row_as_frame

        row = row_as_frame(row, like)
    return as_table(name, row, like, optional=optional)


def several(name: str, data: Any) -> list[Any] | None:
    """The items of a list of series or a 3-D array. None if `data` is one series."""
    if isinstance(data, np.ndarray):
        if data.ndim == 3:
            require_time_in_the_middle(name, data.shape)
        is_nested = data.dtype == object and data.size and np.ndim(data[0]) == 2
        return list(data) if data.ndim == 3 or is_nested else None
    if not isinstance(data, list | tuple) or not data:
        return None
    first = data[0]
    if is_frame(first):
        return list(data)
    if np.ndim(first) == 0 or (np.ndim(first) == 1 and isinstance(first, list | tuple)):
        return None
    if np.ndim(first) == 1 and len(data) > len(first) and len({len(item) for item in data}) == 1:
        raise ValueError(
            f"{name} could be {len(data)} rows or {len(data)} short series; pass one 2-D array "
            "for rows, or 2-D arrays in the list for several series"
        )
    return list(data)


def require_time_in_the_middle(name: str, shape: tuple[int, ...], is_field: bool = False) -> None:
    """A 3-D array is (series, time, channels). Other libraries, and fields, order it otherwise."""
    if shape[2] > shape[1] or is_field:
        raise ValueError(
            f"{name} is 3-D, and its shape {shape} does not tell its axes apart. If they are "
            "(series, time, channels), pass list(array); if (series, channels, time), pass "
            "list(array.transpose(0, 2, 1)); if (time, y, x), pass array.reshape(len(array), -1)"
        )


def paired(
    names: tuple[str, str], one: Table, other: Table, gaps: bool = False
) -> tuple[Table, Array]:
    """The first table, and the other's values in rows that go with its own.

    If both have times, rows go together by time, and the other may have more. Otherwise they go
    together as they came.

    Args:
        gaps: The other may instead have fewer times, and its values are then NaN.
    """
    if one.times is not None and other.times is not None:
        from .aligning import rows_at

        return one, rows_at(names, one, other, gaps)
    _refuse_reordered_labels(names, one, other)
    if len(one.values) != len(other.values) or (one.order is None and other.order is None):
        return one, other.values
    if one.order is not None:
        return one, other.values[one.order]
    return dataclasses.replace(one, values=one.values[other.order], order=other.order), other.values


def _refuse_reordered_labels(names: tuple[str, str], one: Table, other: Table) -> None:
    """pandas would pair such rows by label, and scikit-learn by position."""
    if one.source is None or other.source is None or one.times is not None:
        return
    first, second = one.source.index, other.source.index
    if len(first) == len(second) and not first.equals(second) and first.isin(second).all():
        raise ValueError(
            f"{names[0]} and {names[1]} have the same row labels in different orders; put them in "
            "one order or, to match them by position, pass an array"
        )


def in_step(names: tuple[str, str], one: Any, other: Any) -> tuple[Array, Array]:
    """The values of two series, in rows that go together."""
    table, rows = paired(names, as_table(names[0], one), as_table(names[1], other))
    return table.values, rows


def matching(names: tuple[str, str], one: Any, other: Any) -> tuple[Table, Table]:
    """Two series of the same columns. A single column needs no name in common."""
    table = as_table(names[0], one)
    columns = table.form.columns or []
    is_named = any(isinstance(name, str) for name in columns)
    like = dataclasses.replace(table.form, is_flat=len(columns) == 1) if is_named else None
    return table, as_table(names[1], other, like)


def compared(names: tuple[str, str], one: Any, other: Any) -> tuple[Array, Array]:
    """The values of two series, matched by name and by time."""
    table, rows = paired(names, *matching(names, one, other))
    return table.values, rows
