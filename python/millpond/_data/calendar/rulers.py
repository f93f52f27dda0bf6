"""A ruler counts time, so that rows which are one step apart are equally many counts apart."""

import dataclasses
import datetime
from typing import Any, ClassVar, Literal, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from .zones import on_the_clock, wall_clock

Counts = NDArray[Any]
DAY = pd.Timedelta(days=1)
MONTH = 365.2425 / 12
"""In days."""
_WEEKDAYS = ["Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday"]


@dataclasses.dataclass(frozen=True)
class Ruler:
    """Its fields are plain data, which a model file holds."""

    kinds: ClassVar[dict[str, type["Ruler"]]] = {}

    def __init_subclass__(cls) -> None:
        Ruler.kinds[cls.__name__] = cls

    def counts(self, times: pd.Index) -> Counts:
        """From any origin. A time that lies between two marks has a fraction."""
        raise NotImplementedError

    def after(self, time: Any, counts: Counts) -> pd.Index:
        """The times so many counts after one. The counts rise, and may be negative."""
        raise NotImplementedError

    def describe(self, step: Any) -> str:
        raise NotImplementedError


@dataclasses.dataclass(frozen=True)
class Numbers(Ruler):
    def counts(self, times: pd.Index) -> Counts:
        return np.asarray(times)

    def after(self, time: Any, counts: Counts) -> pd.Index:
        values = time + counts
        if counts.dtype.kind == "f" and counts.any():  # so that 0.1 + 0.2 is labelled 0.3
            values = values.round(9 - int(np.floor(np.log10(np.abs(counts[counts != 0]).min()))))
        return pd.Index(values)

    def describe(self, step: Any) -> str:
        return f"{step:g}"


@dataclasses.dataclass(frozen=True)
class Elapsed(Ruler):
    """Time as it passes, whatever the clocks do. Microseconds reach before 1677."""

    unit: Literal["us", "ns"] = "us"

    def counts(self, times: pd.Index) -> Counts:
        return np.asarray(times.as_unit(self.unit).asi8)

    def after(self, time: Any, counts: Counts) -> pd.Index:
        return time.as_unit(self.unit) + pd.TimedeltaIndex(counts.astype(f"m8[{self.unit}]"))

    def describe(self, step: Any) -> str:
        length = pd.Timedelta(step, self.unit)
        if length % DAY:
            return str(length).removeprefix("0 days ")
        return _so_many(length.days, "day")


@dataclasses.dataclass(frozen=True)
class Clock(Elapsed):
    """Time as the local clock shows it, so that noon stays noon across summer time."""

    def counts(self, times: pd.Index) -> Counts:
        return super().counts(wall_clock(times))

    def after(self, time: Any, counts: Counts) -> pd.Index:
        return on_the_clock(super().after(wall_clock(time), counts), time.tz)


