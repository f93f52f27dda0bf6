"""The figures of Lazar, Pipa and Triesch (2009), from our own results."""

from typing import Any

import numpy as np
from matplotlib.figure import Figure

from ._style import ACCENT, FAINT, SECOND, panels, styled

_COLOUR = {"static": SECOND, "sorn": ACCENT}
_LABEL = {"static": "static reservoir", "sorn": "SORN"}


@styled
def thresholds(rows: Any, title: str) -> Figure:
    figure, axes = panels(4, 1, (9, 8), sharex=True)
    labels = {
        "rate": "rate",
        "inactive": "inactive fraction",
        "spread": "perturbation spread",
        "score": "position score",
    }
    for panel, (measure, label) in zip(axes, labels.items(), strict=True):
        for network, points in rows.groupby("network", sort=False):
            places = np.arange(len(points))
            panel.errorbar(
                places,
                points[measure],
                points[f"{measure}_se"],
                fmt="o",
                markersize=4,
                capsize=2,
                color=_COLOUR[network],
                label=_LABEL[network],
            )
        panel.set_ylabel(label)
    axes[2].axhline(1, color=FAINT, linestyle=":")
    axes[3].set_xticks(
        places, [f"{e:g}\n{i:g}" for e, i in zip(points["te_max"], points["ti_max"], strict=True)]
    )
    axes[3].set_xlabel("largest excitatory threshold (above) and inhibitory threshold (below)")
    axes[0].legend()
    figure.suptitle(title)
    return figure


@styled
def counting(at_one_size: Any, longest: Any) -> Figure:
    figure, (scores, sizes) = panels(1, 2, (10, 4))
    for network, points in at_one_size.groupby("network", sort=False):
        color, label = _COLOUR[network], _LABEL[network]
        scores.errorbar(
            points["n"],
            points["score"],
            points["score_se"],
            fmt="o-",
            markersize=4,
            color=color,
            label=label,
        )
        scores.plot(
            points["n"], points["letter_score"], ":", color=color, label=f"{label}, by letter"
        )
        sizes.plot(longest.index, longest[network], "o-", color=color, label=label)
    scores.set(
        xlabel="n",
        ylabel="score",
        title=f"Counting with {at_one_size['excitatory'].iloc[0]} excitatory units",
    )
    sizes.set(xlabel="excitatory units", ylabel="n_max", title="The largest n with a score of 0.95")
    for panel in (scores, sizes):
        panel.yaxis.get_major_locator().set_params(integer=panel is sizes)
        panel.legend()
    scores.xaxis.get_major_locator().set_params(integer=True)
    return figure


@styled
def cases(groups: list[tuple[Any, str, str]]) -> Figure:
    """A panel of bars for each (rows, measure, title)."""
    figure, axes = panels(1, len(groups), (1 + 4 * len(groups), 4))
    for panel, (rows, measure, title) in zip(axes, groups, strict=True):
        panel.barh(rows["case"], rows[measure], xerr=rows[f"{measure}_se"], color=SECOND)
        panel.invert_yaxis()
        panel.set(xlabel=measure.replace("_", " "), title=title)
    return figure
