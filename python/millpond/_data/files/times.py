"""From text cells to dates and times."""

import re
import warnings
from typing import Any

import numpy as np
import pandas as pd
from pandas.tseries.api import guess_datetime_format

from ..time_axis import UnevenStepsError, find_axis
from .problems import TableError

MONTHS = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"]
_TIME = re.compile(
    rf"\d{{1,4}}[-/.]\d{{1,2}}[-/.]\d{{1,4}}([ T,].*)?|\d{{4}}[-/M]\d\d?|\d\d?/\d{{4}}|\d\d?:\d\d.*"
    rf"|\d{{4}}[- ]?[QW]\d+|Q[1-4][- /]?\d{{4}}|\d{{8}}T.*"
    rf"|(\w+,? )?(\d+\w*\.?[- /]?)?({'|'.join(MONTHS)})[a-z]*\.?[- /]?\d[\d ,:.\-/+apmthsndr]*",
    re.IGNORECASE,
)
_CLOCKS = ["", " %H:%M", " %H:%M:%S", " %I:%M %p", " %I:%M:%S %p"]
# What pandas does not guess: short years, months without a day, and week numbers.
_MORE_FORMATS = [
    *(f"%m{s}%d{s}%y{clock}" for s in "/-." for clock in _CLOCKS),
    *(f"%d{s}%m{s}%y{clock}" for s in "/-." for clock in _CLOCKS),
    *(f"{month}{s}{year}" for month in ("%b", "%B") for s in "- " for year in ("%Y", "%y")),
    *("%d-%b-%y", "%d %b %y", "%m/%Y", "%Y/%m", "%YM%m", "%Y-%b", "%Y %b", "%H:%M", "%H:%M:%S"),
]
_LATEST_SHORT_YEAR = 2040


def looks_like_time(cell: str) -> bool:
    return _TIME.fullmatch(cell.strip()) is not None


def parse_times(cells: list[str], day_first: bool | None, place: Any) -> Any:
    """A DatetimeIndex. `place(row)` names a cell for messages."""
    texts = pd.Index(
        _normalised(cells)
        if not cells[0][:10].replace("-", "").isdigit() or " " in cells[0][:1]
        else cells
    )
    readings: dict[str, Any] = {}
    closest = np.ones(len(texts), dtype=bool)
    for form in _formats(texts, day_first):
        times = _parse(texts, form)
        if not times.hasnans and not any(times.equals(other) for other in readings.values()):
            readings[form] = times
            if form == "ISO8601":
                break
        closest = min(closest, times.isna(), key=np.sum)
    if not readings:
        row = int(closest.argmax())
        raise TableError(f"{place(row)} holds {cells[row]!r}, which is not a date like the others")
    if len(readings) > 1:
        readings = {
            form: times for form, times in readings.items() if _is_regular(times)
        } or readings
    if len(readings) > 1:
        first, second = list(readings.values())[:2]
        row = int(np.argmax(first != second))
        raise TableError(
            f"{place(row)} holds {cells[row]!r}, which could have the day or the month first; "
            "give --day-first or --month-first"
        )
    return next(iter(readings.values()))


def _normalised(cells: list[str]) -> list[str]:
    """With quarters as their first month, and weeks as their Monday."""
    text = "\n".join(map(" ".join, map(str.split, cells)))
    if re.search("[QqWsnrt]", text):
        for quarter in (r"(?P<y>\d{4})[- ]?Q(?P<q>[1-4])", r"Q(?P<q>[1-4])[- /]?(?P<y>\d{4})"):
            text = re.sub(
                f"(?im)^{quarter}$", lambda m: f"{m['y']}-{3 * int(m['q']) - 2:02}-01", text
            )
        text = re.sub(r"(?m)^(\d{4})-?(W\d\d)$", r"\1-\2-1", text)
        text = re.sub(r"(?<=\d)(st|nd|rd|th)\b", "", text)
    return text.split("\n")


def _formats(texts: Any, day_first: bool | None) -> list[str]:
    if re.fullmatch(r"\d{6}", texts[0]):
        return ["%Y%m"]
    if re.fullmatch(r"\d{4}-W\d\d-1", texts[0]):
        return ["%G-W%V-%u"]
    if re.match(r"\d{4}-\d|\d{8}(T|$)", texts[0]):
        return ["ISO8601"]
    with warnings.catch_warnings(action="ignore"):  # that the day came first though not asked to
        guesses = [
            guess_datetime_format(text, dayfirst=first)
            for text in texts[:: max(1, len(texts) // 7)]
            for first in (False, True)
        ]
    forms = [
        form
        for form in dict.fromkeys(guesses + _MORE_FORMATS)
        if form and not form.startswith(("%Y/%d", "%Y.%d", "%Y%d"))
    ]
    if day_first is not None:
        forms = [form for form in forms if not re.match("%m.%d" if day_first else "%d.%m", form)]
    forms = [form for form in forms if not _parse(texts[:1], form).hasnans]
    spread = texts[:: 1 + len(texts) // 500]
    return [form for form in forms if not _parse(spread, form).hasnans] or forms


def _parse(texts: Any, form: str) -> Any:
    # Offsets that change with daylight saving can share an index only as UTC.
    offsets = {text[-6:] for text in texts} if re.search(r":.*[-+]\d\d:?\d\d$", texts[0]) else set()
    times = pd.to_datetime(
        texts, format=form, errors="coerce", utc=len({o[-5:] for o in offsets}) > 1
    )
    return _with_centuries(times) if "%y" in form and not times.hasnans else times


def _with_centuries(times: Any) -> Any:
    """Counts two-digit years on from row to row, ending as late as is plausible."""
    years = np.unwrap(times.year % 100, period=100)
    years += (_LATEST_SHORT_YEAR - years.max()) // 100 * 100
    return pd.DatetimeIndex(
        [t + pd.DateOffset(years=int(y) - t.year) for t, y in zip(times, years, strict=True)]
    )


def _is_regular(times: Any) -> bool:
    if not (times.is_monotonic_increasing or times.is_monotonic_decreasing):
        return False
    try:
        find_axis(times.unique().sort_values())
    except UnevenStepsError:
        return False
    return True
