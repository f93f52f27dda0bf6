"""Finds the calendar on which a table's times are evenly stepped."""

import collections
import dataclasses
import itertools
from collections.abc import Iterator
from typing import Any, Literal, NamedTuple

import numpy as np
import pandas as pd

from ..problems import TableError
from .calendar import Calendar
from .closures import opening_hours
from .rulers import DAY, MONTH, Clock, Counts, Elapsed, Months, Numbers, Offset, Ruler
from .zones import wall_clock

Uneven = Literal["grid", "rows"]

JITTER = 0.15  # of a step: allows for rounded decimal years and a logger's delays
_MOST_STEPS_PER_ROW = 4
_ROUND_LENGTHS = [DAY, *(pd.Timedelta(1, unit) for unit in ("h", "min", "s", "ms"))]


class Placing(NamedTuple):
    calendar: Calendar
    places: Counts
    """Each time's whole number of steps from the first."""


def find_calendar(
    times: pd.Index, uneven: Uneven | None = None, like: Calendar | None = None
) -> Placing:
    """Of distinct, rising times.

    Args:
        uneven: For times that fit no calendar. None refuses them, and "grid" gives each the nearest
            step. "rows" takes any times as one step apart.
        like: A calendar to keep to if the times allow, however many steps they skip.
    """
    if (stated := _stated(times)) is not None:
        return Placing(Calendar(stated, 1, times[-1]), np.arange(len(times)))
    if like is not None and not like.is_loose and _are_alike(times[-1], like.last):
        places = places_on(like, times)
        if places is not None and (len(times) < 2 or np.diff(places).min() == 1):
            return Placing(Calendar(like.ruler, like.step, times[-1]), places)
    fits = []
    for ruler in _rulers(times):
        fits.append(_fit(ruler, times))
        if fits[-1].flaws == (False, 0, 0):
            break
    best = min(fits, key=lambda fit: fit.flaws)
    calendar = Calendar(best.ruler, best.step, times[-1], is_loose=uneven == "rows")
    if uneven == "rows":
        return Placing(calendar, np.arange(len(times)))
    if best.is_even:
        return Placing(calendar, best.places)
    counts = best.ruler.counts(times)
    if uneven == "grid":
        return Placing(calendar, np.rint((counts - counts[0]) / best.step).astype(np.int64))
    spacings = np.diff(counts) / best.step
    worst = int(np.argmax(np.abs(np.log(np.maximum(spacings, 1e-9)))))
    raise TableError(
        f"its time steps are uneven: from {times[worst]} to {times[worst + 1]} is "
        f"{spacings[worst]:.3g} times the usual step",
        "give --uneven grid to move each row to the nearest step, or --uneven rows to take the "
        "rows as evenly spaced",
        "resample it, or drop its times",
    )


def places_on(calendar: Calendar, times: pd.Index) -> Counts | None:
    """Each time's steps from the first, however many are skipped. None if one is off the steps."""
    fit = _fit(calendar.ruler, times, calendar.step)
    return fit.places if fit.is_even else None


def _are_alike(one: Any, other: Any) -> bool:
    return all(isinstance(one, t) == isinstance(other, t) for t in (pd.Timestamp, pd.Timedelta))


def _stated(times: pd.Index) -> Offset | None:
    frequency = getattr(times, "freq", None)
    is_plain = frequency is None or isinstance(frequency, pd.offsets.Tick | pd.offsets.Day)
    return None if is_plain else Offset.of(frequency)


def _rulers(times: pd.Index) -> Iterator[Ruler]:
    """Of those that suit the times equally well, the first is meant."""
    if times.dtype.kind not in "Mm":
        yield Numbers()
        return
    is_fine = times.unit == "ns" and (times.asi8 % 1000).any()
    elapsed, clock = (kind("ns" if is_fine else "us") for kind in (Elapsed, Clock))
    if times.dtype.kind == "m" or len(times) < 2:
        yield elapsed
        return
    days = (times[1:100] - times[: len(times[1:100])]).median() / DAY
    if days >= 9:
        yield _closest_months(times[-48:], per_month=min(max(round(MONTH / days), 1), 3))
    yield from (clock, elapsed) if days > 0.9 else (elapsed, clock)
    if not is_fine:
        yield from opening_hours(times, int(_fit(clock, times).step))


