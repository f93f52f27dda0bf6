"""Finds the even step of an index, and continues it."""

import dataclasses
from typing import Any, Literal

import numpy as np
import pandas as pd

_JITTER = 0.15  # of a step: allows for rounded decimal years and a logger's delays


class UnevenStepsError(ValueError):
    pass


@dataclasses.dataclass(frozen=True)
class TimeAxis:
    """The end of an evenly stepped index, as data that a model file can hold.

    Attributes:
        unit: What `step` counts; for "period" and "offset" it is a pandas frequency.
        last: A number, or a time in ISO form.
        day: For months, the day of the month; 31 means the last.
    """

    unit: Literal["number", "months", "business days", "nanoseconds", "period", "offset"]
    last: Any
    step: Any
    name: Any = None
    day: int = 1
    zone: str | None = None

    def following(self, count: int) -> Any:
        return self.at(np.arange(1, count + 1))

    def at(self, steps: Any) -> Any:
        """The index at so many steps from the last, in rising order."""
        if self.unit == "number":
            values = self.last + steps * self.step
            if isinstance(self.step, float):  # so that 0.1 + 0.2 is labelled 0.3
                values = values.round(9 - int(np.floor(np.log10(self.step))))
            return pd.Index(values, name=self.name)
        if self.unit == "period":
            last = pd.Period(self.last, freq=self.step)
            return pd.PeriodIndex([last + int(k) for k in steps], freq=self.step, name=self.name)
        last = pd.Timestamp(self.last)
        if self.zone is not None and not self.zone.startswith("UTC"):
            last = last.tz_convert(self.zone)
        if self.unit == "offset":
            times = pd.date_range(last, periods=len(steps) + 1, freq=self.step)[1:]
        elif self.unit == "nanoseconds" and self.step % (86_400 * 10**9):
            times = last + _durations(steps, self.step)
        else:  # whole days keep their clock time across daylight saving
            times = self._local_times(last.tz_localize(None), steps).tz_localize(last.tz)
        return pd.DatetimeIndex(times, name=self.name)

    def _local_times(self, last: Any, steps: Any) -> Any:
        if self.unit == "nanoseconds":
            return last + _durations(steps, self.step)
        date = last.to_datetime64().astype("datetime64[D]")
        if self.unit == "business days":
            dates = np.busday_offset(date, steps * self.step, roll="backward")
        else:
            months = date.astype("datetime64[M]") + steps * self.step
            month_ends = (months + 1).astype("datetime64[D]") - 1
            dates = np.minimum(months.astype("datetime64[D]") + (self.day - 1), month_ends)
        return pd.DatetimeIndex(dates).as_unit(last.unit) + (last - last.normalize())

    def describe(self) -> str:
        if self.unit == "nanoseconds":
            return str(pd.Timedelta(self.step)).removesuffix(" 00:00:00").replace("1 days", "1 day")
        if self.unit == "number":
            return f"{self.step:g}"
        return f"{self.step} {self.unit.removesuffix('s') if self.step == 1 else self.unit}"


