"""Finds which columns hold a table's times, and reads them."""

import re

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from ..._base.arrays import Array
from ..calendar.zones import across_clock_changes
from ..form import TimeStyle
from ..problems import TableError
from . import parts
from .column import Column
from .stamps import looks_like_time, parse_times

_TIME_NAME = re.compile(
    r"(t|ds|yr|(decimal.?|fiscal.?)?(year|date)s?|(date.?)?time(.?stamp)?|datum|(year.?)?(month|week)"
    r"|day|hour|period|step|epoch)(\W.*|_.*)?",
    re.IGNORECASE,
)
_DATE, _MONTH, _DAY = "date|datum|day", "(0[1-9]|1[0-2])", r"([0-2]\d|3[01])"
_BY_NAME = [
    ("quarter|qtr", r"(\d{4})[-./ ]?([1-4])", r"\1Q\2"),
    (f"{_DATE}|month|period", rf"{_MONTH}\.(\d{{4}})", r"\2-\1"),
    (_DATE, rf"(\d\d){_MONTH}{_DAY}", r"\1-\2-\3"),
    (_DATE, r"([0-3]?\d)([0-3]\d)((?:19|20)\d\d)", r"\1/\2/\3"),
]
_CYCLIC_UNITS = ("quarter", "month", "week", "day", "hour")


def is_time_name(name: object) -> bool:
    return isinstance(name, str) and _TIME_NAME.fullmatch(name) is not None


def holds_dates(column: Column) -> bool:
    """Or durations, or times of day."""
    if column.is_dated or not len(column):
        return column.is_dated
    sample = [cell for cell in column.sample if cell] or [""]
    if column.text is not None and (
        2 * sum(map(looks_like_time, sample)) > len(sample) or parts.fiscal_label(sample)
    ):
        return True
    if _respelt(column) is not None:
        return True
    if not all(map(parts.DIGIT_DATE.fullmatch, sample)) or len(set(map(len, sample))) > 1:
        return False
    # Digits alone, as in 19580329 or 195803, must also be in order or be called a date.
    in_order = sample in (sorted(sample), sorted(sample, reverse=True)) and sample[0] != sample[-1]
    if not (in_order or is_time_name(column.name)):
        return False
    try:
        times = parts.from_digits(column).unique()
    except TableError:
        return len(sample[0]) == 8  # so that reading it names the bad date
    return len(sample[0]) >= 8 or is_time_name(column.name) or _are_even_in_days(times)


def _respelt(column: Column) -> pa.ChunkedArray | None:
    """Its cells in a plainer form, if they are dates only by virtue of the column's name."""
    name = str(column.name).lower()
    for names, pattern, spelling in _BY_NAME:
        if re.fullmatch(names, name) and all(re.fullmatch(pattern, cell) for cell in column.sample):
            if all(map(parts.DIGIT_DATE.fullmatch, column.sample)) and _are_digit_dates(column):
                return None
            return pc.replace_substring_regex(column.cells, f"^{pattern}$", spelling)
    return None


def _are_digit_dates(column: Column) -> bool:
    try:
        return bool(parts.from_digits(column).year.max() < 2070)
    except TableError:
        return False


def _are_even_in_days(times: pd.DatetimeIndex) -> bool:
    spacings = np.abs(np.diff(times.to_numpy()) / np.timedelta64(1, "D"))
    return bool(np.mean(np.abs(spacings / np.median(spacings) - 1) < 0.15) > 0.9)


def find_time_columns(columns: list[Column], unnamed: Column | None = None) -> list[Column]:
    """From the coarsest part down; empty if there are none.

    Args:
        unnamed: One that may count time whatever it is called.
    """
    dated = [column for column in columns if holds_dates(column)]
    for year in (column for column in columns if parts.unit_named(column.name) == "year"):
        if all(column is year or _holds_clocks(column) for column in dated):
            found = _with_finer_parts([year], "year", columns)
            if len(found) > 1 and parts.are_years(parts.year_numbers(year)):
                return found
    clocks = [column for column in dated if _holds_clocks(column)]
    if dates := [column for column in dated if column not in clocks]:
        first = max(dates, key=_merit_as_time)
        if clocks and _repeats([first]):
            return [first, clocks[0]]
        return _with_finer_parts([first], "date", columns)
    if clocks:
        return clocks[:1]
    for column in columns:
        is_named_so = is_time_name(column.name)
        if (is_named_so or column is unnamed) and _counts_time(column, is_named_so):
            return [column]
    return []


def _merit_as_time(column: Column) -> tuple[bool, bool, int]:
    """Among columns of dates: the index, then one that tells rows apart and is called the time."""
    distinct = len(set(column.at(np.arange(min(len(column), 50)))))
    is_called_so = re.fullmatch(r"ds|date|datum|(date.?)?time(.?stamp)?", str(column.name), re.I)
    return column.number <= 0, bool(is_called_so) and distinct > 1, distinct


def _holds_clocks(column: Column) -> bool:
    if column.typed is not None:
        return bool(column.typed.dtype.kind == "m")
    return re.match(r"\d+:|\d+ days?", column.sample[0]) is not None


def _repeats(columns: list[Column]) -> bool:
    """Whether enough rows share these cells for a finer part to be missing."""
    cells = pd.DataFrame({i: c.typed if c.text is None else c.text for i, c in enumerate(columns)})
    return bool(cells.duplicated().mean() > 0.25)


