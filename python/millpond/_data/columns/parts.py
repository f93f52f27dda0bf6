"""Times that are written as digits, as a fiscal year, or in parts over several columns."""

import re

import numpy as np
import pandas as pd

from ..._base.arrays import Array
from ..problems import TableError
from .column import Column
from .dates import MONTHS, days_later, month_starts, week_starts

_UNIT_NAMES = {
    "year": r"(iso|epi|mmwr|fiscal|water)?.?(year|yr|yyyy|yy)|fy",
    "quarter": r"quarter|qtr|q",
    "month": r"month|mon|mnth|mo|mm|period",
    "week": r"(iso|epi|mmwr|calendar)?.?(week|wk)(.?(number|num|no|of.?year))?",
    "day": r"day(.?of.?(month|year))?|dy|dd|doy",
    "hour": r"hour(.?(ending|of.?day))?|hr|hh|he|hhmm|time",
    "minute": r"minute|min|mn",
    "second": r"second|sec|ss",
}
_FINER = {
    "year": ["month", "week", "day", "quarter"],
    "month": ["day"],
    "date": ["hour"],
    "day": ["hour"],
    "hour": ["minute"],
    "minute": ["second"],
}
_DIGITS = r"(1[0-9]|20)\d\d"
_DAY = r"(0[1-9]|1[0-2])([0-2]\d|3[01])"
DIGIT_DATE = re.compile(
    rf"{_DIGITS}([0-4]\d|5[0-3]|[0-3]\d\d|{_DAY}([0-2]\d([0-5]\d){{0,2}})?)(\.0)?"
)
_FISCAL = re.compile(
    r"(?P<prefix>FY ?)?(?P<year>\d{4}|(?<=\D)\d\d)((?P<mark>[-/–])(?P<next>\d\d|\d{4}))?"
    r"((?P<gap>[- ]?)Q(?P<quarter>[1-4]))?"
)


def unit_named(name: object) -> str | None:
    text = str(name).strip()
    return next((u for u, names in _UNIT_NAMES.items() if re.fullmatch(names, text, re.I)), None)


def finer_units(unit: str) -> list[str]:
    return _FINER.get(unit, [])


def are_years(values: Array) -> bool:
    return bool(np.all((values >= 1000) & (values < 2500) & (values == np.rint(values))))


def part_numbers(column: Column) -> Array:
    """From numbers, the names of months, or the likes of Q3 and W07."""
    if not column.numbers.unread.size:
        return column.numbers.values
    cells = pd.Series(column.cells.to_pylist()).str.lower()
    months = cells.str[:3].map({name: number for number, name in enumerate(MONTHS, start=1)})
    return np.asarray(months.fillna(pd.to_numeric(cells.str.lstrip("qmw"), errors="coerce")), float)


def year_numbers(column: Column) -> Array:
    """Of years or fiscal years. One that stands only on its first row, as if merged, runs on."""
    cells = [cell for cell in column.sample if cell]
    if column.text is not None and cells and fiscal_label(cells) and all(column.sample):
        return np.asarray(fiscal_counts(column), float)
    return np.asarray(pd.Series(column.numbers.values).ffill())


