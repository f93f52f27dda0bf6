"""The door's work on frames of any make."""

import dataclasses
from collections.abc import Collection, Iterable, Mapping
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from .._base.arrays import Array
from .columns import parts
from .columns.column import Column
from .columns.ids import find_id_columns
from .columns.times import find_time_columns, holds_dates, is_time_name, read_times
from .form import Form, Library, TimeStyle, storable_name
from .problems import TableError
from .table import Table

_ROW_NUMBER_NAMES = (None, "index", "row", "Unnamed: 0")


def table_of(
    name: str, data: Any, like: Form | None, optional: Collection[int], time: Any, keep: Any
) -> Table:
    """See `as_table`."""
    frame, library, is_flat = as_pandas(data)
    names = [storable_name(column) for column in frame.columns]
    wanted = like.columns if like and not (is_flat and len(like.columns or [0]) == 1) else None
    if like and like.is_flat and len(names) == 1:
        wanted = None
    if time is None and like and like.time and like.time.name in set(names) - set(wanted or ()):
        time = like.time.name if not isinstance(frame.index, pd.MultiIndex) else None
    try:
        timing, times, style = _times_of(frame, names, time)
    except TableError as error:
        raise error.in_frame(name) from None
    kinds = [dtype.kind for dtype in frame.dtypes]
    if wanted is None or wanted == names:
        left_out = {c.number - 1 for c in timing if c.name not in (wanted or ())}
        left_out |= {c for c, kind in enumerate(kinds) if timing and kind == "M"}
        places = [
            c
            for c in range(len(names))
            if c not in left_out or (kinds[c] in "iuf" and (keep == "numbers" or names[c] in keep))
        ]
        columns, values = [names[c] for c in places], _values(name, frame, places)
    else:
        columns, values = wanted, _matched(name, frame, names, wanted, optional)
    if is_flat and len(columns) == 1 and getattr(data, "name", None) is None:
        columns = [None]
    order = None
    if times is not None and not times.is_monotonic_increasing:
        order = times.argsort()
        # Reversing keeps a stated frequency.
        times, values = (
            times[::-1] if times.is_monotonic_decreasing else times[order],
            values[order],
        )
    return Table(
        values, Form(library, columns, is_flat and len(columns) == 1, style), times, order, frame
    )


def as_pandas(data: Any) -> tuple[pd.DataFrame, Library, bool]:
    """With the library that results go back to, and whether it was a series."""
    if isinstance(data, pd.Index | pd.api.extensions.ExtensionArray):
        data = pd.Series(data)
    if isinstance(data, pd.Series):
        return data.to_frame(), "pandas", True
    if isinstance(data, pd.DataFrame | Mapping | np.ndarray):
        return data if isinstance(data, pd.DataFrame) else pd.DataFrame(data), "pandas", False
    import narwhals

    if isinstance(data, pa.Array):
        data = pa.chunked_array([data])
    frame = narwhals.from_native(data, allow_series=True, pass_through=True)
    if isinstance(frame, narwhals.LazyFrame):
        frame = frame.collect()
    elif not isinstance(frame, narwhals.DataFrame | narwhals.Series):
        frame = narwhals.from_native(pa.table(data))
    library: Library = "polars" if frame.implementation.is_polars() else "pyarrow"
    if isinstance(frame, narwhals.Series):
        return frame.to_pandas().rename(frame.name or None).to_frame(), library, True
    # Arrow's own types keep dates as dates, and whole numbers with gaps as whole numbers.
    return frame.to_arrow().to_pandas(types_mapper=pd.ArrowDtype), library, False


def row_as_frame(row: Any, like: Form | None) -> pd.DataFrame:
    """Of a dict, or a row of a pandas frame, whose name is its label in the index."""
    label, time = getattr(row, "name", None), like and like.time
    is_label_needed = time and (
        not time.is_column or (time.name not in row and not pd.api.types.is_integer(label))
    )
    is_timed = is_label_needed and label is not None
    index = pd.Index([label], name=time.name if time else None) if is_timed else None
    return pd.DataFrame({key: [value] for key, value in row.items()}, index)


def index_columns(frame: pd.DataFrame) -> list[Column]:
    """The levels of an index that is more than row numbers. They are numbered from 0 down."""
    index = frame.index
    if index.nlevels == 1 and index.dtype.kind in "iu" and index.name in _ROW_NUMBER_NAMES:
        # A selection or a reversal leaves its old numbers on the rows, and those must not sort it.
        are_years = len(index) > 2 and index.min() >= 1600 and index.max() <= 2100
        if not are_years or index.is_monotonic_increasing or not index.is_unique:
            return []
    return [
        Column.of(name, -level, index.get_level_values(level))
        for level, name in enumerate(index.names)
    ]