def _closest_months(times: pd.DatetimeIndex, per_month: int) -> Months:
    def commonest(values: Any, count: int) -> list[int]:
        return sorted(value for value, _ in collections.Counter(values.tolist()).most_common(count))

    local = wall_clock(times)
    days = [commonest(np.where(local.is_month_end, 31, local.day), per_month)]
    if per_month == 1:
        days += [[day] for day in (*commonest(local.day, 1), 31, 1, 8, 15, 22)]
    weekday = "".join(str(int([day] == commonest(local.day_of_week, 1))) for day in range(7))
    rolls: list[Any] = [("1111111", "forward")]
    rolls += itertools.product(("1111100", weekday), ("forward", "backward"))

    def misses(ruler: Months) -> int:
        return int(np.count_nonzero(ruler.counts(local) % 1))

    return min((Months(chosen, *roll) for roll in rolls for chosen in days), key=misses)


@dataclasses.dataclass
class _Fit:
    ruler: Ruler
    step: int | float
    places: Counts
    misfit: float
    """The mean distance of a spacing from a whole number of steps."""
    is_even: bool

    @property
    def flaws(self) -> tuple[bool, float, float]:
        gaps = self.places[-1] + 1 - len(self.places) if self.is_even else 0
        return not self.is_even, gaps, round(self.misfit, 9)


def _fit(ruler: Ruler, times: pd.Index, step: int | float | None = None) -> _Fit:
    """With the given step, or else the typical or the least one."""
    counts = ruler.counts(times)
    spacings = np.diff(counts)
    is_marked = not isinstance(ruler, Numbers | Elapsed)
    if not spacings.size or (not is_marked and (spacings == (step or spacings[0])).all()):
        step = step or (spacings[0].item() if spacings.size else 1)
        return _Fit(ruler, _tidy(step), np.arange(len(times)), 0, True)
    typical = np.partition(spacings, middle := (len(spacings) - 1) // 2)[middle]
    fits = []
    for tried in [step] if step else [typical.item(), spacings.min().item()]:
        size = max(round(tried), 1) if is_marked else tried if tried > 0 else 1
        multiples = np.rint(spacings / size)
        misfits = np.abs(spacings / size - multiples)
        places = np.r_[0, np.cumsum(multiples)].astype(np.int64)
        is_even = (
            misfits.max() <= JITTER
            and multiples.min() > 0
            and (step is not None or places[-1] <= _MOST_STEPS_PER_ROW * len(times))
        )
        if is_marked:  # times that drift from the marks are on some other calendar
            is_even &= np.abs(counts - np.rint(counts[-1]) - (places - places[-1]) * size).max() < (
                2 * JITTER * size
            )
        elif is_even and not step and misfits.any():
            size = _steady_step(ruler, (counts[-1] - counts[0]) / places[-1], places[-1], size)
        fits.append(_Fit(ruler, _tidy(size), places, misfits.mean(), bool(is_even)))
    return next((fit for fit in fits if fit.is_even), fits[0])


def _steady_step(ruler: Ruler, mean: float, steps: int, typical: int | float) -> int | float:
    """Of times that jitter: the roundest length that does not drift from them."""
    lengths = [1] if isinstance(typical, int) else []
    if isinstance(ruler, Elapsed):
        lengths = [length // pd.Timedelta(1, ruler.unit) for length in _ROUND_LENGTHS] + lengths
    near: list[int | float] = [round(mean / length) * length for length in lengths]
    steady = [step for step in near if abs(step - mean) * steps <= 2 * JITTER * mean]
    return (steady or near[-1:] or [float(mean)])[0]


def _tidy(step: int | float) -> int | float:
    return step if isinstance(step, int) else float(f"{step:.12g}")


def require_same_step(name: str, found: Calendar, like: Calendar) -> None:
    """Numbers say nothing of dates, and a step that is only typical says nothing at all."""
    if found.is_loose or like.is_loose or not _are_alike(found.last, like.last):
        return
    is_same = (found.ruler, found.step) == (like.ruler, like.step)
    if not is_same and abs(found.mean_step() / like.mean_step() - 1) > 0.05:
        raise ValueError(
            f"{name} has steps of {found.describe()}, where the model's series has steps of "
            f"{like.describe()}; resample it"
        )