def from_digits(column: Column) -> pd.DatetimeIndex:
    """YYYYMM, YYYYWW or YYYYDDD; or YYYYMMDD, with any of HH, MM and SS after it."""
    rest, digits = column.numbers.values, len(column.sample[0].removesuffix(".0"))
    parts: dict[str, Array] = {}
    units = ["month", "day", "hour", "minute", "second"][: (digits - 4) // 2]
    for unit in ["day"] if digits == 7 else reversed(units):
        rest, parts[unit] = np.divmod(rest, 1000 if digits == 7 else 100)
    if digits == 6 and (np.sum(parts["month"] > 12) > 1 or unit_named(column.name) == "week"):
        parts = {"week": parts["month"]}
    times = _assembled(parts | {"year": rest})
    if times.hasnans:
        raise TableError(f"{column.quote(int(times.isna().argmax()))}, which is not a date")
    return times


def joined(columns: list[Column], dates: pd.DatetimeIndex | None) -> pd.DatetimeIndex:
    """From the year down. If the first column holds whole dates, those are given."""
    unit = "year" if dates is None else "date"
    parts = {} if dates is not None else {"year": year_numbers(columns[0])}
    for column in columns[1:]:
        if not (units := finer_units(unit)):
            raise TableError(f"nothing finer than a {unit} is read, as {column.name!r} would be")
        values = part_numbers(column)
        named = unit_named(column.name)
        is_named = named in units and not _is_quarters(column)
        unit = named if named and is_named else _likeliest(units, column, values)
        parts[unit] = values
        if unit == "hour" and (digits := _clock_digits(column)) > 2:  # as 0930, or 093000
            parts["hour"], rest = np.divmod(values, 10 ** (digits - 2))
            parts["minute"], parts["second"] = np.divmod(rest * 10 ** (6 - digits), 100)
    if "year" in parts and parts.keys() & {"month", "quarter"}:
        parts["year"] = _calendar_years(columns[0], parts["year"], parts.get("month"))
    times = _assembled(parts, dates)
    if times.hasnans:
        row = np.array([times.isna().argmax()])
        cells = [column.at(row)[0] for column in columns]
        raise TableError(
            f"{columns[0].place(row[0])} starts {cells}, which is not a date",
            "--time lists columns from the year down",
        )
    return times


def _is_quarters(column: Column) -> bool:
    return column.sample[0][:1] in ("Q", "q")


def _clock_digits(column: Column) -> int:
    """4 for HHMM and 6 for HHMMSS, whether or not leading zeros were kept."""
    digits = max(
        len(f"{np.nanmax(column.numbers.values, initial=0):.0f}"), *map(len, column.sample)
    )
    return min(digits + digits % 2, 6) if all(map(str.isdigit, column.sample)) else 2


def _calendar_years(column: Column, years: Array, months: Array | None) -> Array:
    """A year whose rows run from April to March, say, is fiscal, and is taken to start then."""
    if months is None:
        return years
    for way in (1, -1):
        changes, moves = np.diff(years[::way]), np.diff(months[::way])
        starts = np.unique(months[::way][1:][changes == 1])
        if np.all(moves % 12 <= 1) and np.any(moves[changes == 0] == -11) and len(starts) == 1:
            return np.asarray(years + (months < starts[0]))
    if fiscal_label(column.sample):
        raise TableError(f"{column.quote(0)}, but its rows do not show when that year starts")
    return years


def _likeliest(units: list[str], column: Column, values: Array) -> str:
    if len(units) == 1:
        return units[0]
    if _is_quarters(column):
        return "quarter"
    most = np.nanmax(values, initial=0)
    return "month" if most <= 12 else "week" if most <= 53 else "day"


def _assembled(parts: dict[str, Array], dates: pd.DatetimeIndex | None = None) -> pd.DatetimeIndex:
    """With NaT where the parts make no time."""
    if "week" in parts:
        dates = week_starts(parts["year"], parts["week"])
    elif dates is None:
        ones = np.ones_like(parts["year"])
        months = parts.get("month", 3 * parts.get("quarter", ones) - 2)
        dates = days_later(month_starts(parts["year"], months), parts.get("day", ones) - 1)
        dates = dates.where(
            (dates.year == parts["year"]) & are_years(np.nan_to_num(parts["year"], nan=2000))
        )
        dates = dates.where(dates.month == months) if "month" in parts else dates
    hours, minutes, seconds = (
        parts.get(unit, np.zeros(len(dates))) for unit in ("hour", "minute", "second")
    )
    is_clock = (np.minimum(hours, minutes) >= 0) & (hours <= 24) & (minutes < 60) & (seconds <= 60)
    clocks = np.where(is_clock, np.rint((hours * 3600 + minutes * 60 + seconds) * 1e6), np.nan)
    return dates + clocks.astype("m8[us]")


def fiscal_label(cells: list[str]) -> str | None:
    """The template of cells such as 2019/20, FY2020 or FY20 Q3, for `TimeStyle.label`."""
    found = [match for cell in cells if (match := _FISCAL.fullmatch(cell))]
    if len(found) < len(cells) or not (found[0]["prefix"] or found[0]["next"]):
        return None
    if any(m["next"] and (int(m["year"]) + 1 - int(m["next"])) % 100 for m in found):
        return None
    parts = found[0].groupdict("")
    if not parts["prefix"] and parts["mark"] == "-" and len({m["year"] for m in found}) < 2:
        return None  # 2011-12 alone is a month
    year = "${year}" if len(parts["year"]) == 4 else "${yy}"
    following = {0: "", 2: "${nn}", 4: "${next}"}[len(parts["next"])]
    quarter = parts["quarter"] and parts["gap"] + "Q$quarter"
    return parts["prefix"] + year + parts["mark"] + following + quarter


def fiscal_counts(column: Column) -> pd.Index:
    """Years, or quarters from the year 0."""
    counts = []
    for row, cell in enumerate(column.cells.to_pylist()):
        if not (found := _FISCAL.fullmatch(cell)):
            raise TableError(f"{column.quote(row)}, which is not a fiscal year like the others")
        year = int(found["year"])
        year += 0 if year >= 100 else 1900 if year > 40 else 2000
        counts.append(4 * year + int(found["quarter"]) - 1 if found["quarter"] else year)
    return pd.Index(counts)
