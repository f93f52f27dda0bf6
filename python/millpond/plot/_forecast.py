from typing import Any

import numpy as np
from matplotlib.figure import Figure

from .._data.door import Data, compared, matching
from .._data.table import Table
from ._style import ACCENT, DARK, FAINT, panels, styled

_MOST_PANELS = 8


@styled
def forecast(
    history: Data,
    forecast: Data,
    *,
    truth: Data | None = None,
    interval: tuple[Data, Data] | None = None,
    title: str = "",
) -> Figure:
    """The end of a series and its forecast, with a panel for each of the first eight columns.

    Args:
        truth: What really followed.
        interval: The lower and upper edges of a band, each shaped like the forecast.
    """
    future, earlier = matching(("forecast", "history"), forecast, history)
    ahead, past = future.values, earlier.values
    steps, columns = ahead.shape
    names = future.form.columns or [f"column {c}" for c in range(columns)]
    before, after, time_label = _times(earlier, future)
    lines = {"truth": truth} | dict(zip(("lower", "upper"), interval or (), strict=False))
    beside = {
        name: compared(("forecast", name), forecast, rows)[1]
        for name, rows in lines.items()
        if rows is not None
    }
    shown = steps // 4 if truth is not None and steps > 400 else max(60, min(5 * steps, 400), steps)

    count = min(columns, _MOST_PANELS)
    figure, axes = panels(count, 1, (9, 1.6 + 1.5 * count + (count == 1)), sharex=True)
    for c, panel in enumerate(axes):
        panel.plot(before[-shown:], past[-shown:, c], color=DARK, label="history")
        if truth is not None:
            panel.plot(after, beside["truth"][:, c], color=FAINT, linewidth=2.4, label="truth")
        if interval is not None:
            lower, upper = beside["lower"][:, c], beside["upper"][:, c]
            panel.fill_between(
                after, lower, upper, color=ACCENT, alpha=0.18, linewidth=0, label="interval"
            )
        panel.plot(
            [before[-1], after[0]] if steps else [],
            [past[-1, c], ahead[0, c]] if steps else [],
            color=ACCENT,
        )
        panel.plot(
            after, ahead[:, c], color=ACCENT, marker="." if steps <= 24 else "", label="forecast"
        )
        panel.set_ylabel("" if names[c] is None else str(names[c]))
    axes[-1].set_xlabel(str(time_label))
    figure.legend(*axes[0].get_legend_handles_labels(), loc="outside lower center", ncols=4)
    figure.suptitle(
        title + (f" (the first {count} of {columns} columns)" if count < columns else "")
    )
    return figure


def _times(past: Table, future: Table) -> tuple[Any, Any, str]:
    """Of the history and the forecast, and their name."""
    style = future.form.time
    if past.times is None or future.times is None or style is None:
        count = len(past.values)
        first = (
            0
            if past.source is None or past.source.index.dtype.kind != "i"
            else past.source.index[0]
        )
        return first + np.arange(count), first + count + np.arange(len(future.values)), "step"
    before, after = past.times, future.times
    if before.dtype.kind == "m":
        return before.total_seconds(), after.total_seconds(), f"{style.name or 'time'} (seconds)"
    if before.dtype.kind == "M":
        before, after = before.tz_localize(None), after.tz_localize(None)
    if "$quarter" in (style.label or ""):
        before, after = before / 4, after / 4
    return before, after, style.name or "time"
