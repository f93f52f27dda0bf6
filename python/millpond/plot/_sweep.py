from typing import TYPE_CHECKING, Any

import numpy as np
from matplotlib.figure import Figure

from .. import _core
from ._style import panels, styled

if TYPE_CHECKING:
    from .._experiments.sweep import SweepResult

_MOST_PANELS = 16


@styled
def sweep(result: "SweepResult", measure: str | None = None) -> Figure:
    """A measure over a sweep's grid: as bars, lines or a heat map, whichever fits.

    Axes beyond two get a panel for each of their values, up to 16.
    """
    measure = measure or ("score" if "score" in result.measures else result.measures[0])
    _core.find_name("measure", measure, result.measures)
    summary = result.summary
    varied = [axis for axis in result.axes if summary[axis].nunique() > 1]
    is_numeric = {axis: summary[axis].dtype.kind in "if" for axis in varied}
    varied.sort(key=lambda axis: (is_numeric[axis], summary[axis].nunique()), reverse=True)
    shown, rest = varied[:2], varied[2:]
    groups = list(summary.groupby(rest, sort=False)) if rest else [((), summary)]

    count = min(len(groups), _MOST_PANELS)
    columns = int(np.ceil(np.sqrt(count)))
    rows = -(-count // columns)
    figure, axes = panels(rows, columns, (4 + 3.6 * columns, 1.6 + 3.2 * rows), sharey=True)
    for panel, (values, points) in zip(axes, groups[:count], strict=False):
        if len(shown) == 2 and all(
            is_numeric[axis] and summary[axis].nunique() > 4 for axis in shown
        ):
            _heat_map(
                panel, points, sorted(shown, key=result.axes.index), measure, summary[measure]
            )
        else:
            _bars_or_lines(panel, points, shown, measure)
        panel.set_title(
            ", ".join(f"{name} = {value}" for name, value in zip(rest, values, strict=True))
        )
    for panel in axes[count:]:
        panel.set_visible(False)
    cut = f"; the first {count} of {len(groups)} panels" if count < len(groups) else ""
    figure.suptitle(f"Mean {measure} over {summary['trials'].iloc[0]} trials{cut}")
    return figure


def _is_geometric(values: Any) -> bool:
    return bool(
        values.min() > 0
        and values.max() > 50 * values.min()
        and np.median(values) < 0.2 * values.max()
    )


def _heat_map(panel: Any, points: Any, axes: list[str], measure: str, everywhere: Any) -> None:
    table = points.pivot_table(measure, axes[0], axes[1], dropna=False)
    places = []
    for values, axis in (
        (table.columns.to_numpy(), panel.xaxis),
        (table.index.to_numpy(), panel.yaxis),
    ):
        if np.ptp(np.diff(values)) > 0.2 * np.diff(values).mean():  # uneven values get equal cells
            every = max(1, len(values) // 8)
            axis.set_ticks(
                np.arange(len(values))[::every], [f"{value:.3g}" for value in values[::every]]
            )
            values = np.arange(len(values))
        places.append(values)
    mesh = panel.pcolormesh(*places, table, vmin=everywhere.min(), vmax=everywhere.max())
    panel.figure.colorbar(mesh, ax=panel, label=measure)
    panel.set(xlabel=axes[1], ylabel=axes[0])


def _bars_or_lines(panel: Any, points: Any, axes: list[str], measure: str) -> None:
    series = list(points.groupby(axes[1], sort=False)) if len(axes) == 2 else [("", points)]
    for i, (label, rows) in enumerate(series):
        if axes and rows[axes[0]].dtype.kind in "if":
            rows = rows.sort_values(axes[0])
            panel.errorbar(
                rows[axes[0]],
                rows[measure],
                rows[f"{measure}_se"],
                marker="o",
                markersize=4,
                capsize=2,
                label=str(label),
            )
            panel.set_xscale("log" if _is_geometric(rows[axes[0]]) else "linear")
        else:
            width = 0.8 / len(series)
            places = np.arange(len(rows))
            panel.bar(
                places + (i + 0.5) * width - 0.4,
                rows[measure],
                width,
                yerr=rows[f"{measure}_se"],
                label=str(label),
            )
            panel.set_xticks(
                places, rows[axes[0]].astype(str) if axes else [""], rotation=35, ha="right"
            )
    panel.set(xlabel=axes[0] if axes else "", ylabel=measure)
    if len(axes) == 2:
        panel.legend(title=axes[1])
