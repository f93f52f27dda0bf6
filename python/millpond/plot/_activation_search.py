"""The figures of `reproduce activation-search`."""

from typing import Any

import numpy as np
from matplotlib.figure import Figure

from ._style import DARK, panels, styled


@styled
def gains(summary: Any) -> Figure:
    cases, systems = list(summary["case"].unique()), summary.groupby("system", sort=False)
    figure, (panel,) = panels(1, 1, (8, 1.5 + 0.6 * len(cases)))
    for i, (system, rows) in enumerate(systems):
        error = np.exp(rows["log_gain_se"].fillna(0))
        panel.errorbar(
            rows["gain"],
            rows["case"].map(cases.index) + 0.6 * ((i + 0.5) / len(systems) - 0.5),
            xerr=[rows["gain"] * (1 - 1 / error), rows["gain"] * (error - 1)],
            fmt="o",
            markersize=4,
            label=system,
        )
    panel.axvline(1, color=DARK, linewidth=0.8)
    panel.set_yticks(range(len(cases)), cases)
    panel.set_xscale("log", base=2)
    panel.xaxis.set_major_formatter("{x:g}")
    panel.invert_yaxis()
    panel.set(xlabel="valid time with the searched shape, over that with tanh (± standard error)")
    figure.legend(loc="outside upper center", ncols=len(systems))
    return figure


@styled
def shapes(found: Any) -> Figure:
    cases, systems = found.groupby("case", sort=False), list(found["system"].unique())
    rows = max(-(-len(cases) // 4), 1)
    figure, axes = panels(rows, 4, (12, 1 + 2.6 * rows), sharex=True, sharey=True)
    x, lines = np.linspace(-4, 4, 201), {}
    for panel, (case, trials) in zip(axes, cases, strict=False):
        for system, function in zip(trials["system"], trials["activation"], strict=True):
            (lines[system],) = panel.plot(
                x, function(x), color=f"C{systems.index(system)}", alpha=0.6, linewidth=1
            )
        panel.set(title=case, ylim=(-2.5, 4))
    for panel in axes[len(cases) :]:
        panel.set_visible(False)
    figure.legend(lines.values(), lines, loc="outside lower center", ncols=max(len(lines), 1))
    figure.suptitle("The shape that each search found")
    return figure
