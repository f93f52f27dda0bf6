"""Results as frames, in the form that the data came."""

import dataclasses
import importlib.util
from typing import cast

import pandas as pd
import pyarrow as pa

from .._base.arrays import Array
from .form import Form, Rows, storable_name
from .table import Table


def at_times(rows: Array, form: Form, times: pd.Index) -> Rows:
    """New rows, at new times or row numbers."""
    frame = pd.DataFrame(rows, form.time.written(times) if form.time else times, form.columns)
    if form.time and form.time.is_column:
        frame = frame.reset_index()
    return native(frame, form)


def beside_rows(source: pd.DataFrame, source_form: Form, rows: Array, form: Form) -> Rows:
    """Rows that go with those of `source`. They take its time column if `form` had one."""
    frame, time = pd.DataFrame(rows, source.index, form.columns), source_form.time
    if time and time.name in source.columns and form.time and form.time.is_column:
        frame.insert(0, time.name, source[time.name].array)
    return native(frame, dataclasses.replace(form, library=source_form.library))


def row_labels(table: Table) -> pd.Index:
    """What a user would call each row: its time as it was written, its label, or its number."""
    if table.times is not None and table.form.time:
        return table.form.time.written(table.times)
    return pd.RangeIndex(len(table.values)) if table.source is None else table.source.index


def replacing_values(source: pd.DataFrame, form: Form, rows: Array) -> Rows:
    frame, names = source.copy(), [storable_name(name) for name in source.columns]
    in_place = len(names) == rows.shape[1] and (form.is_flat or names == form.columns)
    for place, name in enumerate(form.columns or []):
        frame.isetitem(place if in_place else names.index(name), rows[:, place])
    return native(frame, form)


def native(frame: pd.DataFrame, form: Form) -> Rows:
    """A saved model may be opened where polars is absent, and then gives pandas."""
    if form.library not in ("polars", "pyarrow") or not importlib.util.find_spec(form.library):
        name = form.columns[0] if form.columns else None
        return cast(Rows, frame.iloc[:, 0].rename(name) if form.is_flat else frame)
    import narwhals

    names = ["" if form.is_flat and not name else str(name) for name in frame.columns]
    table = pa.table([pa.array(cells) for _, cells in frame.items()], names)
    result = narwhals.from_arrow(table, backend=form.library)
    return cast(Rows, (result[:, 0] if form.is_flat else result).to_native())
