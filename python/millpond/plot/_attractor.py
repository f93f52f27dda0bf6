from typing import Any

import numpy as np
from matplotlib.figure import Figure
from scipy.signal import welch

from .._base.arrays import Array
from .._data.door import Data, matching
from ._style import ACCENT, DARK, panels, styled

_MOST_ROWS, _MOST_PANELS = 10_000, 6


def _joined(rows: Array) -> Array:
    """With straight lines across the gaps."""
    steps = np.arange(len(rows))
    return np.column_stack([np.interp(steps, steps[~np.isnan(c)], c[~np.isnan(c)]) for c in rows.T])


def _named(run: Data, data: Data) -> tuple[Array, Array, list[str]]:
    ours, theirs = matching(("run", "data"), run, data)
    count = ours.values.shape[1]
    if theirs.values.shape[1] != count:
        raise ValueError(f"run has {count} columns, and data has {theirs.values.shape[1]}")
    names = ours.form.columns or [f"column {c}" for c in range(count)]
    shown = ["value" if name is None else str(name) for name in names]
    return _joined(ours.values), _joined(theirs.values), shown


@styled
def portrait(run: Data, data: Data, *, lag: int | None = None, title: str = "") -> Figure:
    """A free run beside the data, as the first column against the last.

    Args:
        lag: Draw the first column against itself so many steps later. A single column is, by
            default where its autocorrelation has halved.
    """
    ours, theirs, names = _named(run, data)
    if lag is None and len(names) == 1:
        first = theirs[:_MOST_ROWS, 0]
        alike = np.correlate(first - first.mean(), first - first.mean(), "full")[len(first) - 1 :]
        lag = max(int(np.argmax(alike < alike[0] / 2)), 1)
    if lag is not None and lag < 1:
        raise ValueError(f"lag must be at least 1, got {lag}")
    figure, axes = panels(1, 2, (9, 4.6), sharex=True, sharey=True)
    for panel, rows, name, colour in zip(
        axes, (theirs, ours), ("data", "free run"), (DARK, ACCENT), strict=True
    ):
        shown = rows[-_MOST_ROWS:]
        points: Any = (shown[:-lag, 0], shown[lag:, 0]) if lag else (shown[:, 0], shown[:, -1])
        panel.plot(*points, color=colour, linewidth=0.3)
        panel.set(title=name, xlabel=names[0])
    axes[0].set_ylabel(f"{names[0]}, {lag} steps later" if lag else names[-1])
    figure.suptitle(title)
    return figure


@styled
def spectrum(run: Data, data: Data, *, dt: float = 1.0, title: str = "") -> Figure:
    """The power spectra of a free run and of the data, for each of the first six columns.

    Args:
        dt: The time between rows.
    """
    ours, theirs, names = _named(run, data)
    count, segment = min(len(names), _MOST_PANELS), min(len(ours), len(theirs), 4096) // 4 + 1
    figure, axes = panels(count, 1, (8, 1.8 + 1.6 * count), sharex=True)
    for c, panel in enumerate(axes):
        for rows, name, colour in ((theirs, "data", DARK), (ours, "free run", ACCENT)):
            frequencies, powers = welch(rows[:, c], 1 / dt, nperseg=segment)
            panel.loglog(frequencies[1:], powers[1:], color=colour, linewidth=1, label=name)
        panel.set_ylabel(f"power of {names[c]}")
    axes[-1].set_xlabel("cycles a row" if dt == 1 else "frequency")
    figure.legend(*axes[0].get_legend_handles_labels(), loc="outside lower center", ncols=2)
    figure.suptitle(title)
    return figure
