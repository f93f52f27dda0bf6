"""From text cells to times: a date, a time of day, or both, with any offset from UTC."""

import contextlib
import re
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from ..._base.arrays import Array
from ..calendar.finding import find_calendar
from ..calendar.zones import with_offsets
from ..problems import TableError
from .column import Column
from .dates import MONTHS, readings_of

_TIME = re.compile(
    r"\d{4}[年년].*[日일].*|[1-4]Q\d{4}|"
    rf"\d{{1,4}}[-/.] ?\d{{1,2}}[-/.] ?\d{{1,4}}([ T,_].*)?|\d{{4}}[-/]\d\d?|\d\d?[-/]\d{{4}}"
    rf"|(-?\d+ days?,? \+?)?\d+:\d\d.*|\d{{4}}[- ]?[QWMHS]\d+(-\d)?"
    rf"|[QHW]\d\d?[- /]\d{{4}}|\d{{8}}[T _:]\d.*"
    rf"|(\w+,? )?(\d+\w*\.?[- /]?)?({'|'.join(MONTHS)})[a-z]*\.?[- /]*\d[\d ,:.\-/+a-z]*"
    rf"|\d{{4}}[- ]({'|'.join(MONTHS)})[a-z]*([- ]\d\d?)?",
    re.IGNORECASE,
)
_ISO = re.compile(r"\d{4}-\d\d-\d\d([T ][\d:.]+(?P<offset>Z|[-+][\d:]+)?)?")
_RESPELLINGS = {
    r"^(\d+/\w+/\d{4}):": r"\1 ",  # 31/Jan/2024:12:30:00
    r"^(\d{4}-\d\d-\d\d)[ T_](\d\d)[-.](\d\d)[-.]?(\d\d)?": r"\1 \2:\3:\4",  # 2024-01-31_12-30-00
    r"^(\d{8})[T _:](\d\d)(\d\d)(\d\d)?": r"\1 \2:\3:\4",  # 20240131T1230
    r"^(.*) (\d\d?:\d\d.*) (\d{4})$": r"\1 \3 \2",  # Wed Jan 31 12:30:00 2024
    r"^([^:]*[ T]\d\d?)( ?[AaPp][Mm])$": r"\1:00\2",  # 31/01/2024 3 PM
}
_BEFORE_COLON = r"^(?:(?P<date>.*?)[ T,_]+(?:at )?)?(?P<hour>\d+)$"
_AFTER_COLON = (
    r"(?i)^(?P<minute>[0-5]\d)(?::(?P<second>[0-6]\d(?:[.,]\d+)?)?)? *(?:(?P<half>[ap])\.?m\.?)? *"
    r"(?P<zone>[a-z]*) *(?:(?P<hours>[-+]\d\d?):?(?P<minutes>\d\d)?)?(?:\[.*\])?$"
)
# Names that stand for one offset the world over, in hours. Any other gives a bare local time.
_ZONES = {"Z": 0, "UTC": 0, "GMT": 0, "WET": 0, "WEST": 1, "BST": 1, "CET": 1, "CEST": 2, "EET": 2}
_ZONES |= {"EEST": 3, "EST": -5, "EDT": -4, "MST": -7, "MDT": -6, "PST": -8, "PDT": -7}


def looks_like_time(cell: str) -> bool:
    return _TIME.fullmatch(cell.strip()) is not None


def parse_times(column: Column, day_first: bool | None, cells: Any = None) -> pd.Index:
    """Dates or, if no cell has one, durations. `cells` stands in for the column's own."""
    if cells is None and column.typed is None and (iso := _ISO.fullmatch(column.sample[0])):
        with contextlib.suppress(pa.ArrowInvalid):
            return _iso_times(column.text, iso["offset"] or "")
    cells = column.cells if cells is None else cells
    if re.match(r"-?\d+ days?", cells[0].as_py()):
        return _complete(column, [pd.to_timedelta(cells.to_pylist(), errors="coerce")])
    for pattern, spelling in _RESPELLINGS.items():
        if re.match(pattern, cells[0].as_py()):
            cells = pc.replace_substring_regex(cells, pattern, spelling)
    stamps = _split(cells.combine_chunks())
    if not any(stamps.dates):
        return _over_midnights(_complete(column, [stamps.clocks]))
    readings = readings_of(stamps.dates, day_first)
    local = _complete(column, [dates[stamps.date_of_row] + stamps.clocks for dates in readings])
    if np.isnan(stamps.offsets).any():
        return local
    return with_offsets(local, stamps.offsets.astype(np.int64))


