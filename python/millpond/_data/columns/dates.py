"""From the text of dates, with no time of day, to dates. It is given each distinct text once."""

import re
import warnings
from typing import Any

import numpy as np
import pandas as pd
from pandas.tseries.api import guess_datetime_format

from ..._base.arrays import Array

MONTHS = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"]
# What pandas does not guess: short years, and months without a day.
_MORE_FORMATS = [
    *(f"{order[0]}{s}{order[1]}{s}%y" for order in (("%m", "%d"), ("%d", "%m")) for s in "/-."),
    *(
        f"{month}{s}{year}"
        for month in ("%b", "%B")
        for s in ("-", " ", "")
        for year in ("%Y", "%y")
    ),
    *("%d-%b-%y", "%d %b %y", "%d%b%Y", "%d%b%y", "%m/%Y", "%m-%Y", "%Y/%m", "%Y-%b", "%Y %b"),
    *("%y-%m-%d", "%y/%m/%d", "%y.%m.%d", "%d/%b/%Y"),
]
_LATEST_SHORT_YEAR = 2040
_PARTS_OF_YEARS = (
    r"(?P<year>\d{4})[- ]?(?P<unit>[QHSMW])(?P<number>\d\d?)(?:-?(?P<day>[1-7]))?",
    r"(?P<unit>[QHW])(?P<number>\d\d?)[- /](?P<year>\d{4})(?P<day>)",
    r"(?P<number>[1-4])(?P<unit>Q)(?P<year>\d{4})(?P<day>)",
    r"(?P<year>\d{4})[-/](?P<unit>)(?P<number>\d\d?)(?P<day>)",
)
_MONTHS_IN = {"Q": 3, "H": 6, "S": 6, "M": 1}


def readings_of(texts: pd.Index, day_first: bool | None) -> list[pd.DatetimeIndex]:
    """One for each format that the texts may have, with NaT where one does not fit it."""
    for pattern in _PARTS_OF_YEARS:
        if re.fullmatch(pattern, texts[0], re.IGNORECASE):
            return [_parts_of_years(texts.str.upper().str.extract(f"^{pattern}$"))]
    texts = texts.str.replace(r"\. +(?=\d)", ".", regex=True)
    texts = texts.str.replace(r"^(\d{4})[年년] ?(\d+)[月월] ?(\d+)[日일]$", r"\1-\2-\3", regex=True)
    texts = texts.str.replace(r"(\d)(st|nd|rd|th)\b", r"\1", regex=True)
    # A spreadsheet may have typed some cells of a column, and those come as ISO dates.
    is_iso = np.asarray(texts.str.fullmatch(r"\d{4}-\d\d?-\d\d?|\d{8}"))
    iso = _parse(texts.where(is_iso), "ISO8601")
    if is_iso.all():
        return [iso]
    forms = _formats(texts[~is_iso], day_first)
    return [iso.where(is_iso, _parse(texts.where(~is_iso), form)) for form in forms] or [iso]


def month_starts(years: Array, months: Array) -> pd.DatetimeIndex:
    """With NaT where there is no such month."""
    counts = np.where(np.isin(months, range(1, 13)), (years - 1970) * 12 + months - 1, np.nan)
    return pd.DatetimeIndex(counts.astype("M8[M]").astype("M8[us]"))


def days_later(dates: pd.DatetimeIndex, days: Array) -> pd.DatetimeIndex:
    return dates + days.astype("m8[D]")


def week_starts(years: Array, weeks: Array) -> pd.DatetimeIndex:
    """Week 1 holds 4 January. Weeks start on Monday or, if only that explains a 53rd, on Sunday."""
    readings = []
    for first_weekday in (0, 6):
        fourth = days_later(month_starts(years, np.ones_like(years)), np.full(len(years), 3))
        starts = days_later(
            fourth, 7 * (weeks - 1) - np.asarray(fourth.day_of_week - first_weekday) % 7
        )
        readings.append(starts.where((starts + pd.Timedelta(days=3)).year == years))
    return min(readings, key=lambda starts: starts.isna().sum())


def _parts_of_years(parts: pd.DataFrame) -> pd.DatetimeIndex:
    years, numbers, days = (
        pd.to_numeric(parts[name]).to_numpy(float) for name in ("year", "number", "day")
    )
    unit = parts["unit"].fillna("")[0] or ("W" if np.sum(numbers > 12) > 1 else "M")
    if unit == "W":
        return days_later(week_starts(years, numbers), np.nan_to_num(days - 1))
    return month_starts(years, (numbers - 1) * _MONTHS_IN[unit] + 1)


def _formats(texts: pd.Index, day_first: bool | None) -> list[str]:
    with warnings.catch_warnings(action="ignore"):  # that the day came first though not asked to
        guesses = [
            guess_datetime_format(text, dayfirst=first)
            for text in texts[:: max(1, len(texts) // 7)]
            for first in (False, True)
        ]
    unwanted = {None: "", True: "|%m.%d|%y", False: "|%d.%m|%y"}[day_first]
    forms = [
        form
        for form in dict.fromkeys(guesses + _MORE_FORMATS)
        if form and not re.match(f"%Y.?%d{unwanted}", form) and re.search("%[Yy]", form)
    ]
    forms = [form for form in forms if not _parse(texts[:1], form).hasnans]
    spread = texts[:: 1 + len(texts) // 500]
    return [form for form in forms if not _parse(spread, form).hasnans] or forms


def _parse(texts: pd.Index, form: str) -> Any:
    dates = pd.DatetimeIndex(pd.to_datetime(texts, format=form, errors="coerce")).as_unit("us")
    return _with_centuries(dates) if "%y" in form and dates.notna().any() else dates


def _with_centuries(dates: pd.DatetimeIndex) -> pd.DatetimeIndex:
    """Counts two-digit years on from row to row, ending as late as is plausible."""
    years = np.unwrap(pd.Series(dates.year % 100).ffill().bfill(), period=100)
    years += (_LATEST_SHORT_YEAR - years.max()) // 100 * 100
    return days_later(month_starts(years, dates.month.to_numpy()), dates.day.to_numpy() - 1)