def _durations(steps: Any, nanoseconds: int) -> Any:
    # Microseconds reach past the 292 years that nanoseconds span.
    if nanoseconds % 1000 == 0:
        return pd.to_timedelta((steps * (nanoseconds // 1000)).astype("timedelta64[us]"))
    return pd.to_timedelta(steps * nanoseconds)


def find_axis(index: Any, uneven: str | None = None) -> tuple[TimeAxis, Any]:
    """The axis of a rising index, and each entry's whole number of steps from the first.

    Args:
        uneven: None refuses uneven steps, "grid" moves each entry to the nearest step, and "rows"
            takes the entries as one step apart.
    """
    name = index.name if isinstance(index.name, str | int) else None
    if isinstance(index, pd.PeriodIndex):
        places = (index.asi8 - index.asi8[0]) // index.freq.n
        return TimeAxis("period", str(index[-1].start_time), index.freqstr, name), places
    if isinstance(index, pd.DatetimeIndex):
        axis, counts = _calendar_counts(index)
    else:
        counts = index.to_numpy()
        whole = counts.dtype.kind in "iu"
        axis = TimeAxis("number", int(counts[-1]) if whole else float(counts[-1]), 1)
    step, places = _even_steps(index, counts - counts[0], uneven)
    if axis.unit == "nanoseconds":
        step = int(step) * pd.Timedelta(1, index.unit).value
    return dataclasses.replace(axis, step=step, name=name), places


def _calendar_counts(index: Any) -> tuple[TimeAxis, Any]:
    """Counts the times in the largest calendar unit that suits them."""
    zone = None if index.tz is None else str(index.tz)
    axis = TimeAxis("nanoseconds", index[-1].isoformat(), 1, zone=zone)
    local = index.tz_localize(None)
    clock = local - local.normalize()
    if (clock != clock[0]).any():
        return axis, index.asi8
    months = np.asarray(local.year * 12 + local.month)
    days = local.to_numpy().astype("datetime64[D]")
    months_vary = np.all(np.diff(months) > 0) and len(set(np.diff(days))) > 1
    if local.is_month_end.all():
        return dataclasses.replace(axis, unit="months", day=31), months
    if local.is_month_start.all() or (months_vary and np.ptp(local.day) <= 4):
        return dataclasses.replace(axis, unit="months", day=int(np.median(local.day))), months
    if (
        len(index) >= 10
        and local.day_of_week.max() < 5
        and np.median(np.diff(days).astype(int)) == 1
    ):
        return dataclasses.replace(axis, unit="business days"), np.busday_count(days[0], days)
    return axis, local.asi8


def _even_steps(index: Any, offsets: Any, uneven: str | None) -> tuple[int | float, Any]:
    if len(offsets) < 2:
        return 1, np.zeros(len(offsets), dtype=np.int64)
    spacings = np.diff(offsets)
    typical = np.sort(spacings)[(len(spacings) - 1) // 2]
    for step in (typical, spacings.min()):
        multiples = np.rint(spacings / step).astype(np.int64)
        misfit = (np.abs(spacings / step - multiples) > _JITTER) | (multiples == 0)
        is_even = not misfit.any() and multiples.sum() <= 4 * len(offsets)
        if is_even:
            break
    if uneven == "rows":
        step, places = typical, np.arange(len(offsets))
    elif is_even:
        places = np.concatenate([[0], np.cumsum(multiples)])
        if offsets.dtype.kind == "f":
            step = float(f"{offsets[-1] / places[-1]:.12g}")
    elif uneven == "grid":
        step, places = typical, np.rint(offsets / typical).astype(np.int64)
    else:
        worst = int(np.argmax(np.abs(np.log(spacings / typical))))
        raise UnevenStepsError(
            f"its time steps are uneven: from {index[worst]} to {index[worst + 1]} is "
            f"{spacings[worst] / typical:.3g} times the usual step"
        )
    return np.asarray(step).item(), places


def spread_over_steps(frame: Any, axis: TimeAxis, places: Any) -> Any:
    """`frame` with a row of NaN at each absent step. Rows that share a step are averaged."""
    if np.array_equal(places, np.arange(len(frame))):
        return frame
    filled = frame.groupby(places).mean().reindex(range(places[-1] + 1))
    return filled.set_axis(axis.at(np.arange(-places[-1], 1)))


def on_even_steps(name: str, frame: Any, fill_gaps: bool) -> tuple[Any, TimeAxis]:
    """A user's DataFrame, oldest row first and with a row for every step, and its axis."""
    index = frame.index
    if isinstance(index, pd.DatetimeIndex | pd.PeriodIndex) and len(index):
        if index.hasnans or not index.is_unique:
            culprit = "a missing time" if index.hasnans else f"{index[index.duplicated()][0]} twice"
            raise ValueError(f"the index of {name} has {culprit}")
        frame = frame.sort_index()
        frequency = getattr(frame.index, "freq", None)
        if isinstance(index, pd.DatetimeIndex) and frequency and frequency.freqstr != "C":
            zone = None if index.tz is None else str(index.tz)
            last = frame.index[-1].isoformat()
            return frame, TimeAxis("offset", last, frequency.freqstr, index.name, zone=zone)
    elif not (
        len(index)
        and index.dtype.kind in "iuf"
        and index.is_monotonic_increasing
        and index.is_unique
    ):
        return frame, TimeAxis("number", len(frame) - 1, 1)  # labels that are not times
    elif index.name is None:  # row numbers left over from a selection
        return frame, find_axis(index, "rows")[0]
    try:
        axis, places = find_axis(frame.index)
    except UnevenStepsError as error:
        raise ValueError(
            f"{name} cannot be forecast as it is, since {error}; resample it, or drop the index"
        ) from None
    if places[-1] >= len(frame) and not fill_gaps:
        before = frame.index[int(np.argmax(np.diff(places) > 1))]
        raise ValueError(
            f"{name} skips a time step after {before}; pass fill_gaps=True to allow gaps"
        )
    return spread_over_steps(frame, axis, places), axis
