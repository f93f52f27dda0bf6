import contextlib
import dataclasses
from typing import Any, Self

import numpy as np
import pandas as pd

from .rulers import Counts, Ruler
from .zones import zone_name


@dataclasses.dataclass(frozen=True)
class Calendar:
    """The last time of a series, and which times lie whole steps from it.

    Attributes:
        step: In the ruler's counts.
        is_loose: The rows were taken as even whatever their times, and the step is only typical.
    """

    ruler: Ruler
    step: int | float
    last: Any
    is_loose: bool = False

    def at(self, steps: Counts) -> pd.Index:
        """The times so many steps from the last, in rising order."""
        times = self.ruler.after(self.last, steps * self.step)
        if hasattr(self.last, "unit"):
            with contextlib.suppress(ValueError):  # a finer unit may not reach so far
                converted = times.as_unit(self.last.unit)
                return converted if (converted == times).all() else times
        return times

    def following(self, count: int) -> pd.Index:
        # Four weekdays alone would be labelled as daily.
        times = self.at(np.arange(1, max(count, 16) + 1))
        return (type(times)(times, freq="infer") if times.dtype.kind in "Mm" else times)[:count]

    def mean_step(self) -> Any:
        """A number or a duration."""
        many = 120
        first, last = self.at(np.array([-many, 0]))
        return (last - first) / many

    def describe(self) -> str:
        return self.ruler.describe(self.step)

    def to_notes(self) -> dict[str, Any]:
        ruler = {"kind": type(self.ruler).__name__, **dataclasses.asdict(self.ruler)}
        notes = {"ruler": ruler, "step": self.step, "is_loose": self.is_loose}
        if isinstance(self.last, pd.Timestamp):
            date = {"date": self.last.isoformat(), "zone": zone_name(self.last)}
            return notes | date | {"unit": self.last.unit}
        if isinstance(self.last, pd.Timedelta):
            return notes | {"duration": str(self.last), "unit": self.last.unit}
        return notes | {"number": self.last}

    @classmethod
    def from_notes(cls, notes: dict[str, Any]) -> Self:
        if "date" in notes:
            last = pd.Timestamp(notes["date"]).as_unit(notes["unit"])
            last = last.tz_convert(notes["zone"]) if notes["zone"] else last
        elif "duration" in notes:
            last = pd.Timedelta(notes["duration"]).as_unit(notes["unit"])
        else:
            last = notes["number"]
        fields = dict(notes["ruler"])
        return cls(
            Ruler.kinds[fields.pop("kind")](**fields), notes["step"], last, notes["is_loose"]
        )
