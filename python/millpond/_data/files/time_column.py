"""Finds which column, if any, is the time axis."""

import re
from typing import Any

import numpy as np
import pandas as pd

from ..convert import Array
from .cells import not_starting_with
from .layout import Column
from .numbers import is_missing, parse_numbers, plain_numbers
from .problems import TableError
from .times import MONTHS, looks_like_time, parse_times

_TIME_NAME = re.compile(
    r"(t|ds|yr|(decimal.?)?(year|date)s?|(date.?)?time(.?stamp)?|month|week|day|hour|period|step|epoch)(\W.*|_.*)?",
    re.IGNORECASE,
)
_ROW_NUMBER_NAME = re.compile(r"Unnamed: \d+|index|#", re.IGNORECASE)


def is_time_name(name: str) -> bool:
    return _TIME_NAME.fullmatch(name) is not None


def is_row_numbers(column: Column, has_header: bool) -> bool:
    """Whether this is the index that pandas or R wrote beside the data."""
    if not has_header or (column.is_named and not _ROW_NUMBER_NAME.fullmatch(column.name)):
        return False
    if not all(cell.strip().isdigit() for cell in column.cells):
        return False
    numbers = np.array(column.cells, dtype=np.float64)
    return (
        len(np.unique(numbers)) == len(numbers)
        and not _are_years(numbers)
        and numbers.max() < 1e5 + 2 * len(numbers)
    )


def find_time_column(columns: list[Column], decimal: str, wide: bool | None) -> Column | None:
    """Raises where the times are spread over several columns."""
    if len(columns) < 2:
        return None
    _refuse_split_dates(columns, decimal)
    found = next((column for column in columns if _holds_dates(column)), None)
    for column in [] if found else columns:
        is_named_so = is_time_name(column.name)
        if (is_named_so or column is columns[0]) and _counts_time(
            _numbers(column, decimal), is_named_so
        ):
            found = column
            break
    if found is columns[0] and wide is None and _is_year_by_month(columns, decimal):
        raise TableError(
            "it looks like a table of years by months; give --wide to read it row by row as one "
            "monthly series, or --no-wide for a series in each column"
        )
    return found


def read_times(columns: list[Column], decimal: str, day_first: bool | None) -> Any:
    """The index that one time column gives, or the parts of a date from the year down."""
    first = columns[0]
    for column in columns:
        for row in not_starting_with("0123456789", column.cells):
            if is_missing(column.cells[row]):
                raise TableError(f"{column.place(row)} has no time")
    if _holds_dates(first):
        cells = list(map(" ".join, zip(*(c.cells for c in columns), strict=True)))
        return parse_times(cells, day_first, first.place).rename(first.name)
    if len(columns) > 1:
        return _assembled(columns, decimal)
    values = parse_numbers(first, decimal, [])
    if values is None:
        raise TableError(f"{first.place(0)} holds {first.cells[0]!r}, which is not a time")
    if re.search(r"\bdat(e|um)", first.name, re.IGNORECASE) and _are_spreadsheet_days(values):
        return pd.to_datetime(values, unit="D", origin="1899-12-30").round("s").rename(first.name)
    is_whole = np.all(values == np.rint(values)) and np.abs(values).max() < 2**53
    return pd.Index(values.astype(np.int64) if is_whole else values, name=first.name)


def _assembled(columns: list[Column], decimal: str) -> Any:
    units = ["year", "month", "day", "hour", "minute", "second"]
    if len(columns) > len(units):
        raise TableError(f"--time takes at most {len(units)} columns: {', '.join(units)}")
    parts = {
        unit: _months(column, decimal) if unit == "month" else _numbers(column, decimal)
        for unit, column in zip(units, columns, strict=False)
    }
    times = pd.DatetimeIndex(
        pd.to_datetime(pd.DataFrame({"day": 1} | parts), errors="coerce"), name="date"
    )
    if times.hasnans:
        row = int(times.isna().argmax())
        cells = [column.cells[row] for column in columns]
        raise TableError(
            f"row {columns[0].lines[row]} holds {cells}, which is not a date; "
            "--time lists columns from the year down"
        )
    return times


