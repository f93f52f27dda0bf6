from collections.abc import Mapping
from typing import Any, Self

import numpy as np

from .. import _core
from .._base.options import suggesting
from .._base.settings import plain
from .._base.storage import Storable
from .._data.door import Data, Time, as_table
from .._data.following import Following
from .._data.form import Form, Rows
from .._data.series import Ending, as_series, on_every_step

_SCORE = Form(columns=["score"], is_flat=True)


class DetectionStream(Following):
    """A detector's place in live data, from `Detector.stream`. It scores from the past alone.

    Its memory is flat, and rows give the same bits however they are divided among calls. Saving
    keeps its place. Rows that have times must come after the last; any steps between are gaps.
    """

    _core_class = _core.DetectionStream

    def step(self, row: Data | Mapping[str, float]) -> float:
        """The score of one more row, with NaN for a gap."""
        score = self._step(row)
        return score if type(score) is float else float(score[0])

    def run(self, rows: Data) -> Rows:
        """A step for each row."""
        with self._lock:
            table = as_table("rows", rows, self._forms["row"])
            return table.beside(self._take(table), _SCORE)

    @property
    def channel_scores(self) -> dict[Any, float]:
        """Of the latest row. The largest is its score."""
        with self._lock:
            scores = self._core.channel_scores().tolist()
        return dict(zip(self._forms["row"].columns or range(len(scores)), scores, strict=True))

    @property
    def threshold(self) -> float:
        """For the detector's `false_alarms`. Live scores are not smoothed, so it differs."""
        return float(self._core.threshold())

    @property
    def delay(self) -> int:
        """The rows by which its scores trail an event, at its middle time scale."""
        return int(self._core.delay())


class Detector(Storable):
    """Finds what is unlike the series that it was fitted to.

    That needs no labels, and may hold a few anomalies itself. NaN and absent steps are gaps, and
    are not strange.

    Args:
        false_alarms: The events to expect in each row of ordinary data; it sets the threshold.
        span: The longest stretch, in rows, that is judged as a whole.

    >>> series = np.sin(np.arange(3000) / 5) + np.random.default_rng(0).normal(0, 0.05, 3000)
    >>> series[2500:2520] = 0
    >>> events = Detector().fit(series[:2000]).detect(series)
    >>> bool(events.loc[events["score"].idxmax(), "start"] in range(2450, 2520))
    True
    """

    _core_class = _core.Detector
    _core: Any = None

    @suggesting
    def __init__(self, *, false_alarms: float = 1e-4, span: int = 384, seed: int = 0) -> None:
        self._settings = plain({"false_alarms": false_alarms, "span": span, "seed": seed})
        _core.check_detector(self._settings)

    def fit(self, series: Data, *, time: Time = None) -> Self:
        """Learn what is usual, from at least 100 rows. `time` is as in `Forecaster.fit`."""
        rows, ending = as_series("series", series, True, Ending(), time=time)
        self._core, self._ending = _core.Detector.fitted(self._settings, rows), ending
        return self

    def scores(self, series: Data) -> Rows:
        """One for each row; higher is stranger, and ordinary rows score about 0.3.

        The training series may be scored too: no row is compared with its own neighbourhood.
        """
        core = self._fitted()
        table, rows, places = on_every_step(series, self._ending)
        return table.beside(core.scores(rows)[places], _SCORE)

    def detect(self, series: Data) -> Rows:
        """A table of the events: the stretches whose scores pass the threshold.

        It has each one's first and last time or row as `start` and `end`, its highest `score`, and
        the `channels` that were strange, strangest first.
        """
        import pandas as pd

        from .._data.results import native, row_labels

        core = self._fitted()
        table, rows, places = on_every_step(series, self._ending)
        names, labels = table.form.columns or range(rows.shape[1]), row_labels(table)
        events = pd.DataFrame(core.detect(rows), columns=["start", "end", "score", "channels"])
        for edge in ("start", "end"):
            nearest = np.searchsorted(places, events[edge].to_numpy(int))
            events[edge] = labels[np.minimum(nearest, len(places) - 1)]
        events["score"] = events["score"].astype(float)
        events["channels"] = events["channels"].map(lambda found: [names[c] for c in found])
        return native(events, Form(table.form.library))

    def stream(self, history: Data | None = None) -> DetectionStream:
        """For live rows, at the end of the training series or of `history`."""
        core, ending, rows = self._fitted(), self._ending, None
        if history is not None:
            rows, ending = as_series("history", history, True, ending)
        return DetectionStream._at(core.stream(rows), ending, self._ending.form)

    @property
    def threshold(self) -> float:
        """The score above which `detect` finds an event."""
        return float(self._fitted().threshold())

    @property
    def settings(self) -> dict[str, Any]:
        return dict(self._settings)

    def _fitted(self) -> Any:
        if self._core is None:
            raise ValueError("the detector has not been fitted; call fit first")
        return self._core

    def _to_file(self) -> Any:
        return self._fitted().to_file(plain(self._ending.to_notes()))

    @classmethod
    def _from_file(cls, file: Any) -> Self:
        model = super()._from_file(file)
        model._settings, model._ending = model._core.settings(), Ending.from_notes(file.notes or {})
        return model

    def __repr__(self) -> str:
        return f"Detector({', '.join(f'{k}={v!r}' for k, v in self._settings.items())})"
