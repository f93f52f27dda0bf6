"""From a file to a DataFrame with one row for each time step."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from ..._base.options import suggesting
from ..calendar.finding import Uneven, find_calendar
from ..columns.column import Column
from ..columns.times import find_time_columns, holds_dates, read_times
from ..form import Name, TimeStyle
from ..problems import TableError
from . import shapes
from .archive import is_archive
from .columns import NUMPY, pick, read_columns, values_of
from .options import Duplicates, Options
from .source import Bytes, FilePath, read_bytes, source_name, unpacked


@suggesting
def read_table(
    path: FilePath,
    *,
    columns: Sequence[Name] = (),
    time: Name | Sequence[Name] | None = None,
    id: Name | Sequence[Name] | None = None,
    missing: Sequence[str | float] = (),
    delimiter: str | None = None,
    decimal: str | None = None,
    day_first: bool | None = None,
    wide: bool | None = None,
    transpose: bool | None = None,
    duplicates: Duplicates | None = None,
    uneven: Uneven | None = None,
    sheet: str | None = None,
) -> pd.DataFrame:
    """Read a series from a text table, or an .xlsx, Parquet, .npy or .mat file; "-" is stdin.

    The result is a DataFrame, oldest row first. A time column becomes its index, and absent steps
    become rows of NaN. `attrs["notes"]` says how the file was read. Whatever is ambiguous raises
    a ValueError that names the option which settles it.

    Args:
        columns: Those to keep, by name or by number from 1. By default, all that hold numbers.
        time: The time column; several joined by commas, from the year down; or "none".
        id: The column that tells the series of a long table apart, or several joined by commas.
            They stay as text, and the rows in their order, for `tune` with the same `id`.
        missing: Further texts or numbers that mark a missing value; "none" if there are none.
        delimiter: Between cells; a space means any run of blanks.
        decimal: "." or ",".
        day_first: Whether 01/02/2024 is in February.
        wide: Whether it is one monthly series, with a row for each year.
        transpose: Whether each row is a series.
        duplicates: How to merge rows that share a time.
        uneven: "grid" moves each row to the nearest even step; "rows" takes them as even.
        sheet: Which sheet of a workbook, file of a zip, or variable of a MATLAB file.
    """
    options = Options.checked(locals())
    notes: list[str] = []
    try:
        frame = _table(unpacked(read_bytes(path), sheet), options, notes)
        frame = frame if options.id else _without_empty_ends(frame, notes)
    except TableError as error:
        raise error.in_file(source_name(path)) from None
    frame.attrs = {"notes": notes} | ({"uneven": uneven} if uneven == "rows" else {})
    return frame


def _table(data: Bytes, options: Options, notes: list[str]) -> pd.DataFrame:
    if is_archive(data):
        raise TableError("it is a .ts file of many sequences, not a table of one series")
    columns = shapes.with_time_running_down(read_columns(data, options, notes), options, notes)
    ids = [pick(columns, wanted) for wanted in options.id or []]
    columns = [column for column in columns if column not in ids]
    is_bare_array = data[:6] == NUMPY and not columns[0].is_named and options.time is None
    timing = [] if is_bare_array and not options.wide else _time_columns(columns, options)
    others = [column for column in columns if column not in timing]
    if ids:
        return _long_table(ids, timing, others, options, notes)
    if not timing:
        if options.time is None:
            shapes.refuse_unread_times(others)
        notes.append("no time column")
        return values_of([pick(others, name) for name in options.columns] or others, options, notes)

    times, style = read_times(timing, options.day_first)
    if options.time is None and not options.columns:
        shapes.refuse_other_times(columns, timing[0])
    if not times.is_monotonic_increasing:
        notes.append("newest row first" if times.is_monotonic_decreasing else "sorted by time")
    if not times.is_unique and not options.duplicates:
        shapes.refuse_long_table(others, times)
    chosen = [pick(others, name) for name in options.columns] or others[
        : 12 if options.wide else None
    ]
    frame = values_of(chosen, options, notes)
    frame.index = times
    frame = _in_time_order(frame, timing[0], options, notes)
    if options.wide:
        frame, style = shapes.month_by_month(frame), TimeStyle("date")
    frame, step = _on_even_steps(frame, options.uneven)
    notes.append(f"time is {style.name!r}, in steps of {step}")
    frame.index = style.written(frame.index)
    return frame


def _long_table(
    ids: list[Column],
    timing: list[Column],
    others: list[Column],
    options: Options,
    notes: list[str],
) -> pd.DataFrame:
    """Gaps, repeats and uneven times are left for each series' status to tell."""
    if options.uneven == "grid" or options.wide:
        raise TableError("--wide and --uneven grid are for one series", "leave out --id")
    frame = values_of([pick(others, name) for name in options.columns] or others, options, notes)
    keys = [shapes.ids_of([column]).rename(column.name) for column in ids]
    notes.append(f"{len(pd.MultiIndex.from_arrays(keys).unique())} series")
    if not timing:
        if options.time is None:
            shapes.refuse_unread_times(others)
        notes.append("no time column")
        return frame.set_index(keys).reset_index()
    times, style = read_times(timing, options.day_first)
    notes.append(f"time is {style.name!r}")
    frame = frame.set_index([*keys, style.written(times)])
    if options.duplicates:
        frame = _in_time_order(frame, timing[0], options, notes)
    return frame.reset_index([key.name for key in keys])