def time_columns(frame: pd.DataFrame, names: list[Any], time: Any) -> list[Column]:
    """Those that `time` names, or else those that seem to hold the times."""
    levels = index_columns(frame)
    if time is not None:
        listed = [time] if isinstance(time, str | int) else list(time)
        known = [*(level.name for level in levels), *names]
        if absent := [name for name in listed if name not in known]:
            raise TableError(f"it has no time column {absent[0]!r}; it has {known}")
        places = [place for place, name in enumerate(names) if name in listed]
        named = {column.name: column for column in levels + _columns(frame, names, places)}
        return [named[name] for name in listed]
    timing = find_time_columns(levels) if len(levels) == 1 and holds_dates(levels[0]) else []
    if timing and frame.index.is_unique:
        return timing
    likely = [
        c
        for c, (name, dtype) in enumerate(zip(names, frame.dtypes, strict=True))
        if len(names) > 1
        and (dtype.kind not in "biuf" or is_time_name(name) or parts.unit_named(name))
    ]
    return find_time_columns(levels + _columns(frame, names, likely)) or _counting_level(levels)


def styled_times(frame: pd.DataFrame, timing: list[Column]) -> tuple[pd.Index, TimeStyle]:
    times, style = read_times(timing, None)
    first = timing[0]
    cells = frame.iloc[:, first.number - 1] if first.number > 0 else frame.index
    is_date = str(cells.dtype).startswith("date32") or pd.api.types.infer_dtype(cells) == "date"
    return times, dataclasses.replace(
        style,
        is_date=is_date and len(timing) == 1,
        is_arrow=isinstance(cells.dtype, pd.ArrowDtype),
        is_column=first.number > 0,
    )


def _columns(frame: pd.DataFrame, names: list[Any], places: Iterable[int]) -> list[Column]:
    return [Column.of(names[c], c + 1, frame.iloc[:, c]) for c in places]


def _times_of(
    frame: pd.DataFrame, names: list[Any], time: Any
) -> tuple[list[Column], pd.Index | None, TimeStyle | None]:
    """The columns that hold the times, the times, and their style."""
    timing = time_columns(frame, names, time) if time is not False and len(frame) else []
    if not timing:
        return [], None, None
    times, style = styled_times(frame, timing)
    if not times.is_unique:
        every = index_columns(frame) + _columns(frame, names, range(len(names)))
        others = [c for c in every if c.number not in [t.number for t in timing]]
        _refuse_repeats(times, style, find_id_columns(others, times))
    return timing, times, style


def _counting_level(levels: list[Column]) -> list[Column]:
    """The last level of the index, if it holds numbers that count time under another name."""
    last = levels[-1].typed if levels else None
    if last is None or last.dtype.kind not in "iuf" or last.hasnans:
        return []
    spacings = np.diff(np.sort(last.to_numpy(float)))
    is_even = last.is_unique and np.allclose(spacings, spacings[:1], rtol=0.15)
    in_order = last.is_unique and (last.is_monotonic_increasing or last.is_monotonic_decreasing)
    return levels[-1:] if is_even or in_order or len(levels) > 1 else []


def _refuse_repeats(times: pd.Index, style: TimeStyle, ids: list[Column]) -> None:
    if ids:
        named = " and ".join(repr(c.name) if c.name else "a level of its MultiIndex" for c in ids)
        raise TableError(
            f"it holds several series, told apart by {named}",
            for_frame="give that as id= to `tune` or `fit`, or pass one of them",
        )
    raise TableError(f"it has the time {style.written(times[times.duplicated()])[0]} twice")


def _matched(
    name: str, frame: pd.DataFrame, names: list[Any], wanted: list[Any], optional: Collection[int]
) -> Array:
    for place, column in enumerate(wanted):
        if names.count(column) > 1:
            raise ValueError(f"{name} repeats the column {column!r}, so it cannot be matched")
        if column not in names and place not in optional:
            raise ValueError(f"{name} lacks the column {column!r}; it has {names}")
    values = np.full((len(frame), len(wanted)), np.nan)
    present = [place for place, column in enumerate(wanted) if column in names]
    values[:, present] = _values(name, frame, [names.index(wanted[place]) for place in present])
    return values


def _values(name: str, frame: pd.DataFrame, places: list[int]) -> Array:
    chosen = (
        frame
        if len(places) == frame.shape[1] and places == sorted(places)
        else frame.iloc[:, places]
    )
    if all(dtype.kind in "biuf" for dtype in chosen.dtypes):
        return np.ascontiguousarray(chosen.to_numpy(np.float64, na_value=np.nan))
    columns = [Column.of(label, 0, cells) for label, cells in chosen.items()]
    for column in columns:
        odd = column.numbers.unread
        if column.text is not None and not odd.size:  # a comma could mean either of two things
            odd = pc.indices_nonzero(pc.match_substring(column.text, ",")).to_numpy()
        if odd.size:
            raise ValueError(f"{name} must hold real numbers, but {column.quote(int(odd[0]))}")
    return np.column_stack([column.numbers.values for column in columns])