@dataclasses.dataclass(frozen=True)
class Week(Ruler):
    """The slots of the week that are open, as for business days or a shop's hours.

    Attributes:
        slot: The length of each, in microseconds.
        first: When slot 0 starts, in microseconds after a Monday's midnight.
    """

    slot: int
    first: int
    open: list[int]

    MICROSECONDS: ClassVar[int] = 7 * 86_400 * 10**6
    _MONDAY: ClassVar[int] = 4 * 86_400 * 10**6  # the first after the epoch

    def slots(self, times: pd.Index) -> Counts:
        """Open or not, from the first of a Monday."""
        return np.asarray((Clock().counts(times) - self._MONDAY - self.first) / self.slot)

    def counts(self, times: pd.Index) -> Counts:
        slots = self.slots(times)
        weeks, places = np.divmod(np.rint(slots), self.MICROSECONDS // self.slot)
        fractions = np.where(np.isin(places, self.open), slots - np.rint(slots), -0.5)
        return np.asarray(weeks * len(self.open) + np.searchsorted(self.open, places) + fractions)

    def after(self, time: Any, counts: Counts) -> pd.Index:
        start = round(self.counts(pd.DatetimeIndex([time]))[0])
        weeks, places = np.divmod(start + counts, len(self.open))
        into_week = self.first + np.array(self.open)[places] * self.slot
        ticks = self._MONDAY + weeks * self.MICROSECONDS + into_week
        return on_the_clock(pd.DatetimeIndex(ticks.astype("M8[us]")), time.tz)

    def describe(self, step: Any) -> str:
        per_day = self.MICROSECONDS // 7 // self.slot
        days, clocks = map(set, np.divmod(self.open, per_day))
        closed = [f"{name}s" for day, name in enumerate(_WEEKDAYS) if day not in days]
        if len(clocks) < per_day or len(self.open) < len(days) * per_day:
            closed.append("closed hours")
        return f"{Clock().describe(step * self.slot)}, skipping {', '.join(closed)}"


@dataclasses.dataclass(frozen=True)
class Months(Ruler):
    """Certain days of each month.

    Attributes:
        days: 31 means the last.
        weekdays, roll: A date that is not on one of these, marked from Monday, moves that way. The
            third Friday is the 15th, rolled forward to a Friday.
    """

    days: list[int]
    weekdays: str = "1111111"
    roll: Literal["forward", "backward"] = "forward"

    def _dates(self, marks: Counts) -> Counts:
        months, places = np.divmod(marks, len(self.days))
        starts, ends = ((months + k).astype("M8[M]").astype("M8[D]") for k in (0, 1))
        dates = np.minimum(starts + np.array(self.days)[places] - 1, ends - 1)
        return np.asarray(np.busday_offset(dates, 0, self.roll, self.weekdays))

    def counts(self, times: pd.Index) -> Counts:
        dates = wall_clock(times).to_numpy().astype("M8[D]")
        first, last = dates[[0, -1]].astype("M8[M]").astype(np.int64)
        marks = np.arange((first - 2) * len(self.days), (last + 3) * len(self.days))
        return np.asarray(np.interp(dates.astype(int), self._dates(marks).astype(int), marks))

    def after(self, time: Any, counts: Counts) -> pd.Index:
        start, local = round(self.counts(pd.DatetimeIndex([time]))[0]), wall_clock(time)
        dates = pd.DatetimeIndex(self._dates(start + counts).astype("M8[us]"))
        return on_the_clock(dates + (local - local.normalize()).as_unit("us"), time.tz)

    def describe(self, step: Any) -> str:
        return _so_many(step, ["month", "half month", "third of a month"][len(self.days) - 1])


@dataclasses.dataclass(frozen=True)
class Offset(Ruler):
    """The frequency that a pandas index states, with any holidays."""

    name: str
    multiple: int
    options: dict[str, Any]

    @classmethod
    def of(cls, offset: pd.DateOffset) -> Self:
        options = {
            name: [str(item) for item in value] if isinstance(value, tuple) else value
            for name, value in offset.kwds.items()
            if name not in ("calendar", "offset")
        }
        if (calendar := offset.kwds.get("calendar")) is not None:
            options["weekmask"] = "".join(map(str, calendar.weekmask.astype(int)))
            options["holidays"] = calendar.holidays.astype(str).tolist()
        return cls(type(offset).__name__, offset.n, options)

    def _offset(self) -> pd.DateOffset:
        options = {
            name: tuple(value) if isinstance(value, list) else value
            for name, value in self.options.items()
        }
        for edge in {"start", "end"} & options.keys():
            options[edge] = tuple(map(datetime.time.fromisoformat, options[edge]))
        kinds = {name: getattr(pd.offsets, name) for name in pd.offsets.__all__}
        return kinds[self.name](self.multiple, **options)

    def counts(self, times: pd.Index) -> Counts:
        local = wall_clock(times)
        places = pd.date_range(local[0], local[-1], freq=self._offset()).get_indexer(local)
        return np.where(places < 0, 0.5, places)

    def after(self, time: Any, counts: Counts) -> pd.Index:
        local, offset = wall_clock(time), self._offset()
        earlier = pd.date_range(end=local, periods=1 - counts.min(initial=0), freq=offset)[:-1]
        later = pd.date_range(local, periods=1 + counts.max(initial=0), freq=offset)
        return on_the_clock(earlier.append(later)[len(earlier) + counts], time.tz)

    def describe(self, step: Any) -> str:
        return f"frequency {(step * self._offset()).freqstr}"


def _so_many(count: int, unit: str) -> str:
    return f"{count} {unit}{'s' * (count != 1)}"
