import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from .._data.door import Data
from .._data.results import row_labels
from .._data.series import on_every_step
from .._tasks.detector import Detector
from ._style import ACCENT, DARK, SECOND, panels, styled

_MOST_CHANNELS = 6


@styled
def anomalies(detector: Detector, series: Data, *, title: str = "") -> Figure:
    """The series with its events shaded, over its scores. The strangest channels come first."""
    core = detector._fitted()
    table, rows, places = on_every_step(series, detector._ending)
    events = sorted(core.detect(rows), key=lambda event: -event[2])
    strange = [c for event in events for c in event[3]]
    shown = list(dict.fromkeys([*strange, *range(rows.shape[1])]))[:_MOST_CHANNELS]
    names = table.form.columns or [f"column {c}" for c in range(rows.shape[1])]
    labels = row_labels(table) if table.times is None else table.times
    times = _drawable(labels)
    # A row after absent steps is drawn twice, first as NaN, which breaks the line.
    drawn = np.repeat(np.arange(len(places)), 1 + (np.diff(places, prepend=0) > 1))
    is_break = np.diff(drawn, append=-1) == 0

    figure, axes = panels(len(shown) + 1, 1, (10, 2.6 + 1.3 * len(shown)), sharex=True)
    for panel, c in zip(axes, shown, strict=False):
        panel.plot(
            times[drawn],
            np.where(is_break, np.nan, table.values[drawn, c]),
            color=DARK,
            linewidth=0.7,
        )
        panel.set_ylabel(names[c] or "")
    axes[-1].plot(times, core.scores(rows)[places, 0], color=SECOND, linewidth=0.9)
    axes[-1].axhline(detector.threshold, color=ACCENT, linestyle="--", linewidth=0.9)
    counted = times.name or ("row" if table.times is None else "time")
    axes[-1].set(ylabel="score", xlabel=counted, ylim=(0, None))
    axes[-1].tick_params("x", labelrotation=20 if times.dtype.kind == "M" else 0)
    for start, end, _, channels in events:
        edges = times[np.minimum(np.searchsorted(places, [start, end]), len(places) - 1)]
        for panel in [axes[-1], *(axes[shown.index(c)] for c in channels if c in shown)]:
            panel.axvspan(*edges, color=ACCENT, alpha=0.3)
    figure.suptitle(title)
    return figure


def _drawable(labels: pd.Index) -> pd.Index:
    if labels.dtype.kind == "m":
        return labels.total_seconds().rename("seconds")
    if labels.dtype.kind == "M":
        return labels.tz_localize(None)
    return labels if labels.dtype.kind in "iuf" else pd.RangeIndex(len(labels))
