"""Local time, and the zone that explains a table's changes of the clock."""

import contextlib
import datetime
import zoneinfo
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
from numpy.typing import NDArray

# One for each widely used rule of summer time. Many zones share a rule, and these are preferred.
_USUAL_ZONES = [
    *(f"Europe/{city}" for city in ("Paris", "London", "Athens")),
    *(f"America/{city}" for city in ("New_York", "Chicago", "Denver", "Los_Angeles", "Santiago")),
    *("Australia/Sydney", "Pacific/Auckland", "Asia/Jerusalem", "Africa/Cairo"),
]
_HOUR = np.timedelta64(1, "h")


def wall_clock(times: Any) -> Any:
    """Of one time or an index, without the zone."""
    return times if times.tz is None else times.tz_localize(None)


def on_the_clock(local: pd.DatetimeIndex, zone: datetime.tzinfo | str | None) -> pd.DatetimeIndex:
    """A time that is skipped becomes the next one, and of one that comes twice it is the first."""
    if zone is None:
        return local
    return local.tz_localize(zone, np.ones(len(local), dtype=bool), "shift_forward")


def with_offsets(local: pd.DatetimeIndex, minutes: NDArray[np.int64]) -> pd.DatetimeIndex:
    """In a zone that shows each time as it was written, or else at the newest one's offset."""
    instants = (local - minutes.astype("m8[m]")).tz_localize("UTC")
    order = instants.argsort()
    changes = np.flatnonzero(np.diff(minutes[order]))
    if changes.size:
        telling = order[np.r_[changes, changes + 1][np.argsort(np.r_[changes, changes])[-40:]]]
        for name in [*_USUAL_ZONES, *sorted(zoneinfo.available_timezones())]:
            if wall_clock(instants[telling].tz_convert(name)).equals(local[telling]):
                return instants.tz_convert(name)
    return instants.tz_convert(datetime.timezone(pd.Timedelta(minutes=minutes[order[-1]])))


def across_clock_changes(local: pd.DatetimeIndex) -> pd.DatetimeIndex | None:
    """Bare times in a zone, if its changes of the clock are where they skip or repeat an hour.

    Only the order of the rows tells the two passes through a repeated hour apart.
    """
    if len(local) < 3:
        return None
    way = 1 if local[0] < local[-1] else -1
    rising = local[::way]
    spacings = np.diff(rising.to_numpy())
    step = np.sort(spacings[:99])[len(spacings[:99]) // 2]
    jumps = np.flatnonzero(spacings != step)
    jumps = jumps[np.abs(spacings[jumps] - step) == _HOUR]
    if not jumps.size or not np.timedelta64(0, "s") < step <= _HOUR:
        return None
    for name in _USUAL_ZONES:
        before, after = (on_the_clock(rising[jumps] + k * _HOUR, name) for k in (-2, 3))
        if ((after - before) != 5 * _HOUR).any():
            with contextlib.suppress(Exception):  # its type depends on the version of pandas
                return rising.tz_localize(name, ambiguous="infer")[::way]
    return None


def zone_name(time: pd.Timestamp) -> str | None:
    """A name that pandas reads back, for a zone of any make."""
    if time.tz is None:
        return None
    with contextlib.suppress(LookupError, TypeError, ValueError, AttributeError):
        name = str(pa.timestamp("s", time.tz).tz)
        time.tz_convert(name)
        return name
    year = pd.date_range(end=time.tz_convert("UTC"), periods=366)
    local = wall_clock(year.tz_convert(time.tz))
    minutes = (local - wall_clock(year)) // pd.Timedelta(minutes=1)
    return zone_name(with_offsets(local, minutes.to_numpy())[-1])