def _iso_times(cells: pa.ChunkedArray, offset: str) -> pd.DatetimeIndex:
    """The quick way, for ISO times that all have one offset or none."""
    if offset and not pc.all(pc.ends_with(cells, offset)).as_py():
        raise pa.ArrowInvalid
    kind = pa.timestamp("us", "UTC" if offset else None)
    pc.cast(cells[:8], kind)  # a cast goes on past its failures, which are slow
    times = pd.DatetimeIndex(pc.cast(cells, kind).to_numpy())
    return (
        times.tz_localize("UTC").tz_convert(pd.Timestamp(cells[0].as_py()).tz) if offset else times
    )


class _Stamps(NamedTuple):
    dates: pd.Index
    """The distinct texts."""
    date_of_row: Any
    clocks: pd.TimedeltaIndex
    offsets: Array
    """In minutes; NaN where none is given."""


def _split(cells: pa.Array) -> _Stamps:
    """What stands before the first colon repeats, as does what follows it, so each is read once."""
    halves = pc.split_pattern(pc.binary_join_element_wise(cells, "", ":"), ":", max_splits=1)
    heads, tails = (pc.list_element(halves, half).dictionary_encode() for half in (0, 1))
    head_of_row, tail_of_row = heads.indices.to_numpy(), tails.indices.to_numpy()
    head = pc.extract_regex(heads.dictionary, _BEFORE_COLON)
    tail = pc.extract_regex(pc.utf8_rtrim(tails.dictionary, ":"), _AFTER_COLON)

    def number(parts: pa.Array, name: str, absent: float = 0) -> Array:
        text = pc.replace_substring(pc.struct_field(parts, name), ",", ".")
        return np.asarray(pc.cast(pc.if_else(pc.equal(text, ""), str(absent), text), pa.float64()))

    def word(name: str) -> pd.Series:
        return pc.utf8_upper(pc.struct_field(tail, name)).to_pandas()

    has_clock = np.asarray(pc.not_equal(tails.dictionary, ""))[tail_of_row]
    texts = pa.concat_arrays([heads.dictionary, pc.struct_field(head, "date").fill_null("")])
    used = head_of_row + has_clock * len(heads.dictionary)
    dates = texts.take(used).dictionary_encode()

    hours, noons = number(head, "hour")[head_of_row], word("half").map({"A": 0, "P": 12})
    if noons.notna().any():
        hours = hours % 12 + noons.to_numpy(float)[tail_of_row]
    if any(dates.dictionary[:1].to_pylist()):
        hours[hours > 24] = np.nan
    within_hour = np.rint((number(tail, "minute") * 60 + number(tail, "second")) * 1e9)
    clocks = np.where(has_clock, hours * 3600e9 + within_hour[tail_of_row], 0)
    clocks = (
        clocks.astype("m8[ns]")
        if np.any(within_hour % 1000 > 0)
        else (clocks / 1000).astype("m8[us]")
    )

    east = number(tail, "hours", np.nan)
    offsets = east * 60 + np.copysign(number(tail, "minutes"), east)
    offsets = np.where(np.isnan(east), word("zone").map(_ZONES).to_numpy(float) * 60, offsets)
    return _Stamps(
        pd.Index(dates.dictionary.to_pandas()).str.replace(r"\s+", " ", regex=True),
        dates.indices.to_numpy(),
        pd.TimedeltaIndex(clocks),
        offsets[tail_of_row],
    )


def _complete(column: Column, readings: list[pd.Index]) -> pd.Index:
    """The one reading that takes in every cell, or that alone makes a calendar of them."""
    whole: list[pd.Index] = []
    for times in readings:
        if not times.hasnans and not any(times.equals(other) for other in whole):
            whole.append(times)
    if not whole:
        row = int(min((times.isna() for times in readings), key=np.sum).argmax())
        cause = "a date like the others" if row else "a form of time that is read"
        raise TableError(f"{column.quote(row)}, which is not {cause}")
    for is_likelier in (_is_in_order, _is_even):
        if len(whole) > 1:
            whole = list(filter(is_likelier, whole)) or whole
    if len(whole) > 1:
        row = int(np.argmax(whole[0] != whole[1]))
        raise TableError(
            f"{column.quote(row)}, which could be {whole[0][row]:%F} or {whole[1][row]:%F}",
            "give --day-first or --month-first, or write the year first and in full",
            "convert it to dates first",
        )
    return whole[0]


def _is_in_order(times: pd.Index) -> bool:
    return bool(times.is_monotonic_increasing or times.is_monotonic_decreasing)


def _is_even(times: pd.Index) -> bool:
    try:
        find_calendar(times.unique().sort_values())
    except TableError:
        return False
    return True


def _over_midnights(clocks: pd.TimedeltaIndex) -> pd.TimedeltaIndex:
    """Times of day alone, which run on into further days."""
    unwrapped = np.unwrap(clocks.asi8, period=pd.Timedelta(days=1) // pd.Timedelta(1, clocks.unit))
    running = pd.TimedeltaIndex(unwrapped.astype(clocks.dtype))
    return running - running.min().floor("D") if _is_in_order(running) else clocks