def _with_finer_parts(found: list[Column], unit: str, columns: list[Column]) -> list[Column]:
    for finer in parts.finer_units(unit):
        for column in columns:
            if column not in found and parts.unit_named(column.name) == finer and _repeats(found):
                return _with_finer_parts([*found, column], finer, columns)
    clocks = [c for c in columns if unit == "day" and c.text is not None and _holds_clocks(c)]
    return found + clocks[:1]


def _counts_time(column: Column, is_named_so: bool) -> bool:
    if not is_named_so and not _may_count(column):
        return False
    values = column.numbers.values
    present = values[~np.isnan(values)]
    if len(present) < max(3, 0.9 * len(values)) or not np.isfinite(present).all():
        return False
    changes, distinct = np.diff(present), np.unique(present)
    moves = changes[changes != 0]
    in_order = moves.size > 0 and max(np.mean(moves > 0), np.mean(moves < 0)) >= 0.95
    is_even = len(distinct) > 2 and _are_even(np.diff(distinct))
    if len(distinct) < 0.75 * len(present):  # as in a long table, or for the hour of the day
        is_cyclic = (
            parts.unit_named(column.name) in _CYCLIC_UNITS and str(column.name).lower() != "time"
        )
        is_time = is_named_so and not is_cyclic and len(distinct) >= 8
        return bool((is_time or parts.are_years(present)) and is_even)
    if is_named_so:
        return bool(in_order or is_even)
    return is_even and bool(in_order or parts.are_years(present))


def _may_count(column: Column) -> bool:
    """A look at a few rows, which spares most columns of data a sort."""
    changes = np.diff(column.numbers.values[:200])
    in_order = max(np.sum(changes >= 0), np.sum(changes <= 0)) >= 0.8 * len(changes)
    return bool(in_order) or parts.are_years(column.numbers.values[:200])


def _are_even(spacings: Array) -> bool:
    usual = np.median(spacings)
    return bool(np.mean(np.abs(spacings - usual) <= 0.03 * usual) >= 0.9)


def read_times(columns: list[Column], day_first: bool | None) -> tuple[pd.Index, TimeStyle]:
    """In the order of the rows, with how to write them again."""
    first, last = columns[0], columns[-1]
    name = first.name if first.is_named or len(columns) == 1 else "date"
    if len(columns) == 1 and first.text is not None and (label := parts.fiscal_label(first.sample)):
        return parts.fiscal_counts(first), TimeStyle(name, label=label)
    if isinstance(first.typed, pd.PeriodIndex):
        return _whole(first, first.typed.to_timestamp()), TimeStyle(
            name, period=first.typed.freqstr
        )
    if len(columns) == 1:
        times = _one_column(first, day_first)
    elif len(columns) == 2 and last.text is not None and _holds_clocks(last) and holds_dates(first):
        written = pc.if_else(pc.equal(first.cells, ""), None, first.cells)  # perhaps once a day
        dates = pc.replace_substring_regex(
            pc.fill_null_forward(written).fill_null(""), " 00:00:00$", ""
        )
        times = parse_times(first, day_first, pc.binary_join_element_wise(dates, last.cells, " "))
    elif holds_dates(last) and _holds_clocks(last):
        times = read_times(columns[:-1], day_first)[0] + _one_column(last, None) % pd.Timedelta(
            days=1
        )
    elif holds_dates(first) and not parts.fiscal_label(first.sample):
        times = parts.joined(columns, _one_column(first, day_first))
    else:
        name, times = "date", parts.joined(columns, None)
    if times.dtype.kind == "M" and times.tz is None:
        zoned = across_clock_changes(times)
        if zoned is not None:
            return zoned, TimeStyle(name, is_naive=True)
    return times, TimeStyle(name)


def _one_column(column: Column, day_first: bool | None) -> pd.Index:
    if column.is_dated:
        return _whole(column, column.typed)
    if holds_dates(column):
        if (cells := _respelt(column)) is not None:
            return parse_times(column, day_first, cells)
        if column.sample[0].removesuffix(".0").isdigit() and not column.numbers.unread.size:
            return parts.from_digits(column)
        return parse_times(column, day_first)
    values, unread = column.numbers
    if unread.size:
        raise TableError(f"{column.quote(unread[0])}, which is not a time")
    if column.typed is not None and column.typed.dtype.kind in "iu" and not column.typed.hasnans:
        values = column.typed.to_numpy(np.int64)
    _whole(column, pd.Index(values))
    if re.search(r"\bdat(e|um)", str(column.name), re.IGNORECASE) and _are_spreadsheet_days(values):
        return pd.to_datetime(values, unit="D", origin="1899-12-30").round("s")
    is_whole = np.all(values == np.rint(values)) and np.abs(values).max(initial=0) < 2**63
    return pd.Index(values.astype(np.int64) if is_whole else values)


def _whole(column: Column, times: pd.Index) -> pd.Index:
    if times.hasnans:
        raise TableError(f"{column.place(int(times.isna().argmax()))} has no time")
    return times


def _are_spreadsheet_days(values: Array) -> bool:
    """Dates from 1927 to 2064, as a spreadsheet saves them once they have lost their format."""
    return bool(np.all((values > 10_000) & (values < 60_000)))
