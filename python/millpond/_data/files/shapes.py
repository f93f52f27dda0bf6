"""Tables that do not simply have a row for each time and a column for each series."""

import re

import numpy as np
import pandas as pd

from ..columns import parts
from ..columns.column import Column
from ..columns.dates import MONTHS, month_starts
from ..columns.ids import find_id_columns
from ..columns.stamps import looks_like_time
from ..columns.times import find_time_columns, holds_dates
from ..problems import TableError
from .columns import numbers_of
from .options import Options

_YEAR_NAME = re.compile(r"(?:[xy_]|yr|year)? ?([12]\d{3})(?:\.0| \[YR\d+\])?", re.IGNORECASE)


def with_time_running_down(
    columns: list[Column], options: Options, notes: list[str]
) -> list[Column]:
    """Turned about if each row is a series: as with years across the columns."""
    is_settled = options.transpose is not None or options.time is not None or options.wide
    if (is_settled and not options.transpose) or len(columns) < 3 * (not options.transpose):
        return columns
    labels = {
        c: _YEAR_NAME.sub(r"\1", c.name) if _YEAR_NAME.fullmatch(c.name) else c.name
        for c in columns
    }
    steps = [c for c, label in labels.items() if c.is_named and _is_time_label(label)]
    is_dated = len(steps) >= max(3, len(columns) / 3)
    if not is_dated:
        if not options.transpose and not _are_numbered(columns[1:]):
            return columns
        steps = [c for c in columns if not _holds_words(c)]
    others = [column for column in columns if column not in steps]
    if not steps or (
        not options.transpose and (find_time_columns(others) or not (is_dated or others))
    ):
        return columns
    rows = np.column_stack([_values_at(step, options) for step in steps])
    names = _series_names(others, len(rows))
    if is_dated:
        name = "year" if labels[steps[0]].isdigit() and len(labels[steps[0]]) == 4 else "date"
        turned = [Column.of(name, 0, np.array([labels[step] for step in steps], object))]
        notes.append("a series in each row")
    else:
        lacking = np.isnan(rows[:, ::-1]).argmin(axis=1)
        if not options.transpose and not lacking.any() and len(rows) > len(steps):
            raise TableError(
                "its rows are named and its columns numbered, so each row may be a series",
                "give --transpose if so, or --no-transpose",
            )
        rows = np.array([np.roll(row, shift) for row, shift in zip(rows, lacking, strict=True)])
        turned = []
        notes.append("a series in each row" + ", all taken to end together" * bool(lacking.any()))
    places = np.array([step.number - 1 for step in steps])
    return turned + [
        Column(name, number, typed=pd.Index(row), lines=places)
        for number, (name, row) in enumerate(zip(names, rows, strict=True), start=1)
    ]


def _is_time_label(label: str) -> bool:
    is_digits = _YEAR_NAME.fullmatch(label) or parts.DIGIT_DATE.fullmatch(label)
    return bool(is_digits or looks_like_time(label) or parts.fiscal_label([label]))


def _are_numbered(columns: list[Column]) -> bool:
    """As V2, V3, ... or d_1, d_2, ..., whatever few come before them."""
    found = [re.fullmatch(r"(\D*)(\d+)", c.name) if c.is_named else None for c in columns[-20:]]
    keys = {m and (m[1], int(m[2]) - place) for place, m in enumerate(found)}
    return len(found) == 20 and len(keys) == 1 and None not in keys


def _holds_words(column: Column) -> bool:
    return bool(column.numbers.unread.size and np.isnan(column.numbers.values).all())


def _values_at(step: Column, options: Options) -> np.ndarray:
    values = numbers_of(step, options)
    if values is None:
        raise TableError(
            f"{step.quote(step.numbers.unread[0])}, which is not a number",
            "if it marks a missing value, give it as --missing",
        )
    return values


def _series_names(labels: list[Column], count: int) -> list[str]:
    """From the first column that tells the rows apart, or from the first few together."""
    cells = [column.cells.to_pylist() for column in sorted(labels, key=_holds_words, reverse=True)]
    varying = [names for names in cells if len(set(names)) > 1]
    joined = [
        [" ".join(filter(None, row)) for row in zip(*varying[:k], strict=True)]
        for k in range(2, len(varying) + 1)
    ]
    distinct = (names for names in cells + joined if len(set(names) - {""}) == count)
    return next(distinct, [f"row_{row + 1}" for row in range(count)])