def _numbers(column: Column, decimal: str) -> Array:
    """With NaN for whatever is not a number."""
    values = plain_numbers(column.cells, decimal)
    rest = np.flatnonzero(np.isnan(values)).tolist()
    values[rest] = plain_numbers([column.cells[row].strip().lstrip("+") for row in rest], ".")
    return values


def _months(column: Column, decimal: str) -> Array:
    """From month numbers, month names or quarters."""
    named = {name: i for i, name in enumerate(MONTHS, start=1)} | {
        f"q{i + 1}": 3 * i + 1 for i in range(4)
    }
    if column.cells[0].strip()[:3].lower() in named:
        return np.array([named.get(cell.strip()[:3].lower(), np.nan) for cell in column.cells])
    numbers = _numbers(column, decimal)
    return 3 * numbers - 2 if re.fullmatch("q|qtr|quarter", column.name, re.IGNORECASE) else numbers


def _are_years(values: Array) -> bool:
    return bool(np.all((values >= 1000) & (values < 2500) & (values == np.rint(values))))


def _are_spreadsheet_days(values: Array) -> bool:
    """Dates from 1927 to 2064, as a spreadsheet saves them once they have lost their format."""
    return bool(np.all((values > 10_000) & (values < 60_000)))


def _holds_dates(column: Column) -> bool:
    sample = [cell.strip() for cell in column.cells[:: max(1, len(column.cells) // 50)]]
    if 2 * sum(map(looks_like_time, sample)) > len(sample):
        return True
    # Digits alone, as in 19580329 or 195803, must also be in order or be called a date.
    compact = re.compile(r"(1[5-9]|2[01])\d\d(0[1-9]|1[0-2])([0-2]\d|3[01])?")
    in_order = sample in (sorted(sample), sorted(sample, reverse=True)) and sample[0] != sample[-1]
    return all(map(compact.fullmatch, sample)) and (in_order or is_time_name(column.name))


def _counts_time(values: Array, is_named_so: bool) -> bool:
    present = values[~np.isnan(values)]
    if len(present) < max(3, 0.9 * len(values)) or not np.isfinite(present).all():
        return False
    changes = np.diff(present)
    moves = changes[changes != 0]
    in_order = moves.size > 0 and max(np.mean(moves > 0), np.mean(moves < 0)) >= 0.95
    spacings = np.diff(np.sort(present))
    usual = np.median(spacings)
    is_even = usual > 0 and np.mean(np.abs(spacings - usual) <= 0.03 * usual) >= 0.9
    return (
        bool(in_order or is_even)
        if is_named_so
        else bool(is_even and (in_order or _are_years(present)))
    )


def _refuse_split_dates(columns: list[Column], decimal: str) -> None:
    leading = columns[:6]
    parts: list[Column] = []
    dated = next((column for column in leading if _holds_dates(column)), None)
    if dated is not None:
        clocks = [
            c for c in leading if c is not dated and re.fullmatch(r"\s*\d\d?:\d\d.*", c.cells[0])
        ]
        parts = [dated, *clocks[:1]]
    for year in [] if dated else leading:
        if not re.fullmatch(r"\s*[12]\d\d\d(\.0)?\s*", year.cells[0]):
            continue
        years = _numbers(year, decimal)
        if not _are_years(years) or 2 * len(np.unique(years)) > len(years):
            continue
        parts = [year]
        for most in (12, 31, 24):
            rest = [c for c in leading if not any(c is part for part in parts)]
            keys = np.column_stack([_months(part, decimal) for part in parts])
            if len(np.unique(keys, axis=0)) < len(keys):
                parts += [c for c in rest if np.isin(_months(c, decimal), range(most + 1)).all()][
                    :1
                ]
        break
    if len(parts) > 1:
        listed = ",".join(c.name if c.is_named else str(c.number) for c in parts)
        raise TableError(
            f"its dates are split over several columns; give --time {listed!r} to join them, "
            "and --column for the values to use"
        )


def _is_year_by_month(columns: list[Column], decimal: str) -> bool:
    if len(columns) < 13 or not _are_years(_numbers(columns[0], decimal)):
        return False
    return (
        all(
            (not column.is_named and len(columns) <= 14)
            or column.name.lower()[:3] == month
            or column.name.lstrip("0") == str(number)
            for number, (month, column) in enumerate(
                zip(MONTHS, columns[1:], strict=False), start=1
            )
        )
        or len(columns) == 13
    )
