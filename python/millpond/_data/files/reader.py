"""From a file to a DataFrame with one row for each time step."""

import dataclasses
import io
import os
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any, Literal, Self, get_args

import numpy as np
import pandas as pd

from ... import _core
from ..._base.options import suggesting
from ..convert import as_matrix
from ..time_axis import UnevenStepsError, find_axis, spread_over_steps
from .cells import text_cells, workbook_cells
from .layout import Column, find_columns
from .numbers import find_decimal_mark, parse_numbers, refuse_sentinels
from .problems import TableError
from .time_column import find_time_column, is_row_numbers, read_times

Duplicates = Literal["first", "last", "mean", "sum"]
Uneven = Literal["grid", "rows"]

_CHOICES = {
    "decimal": [".", ","],
    "duplicates": list(get_args(Duplicates)),
    "uneven": list(get_args(Uneven)),
}
_NAMED_DELIMITERS = {"\\t": "\t", "tab": "\t", "space": " "}


@dataclasses.dataclass
class Options:
    columns: list[str]
    time: list[str] | None
    missing: list[str]
    delimiter: str | None
    decimal: str | None
    day_first: bool | None
    wide: bool | None
    duplicates: Duplicates | None
    uneven: Uneven | None
    sheet: str | None

    @classmethod
    def checked(cls, **given: Any) -> Self:
        """From the keywords of `read_table`, any of which may be left out."""
        options: dict[str, Any] = (
            dict.fromkeys(field.name for field in dataclasses.fields(cls)) | given
        )
        for name, choices in _CHOICES.items():
            if options[name] is not None:
                _core.find_name(name, options[name], choices)
        delimiter = _NAMED_DELIMITERS.get(options["delimiter"], options["delimiter"])
        if delimiter is not None and len(delimiter) != 1:
            raise ValueError(f"delimiter must be one character, got {delimiter!r}")
        time = options["time"]
        options |= {
            "delimiter": delimiter,
            "time": None if time is None else [] if time == "none" else str(time).split(","),
            "columns": _texts(options["columns"]),
            "missing": _texts(options["missing"]),
        }
        return cls(**options)


@suggesting
def read_table(
    path: str | os.PathLike[str],
    *,
    columns: Sequence[str | int] = (),
    time: str | int | None = None,
    missing: Sequence[str | float] = (),
    delimiter: str | None = None,
    decimal: str | None = None,
    day_first: bool | None = None,
    wide: bool | None = None,
    duplicates: Duplicates | None = None,
    uneven: Uneven | None = None,
    sheet: str | None = None,
) -> Any:
    """Read a series from a CSV, TSV, whitespace, .npy or .xlsx file, or "-" for standard input.

    The result is a DataFrame, oldest row first. A time column becomes its index, and absent steps
    become rows of NaN. `attrs["notes"]` says how the file was read. Whatever is ambiguous raises
    a ValueError that names the option which settles it.

    Args:
        columns: Those to keep, by name or by number from 1. By default, all that hold numbers.
        time: The time column; several joined by commas, from the year down; or "none".
        missing: Further texts or numbers that mark a missing value; "none" if there are none.
        delimiter: Between cells; a space means any run of blanks.
        decimal: "." or ",".
        day_first: Whether 01/02/2024 is in February.
        wide: Whether it is one monthly series, with a row for each year.
        duplicates: How to merge rows that share a time.
        uneven: "grid" moves each row to the nearest even step; "rows" takes them as even.
        sheet: Of a workbook.
    """
    options = Options.checked(**{name: value for name, value in locals().items() if name != "path"})
    data, source = read_bytes(path)
    notes: list[str] = []
    try:
        frame = (
            _array_frame(data, options, notes)
            if data.startswith(b"\x93NUMPY")
            else _table_frame(data, options, notes)
        )
        frame = _without_empty_ends(frame, notes)
    except TableError as error:
        raise TableError(f"cannot read {source}: {error}") from None
    frame.attrs["notes"] = notes
    return frame


def read_bytes(path: str | os.PathLike[str]) -> tuple[bytes, str]:
    """The contents of a file or of standard input, and its name for messages."""
    if os.fspath(path) == "-":
        return sys.stdin.buffer.read(), "standard input"
    return _core.read_file(Path(path)), os.fspath(path)


def _texts(values: Any) -> list[str]:
    return [str(value) for value in ([values] if isinstance(values, str | int | float) else values)]


def place_of(wanted: str, names: list[str]) -> int:
    """By name, else by name in any case."""
    alike = [name for name in names if name.lower() == wanted.lower()]
    try:
        return int(_core.find_name("column", alike[0] if len(alike) == 1 else wanted, names))
    except ValueError as error:
        raise TableError(str(error)) from None


def pick(columns: list[Column], wanted: str) -> Column:
    """By name, else by number."""
    wanted, names = wanted.strip(), [column.name for column in columns]
    numbered = [c for c in columns if str(c.number) == wanted and wanted not in names]
    return numbered[0] if numbered else columns[place_of(wanted, names)]


