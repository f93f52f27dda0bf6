from typing import Any, NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from .._base.arrays import Array
from .._data.door import Data, Ids, compared, matching
from .._data.long_table import long_rows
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
    id: Ids | None = None,
) -> Figure:
    """The end of a series and its forecast, with a panel for each of the first eight columns.

    Args:
        truth: What really followed.
        interval: The lower and upper edges of a band, each shaped like the forecast.
        id: All are long tables with these id columns, and a sample of the series is drawn.
    """
    given = {"history": history, "forecast": forecast, "truth": truth}
    given |= dict(zip(("lower", "upper"), interval or (), strict=False))
    lines = {name: rows for name, rows in given.items() if rows is not None}
    columns = _columns_of(lines) if id is None else _sample_of(lines, id)
    count, total = len(shown := columns.first), columns.total
    figure, axes = panels(count, 1, (9, 1.6 + 1.5 * count + (count == 1)), sharex=id is None)
    for panel, column in zip(axes, shown, strict=True):
        _draw(panel, column)
        if id is not None and np.asarray(column.after).dtype.kind == "M":
            panel.tick_params("x", labelrotation=20, labelsize="x-small")
    axes[-1].set_xlabel(shown[-1].time_label)
    figure.legend(*axes[0].get_legend_handles_labels(), loc="outside lower center", ncols=4)
    some = f"the first {count} of {total} columns" if id is None else f"{count} of {total} series"
    figure.suptitle(title + (f" ({some})" if count < total else ""))
    return figure


class _Column(NamedTuple):
    name: str
    time_label: str
    before: Any
    after: Any
    lines: dict[str, Array]


class _Columns(NamedTuple):
    first: list[_Column]
    total: int


def _columns_of(lines: dict[str, Any]) -> _Columns:
    future, earlier = matching(("forecast", "history"), lines["forecast"], lines["history"])
    count = future.values.shape[1]
    names = future.form.columns or [f"column {c}" for c in range(count)]
    before, after, time_label = _times(earlier, future)
    values = {"history": earlier.values, "forecast": future.values} | {
        name: compared(("forecast", name), lines["forecast"], lines[name])[1]
        for name in lines.keys() - {"history", "forecast"}
    }
    columns = [
        _Column(
            "" if name is None else str(name),
            str(time_label),
            before,
            after,
            {line: rows[:, c] for line, rows in values.items()},
        )
        for c, name in enumerate(names[:_MOST_PANELS])
    ]
    return _Columns(columns, count)


def _sample_of(lines: dict[str, Any], id: Ids) -> _Columns:
    """The first column of series spread evenly over the ids."""
    ahead = long_rows("forecast", lines["forecast"], id)
    tables = {name: long_rows(name, rows, id, like=ahead.form) for name, rows in lines.items()}
    ids = ahead.ids.drop_duplicates().astype(str)
    columns = []
    for place in np.unique(np.linspace(0, len(ids) - 1, _MOST_PANELS).astype(int)):
        key = ids.iloc[place]
        one = {name: table.series(key) for name, table in tables.items()}
        columns.append(_columns_of(one).first[0]._replace(name=" ".join(key)))
    return _Columns(columns, len(ids))


def _draw(panel: Axes, column: _Column) -> None:
    before, after, lines = column.before, column.after, column.lines
    past, ahead, steps = lines["history"], lines["forecast"], len(after)
    is_long_run = "truth" in lines and steps > 400
    shown = steps // 4 if is_long_run else max(60, min(5 * steps, 400), steps)
    panel.plot(before[-shown:], past[-shown:], color=DARK, label="history")
    if "truth" in lines:
        panel.plot(after, lines["truth"], color=FAINT, linewidth=2.4, label="truth")
    if "lower" in lines:
        edges = lines["lower"], lines["upper"]
        panel.fill_between(after, *edges, color=ACCENT, alpha=0.18, linewidth=0, label="interval")
    if steps and len(past):
        panel.plot([before[-1], after[0]], [past[-1], ahead[0]], color=ACCENT)
    panel.plot(after, ahead, color=ACCENT, marker="." if steps <= 24 else "", label="forecast")
    panel.set_ylabel(column.name)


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
