"""The figures of Hurley, Restrepo and Shaheen (2023), from our own results."""

from typing import Any

import numpy as np
from matplotlib.figure import Figure

from .._base.arrays import Array
from .._base.text import mean_and_error
from .._reservoirs.activation import Activation
from ..measures import forecast_horizon
from ._activation import activation, draw_activations
from ._style import ACCENT, DARK, FAINT, SECOND, Picture, panels, styled

_HORIZON = "forecast horizon (Lyapunov times)"


@styled
def table(summary: Any, printed: dict[str, list[float]]) -> Figure:
    figure, (panel,) = panels(1, 1, (9, 4.5))
    names = list(summary["activation"].unique())
    bars = {"paper": np.array([printed.get(name, [np.nan] * 2) for name in names]).T}
    for solver, rows in summary.groupby("solver", sort=False):
        bars[f"solver {solver}"] = rows[["horizon", "horizon_se"]].to_numpy().T
    for i, (color, (label, (mean, error))) in enumerate(
        zip((FAINT, SECOND, ACCENT), bars.items(), strict=False)
    ):
        panel.bar(
            np.arange(len(names)) + 0.28 * (i - 1), mean, 0.28, yerr=error, label=label, color=color
        )
    panel.set_xticks(range(len(names)), names, rotation=35, ha="right")
    panel.set(ylabel=_HORIZON, title="Table 1: the horizon of each activation function")
    panel.legend()
    return figure


@styled
def example(truth: Array, forecast: Array) -> Figure:
    figure = Picture((11, 4.5))
    grid = figure.add_gridspec(3, 2, width_ratios=[1, 1.7])
    space: Any = figure.add_subplot(grid[:, 0], projection="3d")
    horizon = forecast_horizon(forecast, truth[: len(forecast)])
    for rows, color, label in ((truth, DARK, "truth"), (forecast, ACCENT, "forecast")):
        space.plot(*np.clip(rows, -100, 100).T, color=color, linewidth=0.6, label=label)
    space.set(xlabel="x", ylabel="y", zlabel="z")
    space.legend()
    for c, name in enumerate("xyz"):
        panel = figure.add_subplot(grid[c, 1])
        for rows, color in ((truth, DARK), (forecast, ACCENT)):
            panel.plot(
                np.arange(1, len(rows) + 1) * 0.02 * 0.906, rows[:, c], color=color, linewidth=1
            )
        panel.axvline(horizon, color=DARK, linestyle=":")
        panel.set(
            ylabel=name,
            xlabel="Lyapunov times" * (c == 2),
            ylim=(truth[:, c].min() - 5, truth[:, c].max() + 5),
        )
    figure.suptitle(f"Figure 2: one trial with swish (β = 0.6); its horizon is {horizon:.1f}")
    return figure


def _by_activation(rows: Any) -> list[tuple[str, Any]]:
    """Each activation's rows under the first solver."""
    return list(rows[rows["solver"] == rows["solver"].iloc[0]].groupby("activation", sort=False))


@styled
def shapes(summary: Any, functions: dict[str, Activation]) -> Figure:
    figure, axes = panels(4, 4, (10, 8), sharex=True)
    for panel, (name, rows) in zip(axes, _by_activation(summary), strict=False):
        draw_activations(panel, [Activation(functions.get(name, name))], None)
        panel.set_title(f"{name}: {mean_and_error(*rows[['horizon', 'horizon_se']].iloc[0])}")
    figure.suptitle(
        f"Figure 3: each function and its horizon, with solver {summary['solver'].iloc[0]}"
    )
    return figure


@styled
def inputs_of_each(histogram: Any, functions: dict[str, Activation]) -> Figure:
    figure, axes = panels(4, 4, (10, 8))
    for panel, (name, rows) in zip(axes, _by_activation(histogram), strict=False):
        function = functions.get(name) or Activation(name, bound=5)
        draw_activations(panel, [function], (rows["input"], rows["density"]))
        panel.set_title(name)
    figure.suptitle(
        "Each function over the histogram of its inputs (the end bins take all beyond ±6)"
    )
    return figure


@styled
def inputs_of_tanh(histogram: Any) -> Figure:
    figure = activation("tanh", (histogram["input"], histogram["density"]))
    figure.axes[0].set_title("Figure 7: tanh over the histogram of its inputs")
    return figure


@styled
def swishes() -> Figure:
    figure, axes = panels(1, 2, (9, 4))
    for panel, reach in zip(axes, (5, 0.5), strict=True):
        x = np.linspace(-reach, reach, 201)
        for beta in (0.01, 0.1, 0.35, 0.6, 1):
            panel.plot(x, Activation("swish", beta=beta)(x), label=f"β = {beta}")
        panel.set(xlabel="x", ylabel="swish(x)")
    axes[0].legend()
    figure.suptitle("Figure 4: swish, and a closer look near 0")
    return figure


@styled
def against_size(heat_map: Figure, best: Any, parameter: str) -> Figure:
    panel = heat_map.axes[0]
    if (
        panel.collections
        and panel.get_ylabel() == "units"
        and panel.get_ylim()[1] > best["units"].max()
    ):
        panel.plot(
            best[parameter],
            best["units"],
            "o",
            color="white",
            markeredgecolor=DARK,
            label="best size",
        )
        heat_map.legend(loc="outside lower center")
    number = "5: swish" if parameter == "beta" else "6: shifted tanh"
    heat_map.suptitle(f"Figure {number}. {heat_map.get_suptitle()}, in Lyapunov times")
    return heat_map


@styled
def against_measure(families: dict[str, Any], measure: str) -> Figure:
    figure, axes = panels(2, 2, (10, 8), sharey=True)
    for i, (label, rows) in enumerate(families.items()):
        for panel in (axes[i], axes[3]):
            panel.errorbar(
                rows[measure],
                rows["horizon"],
                rows["horizon_se"],
                rows[f"{measure}_se"],
                fmt="o-" if i else "o",
                color=f"C{i}",
                markersize=3.5,
                linewidth=0.8,
                label=label,
            )
        axes[i].set_title(f"({'ABC'[i]}) {label}")
    for _, row in next(iter(families.values())).iterrows():
        axes[0].annotate(
            row["activation"],
            (row[measure], row["horizon"]),
            (4, 2),
            textcoords="offset points",
            size=7,
        )
    axes[3].set_title("(D) All together")
    figure.legend(*axes[3].get_legend_handles_labels(), loc="outside lower center", ncols=3)
    name = "8: weighted curvature" if measure == "curvature" else "9: average state entropy"
    for panel in axes:
        panel.set_xlabel(name[3:])
    figure.supylabel(_HORIZON)
    figure.suptitle(f"Figure {name} against the horizon")
    return figure
