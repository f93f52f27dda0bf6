from typing import Any

import numpy as np
from matplotlib.figure import Figure

from .._data.convert import as_matrix, is_pandas
from ._style import ACCENT, DARK, FAINT, panels, styled

_MOST_PANELS = 8


@styled
def forecast(
    history: Any,
    forecast: Any,
    *,
    truth: Any = None,
    interval: tuple[Any, Any] | None = None,
    title: str = "",
) -> Figure:
    """The end of a series and its forecast, with a panel for each of the first eight columns.

    Args:
        truth: What really followed.
        interval: The lower and upper edges of a band, each shaped like the forecast.
    """
    ahead = as_matrix("forecast", forecast)
    steps, columns = ahead.shape
    if is_pandas(history) and is_pandas(forecast):
        names = list(forecast.columns) if forecast.ndim == 2 else [forecast.name or ""]
        past = as_matrix("history", history[names] if history.ndim == 2 else history)
        before, after = _times(history.index), _times(forecast.index)
        time_label = history.index.name or "step"
    else:
        names = [f"column {c}" for c in range(columns)]
        past = as_matrix("history", history)
        before, after = np.arange(len(past)), len(past) + np.arange(steps)
        time_label = "step"
    shown = steps // 4 if truth is not None and steps > 400 else max(60, min(5 * steps, 400), steps)

    count = min(columns, _MOST_PANELS)
    figure, axes = panels(count, 1, (9, 1.6 + 1.5 * count + (count == 1)), sharex=True)
    for c, panel in enumerate(axes):
        panel.plot(before[-shown:], past[-shown:, c], color=DARK, label="history")
        if truth is not None:
            panel.plot(
                after, as_matrix("truth", truth)[:, c], color=FAINT, linewidth=2.4, label="truth"
            )
        if interval is not None:
            lower, upper = (as_matrix("interval", edge)[:, c] for edge in interval)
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
        panel.set_ylabel(str(names[c]))
    axes[-1].set_xlabel(str(time_label))
    figure.legend(*axes[0].get_legend_handles_labels(), loc="outside lower center", ncols=4)
    figure.suptitle(
        title + (f" (the first {count} of {columns} columns)" if count < columns else "")
    )
    return figure


def _times(index: Any) -> Any:
    return index.to_timestamp() if hasattr(index, "to_timestamp") else index