def refuse_unnamed_parts(columns: list[Column]) -> None:
    """Stops at leading columns that look like a year and its month, under no such names."""
    leading = [column for column in columns[:6] if not holds_dates(column)]
    for year in (c for c in leading if re.fullmatch(r"[12]\d\d\d", c.sample[0])):
        found, keys = [year], pd.DataFrame({0: year.numbers.values})
        if not parts.are_years(year.numbers.values) or keys.duplicated().mean() < 0.5:
            continue
        for most in (12, 31, 24) if not year.is_named or not parts.unit_named(year.name) else ():
            fitting = (c for c in leading if np.isin(parts.part_numbers(c), range(most + 1)).all())
            part = next((c for c in fitting if c not in found), None)
            if part and keys.duplicated().any():
                found.append(part)
                keys[len(found)] = parts.part_numbers(part)
        if len(found) > 1:
            raise TableError(
                "its dates are split over several columns",
                f"give --time {_listed(found)} to join them, and --column for the values to use",
            )


def _listed(columns: list[Column]) -> str:
    return repr(",".join(c.name if c.is_named else str(c.number) for c in columns))


def refuse_other_times(columns: list[Column], chosen: Column) -> None:
    """Stops at series side by side that each have their own dates, under the same heading."""
    for other in columns:
        is_twin = re.fullmatch(rf"{re.escape(chosen.name)}[ ._]\d+", other.name) is not None
        if is_twin and holds_dates(other) and not other.cells.equals(chosen.cells):
            raise TableError(
                f"the columns {chosen.name!r} and {other.name!r} hold different times",
                "take one series with --time and --column",
            )


def refuse_unread_times(columns: list[Column]) -> None:
    """With no time column found, one that is called a date must not pass for words or values."""
    for column in columns if len(columns) > 1 else []:
        is_called_so = re.fullmatch(
            r"date|datum|(date.?)?time(.?stamp)?|month|quarter", column.name, re.I
        )
        has_digits = all(re.search(r"\d", cell) for cell in column.sample)
        is_unread = _holds_words(column) or column.name.lower() in ("date", "datum")
        if is_called_so and has_digits and is_unread:
            raise TableError(
                f"{column.quote(0)}, which is not a form of time that is read",
                "write it as 2024-01-31, or give --time none to take the rows as they come",
            )


def refuse_long_table(others: list[Column], times: pd.Index) -> None:
    if ids := find_id_columns(others, times):
        raise TableError(
            f"it holds several series, told apart by {_listed(ids)}",
            f"give --id {_listed(ids)} to forecast each",
        )


def ids_of(columns: list[Column]) -> pd.Index:
    """The name of the series that each row belongs to."""
    cells = [pd.Index(column.cells.to_pandas()) for column in columns]
    for column, names in zip(columns, cells, strict=True):
        if (names == "").any():
            raise TableError(f"{column.place(int(np.argmax(names == '')))} is empty")
    return cells[0].str.cat(cells[1:], sep=" ") if len(cells) > 1 else cells[0]


def is_year_by_month(columns: list[Column]) -> bool:
    if len(columns) < 13 or not parts.are_years(parts.year_numbers(columns[0])):
        return False
    names = sorted(column.name.lower()[:3] for column in columns[1:13])
    return (
        len(columns) == 13
        or names == sorted(MONTHS)
        or all(
            (not column.is_named and len(columns) <= 14)
            or column.name.lower()[:3] == month
            or column.name.lstrip("0") == str(number)
            for number, (month, column) in enumerate(
                zip(MONTHS, columns[1:], strict=False), start=1
            )
        )
    )


def month_by_month(frame: pd.DataFrame) -> pd.DataFrame:
    """From a row for each year and a column for each month, whichever of those comes first."""
    if frame.shape[1] != 12 or frame.index.dtype.kind != "i":
        raise TableError("--wide needs a column of years and then 12 columns of months")
    months = parts.part_numbers(Column.of("month", 0, frame.columns))
    months = months if sorted(months) == list(range(1, 13)) else np.arange(1.0, 13)
    # In a row that runs from April to March, say, the year is that of its start.
    is_next_year = (months < months[0]) & np.all(np.diff(months) % 12 == 1)
    years = frame.index.to_numpy(float)[:, None] + is_next_year
    dates = month_starts(years.ravel(), np.tile(months, len(frame)))
    return pd.DataFrame({"value": frame.to_numpy().ravel()}, dates).sort_index()