def _array_frame(data: bytes, options: Options, notes: list[str]) -> Any:
    try:
        values = as_matrix("the array", np.load(io.BytesIO(data), allow_pickle=False))
    except (TypeError, ValueError, EOFError) as error:
        raise TableError(str(error)) from None
    if options.time or options.wide:
        raise TableError("a NumPy array has no time column, so --time and --wide do not apply")
    notes.append("a NumPy array")
    columns = [
        Column(f"column_{c + 1}", c + 1, [], np.arange(0), False) for c in range(values.shape[1])
    ]
    chosen = [pick(columns, wanted) for wanted in options.columns] or columns
    frame = pd.DataFrame({column.name: values[:, column.number - 1] for column in chosen})
    return frame.mask(frame.isin(pd.to_numeric(options.missing, errors="coerce")))


def text_columns(data: bytes, options: Options, notes: list[str]) -> tuple[list[Column], str]:
    """The columns of a text file or workbook, less any row numbers, and the decimal mark."""
    if data.startswith(b"PK\x03\x04"):
        cells = workbook_cells(data, options.sheet)
    else:
        cells = text_cells(data, options.delimiter, options.decimal)
    notes.append(cells.form)
    columns = find_columns(cells, options.missing, notes)
    has_header = any(column.is_named for column in columns)
    while len(columns) > 1 and options.time is None and is_row_numbers(columns[0], has_header):
        notes.append("left out a column of row numbers")
        columns = columns[1:]
    decimal = options.decimal or find_decimal_mark(columns, cells.delimiter)
    if decimal == ",":
        notes.append("decimal commas")
    return columns, decimal


def _table_frame(data: bytes, options: Options, notes: list[str]) -> Any:
    columns, decimal = text_columns(data, options, notes)
    if options.time is not None:
        timing = [pick(columns, wanted) for wanted in options.time]
    elif options.wide:
        timing = columns[:1]
    else:
        found = find_time_column(columns, decimal, options.wide)
        timing = (
            [found] if found and not any(pick(columns, c) is found for c in options.columns) else []
        )
    others = [column for column in columns if not any(column is used for used in timing)]
    chosen = [pick(others, wanted) for wanted in options.columns] or others[
        : 12 if options.wide else None
    ]
    frame = values_of(chosen, decimal, options, notes)
    if not timing:
        notes.append("no time column")
        return frame
    frame.index = read_times(timing, decimal, options.day_first)
    frame = _in_time_order(frame, timing[0], options, notes)
    if options.wide:
        frame = _row_by_row(frame)
    try:
        axis, places = find_axis(frame.index, options.uneven)
    except UnevenStepsError as error:
        raise TableError(
            f"{error}; give --uneven grid to move each row to the nearest step, or --uneven rows "
            "to take the rows as evenly spaced"
        ) from None
    notes.append(f"time is {frame.index.name!r}, in steps of {axis.describe()}")
    if options.uneven == "rows":
        return frame.set_axis(axis.at(np.arange(1 - len(frame), 1)))
    return spread_over_steps(frame, axis, places)


def values_of(columns: list[Column], decimal: str, options: Options, notes: list[str]) -> Any:
    values = {}
    for column in columns:
        numbers = parse_numbers(column, decimal, options.missing)
        if numbers is not None and (options.wide or not np.isnan(numbers).all()):
            if not options.missing:
                refuse_sentinels(column, numbers)
            values[column.name] = numbers
        elif options.columns:
            raise TableError(f"the column {column.name!r} holds no numbers")
        else:
            notes.append(f"left out {column.name!r}, which holds no numbers")
    if not values:
        raise TableError("it has no column of numbers to forecast")
    return pd.DataFrame(values)


def _in_time_order(frame: Any, timing: Column, options: Options, notes: list[str]) -> Any:
    if not frame.index.is_unique and options.duplicates is None:
        row = int(frame.index.duplicated().argmax())
        raise TableError(
            f"{timing.place(row)} repeats the time {timing.cells[row].strip()!r}; say how to merge "
            "such rows with --duplicates first, last, mean or sum"
        )
    if not frame.index.is_monotonic_increasing:
        notes.append(
            "newest row first" if frame.index.is_monotonic_decreasing else "sorted by time"
        )
    if frame.index.is_unique:
        return frame.sort_index()
    notes.append(f"merged {frame.index.duplicated().sum()} rows with repeated times")
    groups = frame.groupby(level=0)
    return (
        groups.sum(min_count=1) if options.duplicates == "sum" else groups.agg(options.duplicates)
    )


def _row_by_row(frame: Any) -> Any:
    if frame.shape[1] != 12 or frame.index.dtype.kind != "i":
        raise TableError("--wide needs a column of years and then 12 columns of months")
    months = (frame.index.to_numpy()[:, None] - 1970) * 12 + np.arange(12)
    dates = pd.DatetimeIndex(months.ravel().astype("datetime64[M]"), name="date")
    return pd.DataFrame({"value": frame.to_numpy().ravel()}, index=dates)


def _without_empty_ends(frame: Any, notes: list[str]) -> Any:
    present = np.flatnonzero(frame.notna().any(axis=1))
    if not present.size:
        raise TableError("it holds no numbers")
    trimmed = frame.iloc[present[0] : present[-1] + 1]
    if len(trimmed) < len(frame):
        notes.append(f"left out {len(frame) - len(trimmed)} steps with no values at the ends")
    return trimmed