def _time_columns(columns: list[Column], options: Options) -> list[Column]:
    if options.time is not None:
        return [pick(columns, wanted) for wanted in options.time]
    if options.wide:
        return columns[:1]
    if len(columns) < 2:
        return []
    found = find_time_columns(columns, unnamed=columns[0])
    if not found or (len(found) == 1 and not holds_dates(found[0])):
        shapes.refuse_unnamed_parts(columns)
    if found == columns[:1] and options.wide is None and shapes.is_year_by_month(columns):
        raise TableError(
            "it looks like a table of years by months",
            "give --wide to read it as one monthly series, or --no-wide for a series in each month",
        )
    return [] if any(pick(columns, wanted) in found for wanted in options.columns) else found


def _in_time_order(
    frame: pd.DataFrame, timing: Column, options: Options, notes: list[str]
) -> pd.DataFrame:
    if frame.index.is_unique:
        return frame if frame.index.is_monotonic_increasing else frame.sort_index()
    if options.duplicates is None:
        raise TableError(
            f"{timing.quote(int(frame.index.duplicated().argmax()))}, and so repeats a time",
            "say how to merge such rows with --duplicates first, last, mean or sum",
        )
    notes.append(f"merged {frame.index.duplicated().sum()} rows with repeated times")
    groups = frame.groupby(level=list(range(frame.index.nlevels)))
    return (
        groups.sum(min_count=1) if options.duplicates == "sum" else groups.agg(options.duplicates)
    )


def _on_even_steps(frame: pd.DataFrame, uneven: Uneven | None) -> tuple[pd.DataFrame, str]:
    """With a row of NaN at each absent step, and the step in words."""
    calendar, places = find_calendar(frame.index, uneven)
    if uneven != "grid" and places[-1] < len(places):
        return frame, calendar.describe()
    if places[-1] > 1000 * len(places):
        raise TableError(f"a grid of {calendar.describe()} would have {places[-1]} steps")
    times = pd.Series(calendar.at(np.arange(-places[-1], 1)))
    if uneven != "grid":
        times = times.astype(frame.index.dtype)
        times.iloc[places] = frame.index
    filled = frame.groupby(places).mean() if uneven else frame.set_axis(places)
    return filled.reindex(range(len(times))).set_axis(pd.Index(times)), calendar.describe()


def _without_empty_ends(frame: pd.DataFrame, notes: list[str]) -> pd.DataFrame:
    if frame.iloc[[0, -1]].notna().any(axis=1).all():
        return frame
    present = np.flatnonzero(frame.notna().any(axis=1))
    if not present.size:
        raise TableError("it holds no numbers")
    trimmed = frame.iloc[present[0] : present[-1] + 1]
    notes.append(f"left out {len(frame) - len(trimmed)} steps with no values at the ends")
    return trimmed
