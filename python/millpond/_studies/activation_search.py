"""Presents the comparison of a searched activation with equally tuned tanh."""

import math
from typing import Any

from .._base.text import mean_and_error, table_text
from .._reservoirs.activation import Activation
from ..plot import _activation_search as figures
from .context import Context


def gains(context: Context) -> str:
    summary = context.result.summary
    # To first order, the error of a ratio is the ratio times that of its logarithm.
    summary["gain"] = summary["log_gain"].map(math.exp)
    summary["gain_se"] = summary["gain"] * summary["log_gain_se"]
    found = context.result.trials.dropna(subset="shape")
    found["activation"] = [_shape(trial) for _, trial in found.iterrows()]
    context.save(figures.gains(summary), "gains")
    context.save(figures.shapes(found), "shapes")

    rows: list[list[Any]] = [["case", "system", "tanh", "searched", "gain", "most often found"]]
    for case, points in summary.groupby("case", sort=False):
        for _, point in points.iterrows():
            own = found[(found["case"] == case) & (found["system"] == point["system"])]
            names = own["activation"].map(lambda function: function.name)
            rows.append(
                [
                    case,
                    point["system"],
                    *(f"{point[name]:.0f}" for name in ("tanh_steps", "searched_steps")),
                    mean_and_error(point["gain"], point["gain_se"]),
                    names.mode()[0] if len(names) else "",
                ]
            )
    return (
        "Valid steps, and their ratio as a geometric mean ± standard error over "
        f"{summary['trials'].iloc[0]} paired trials\n{table_text(rows)}"
    )


def _shape(trial: Any) -> Activation:
    parameters = trial.filter(like="shape_").dropna().rename(lambda key: key.removeprefix("shape_"))
    return Activation(Activation.names()[int(trial["shape"])], **parameters)
