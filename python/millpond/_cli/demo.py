from pathlib import Path
from typing import Annotated, Any

from typer import Option

from .arguments import Seed
from .output import emit, require_writable
from .terminal import progress_bar

_TRAINING_STEPS = 5000
_FORECAST_STEPS = 2200


def demo(
    plot: Annotated[Path, Option(help="Where to write the picture.")] = Path("millpond-demo.png"),
    tune: Annotated[bool, Option(help="Search for good settings, or fit one ESN as it is.")] = True,
    seed: Seed = 0,
) -> None:
    """Learn the Lorenz system, print how far the forecast holds, and draw it."""
    import numpy as np
    import pandas as pd

    from .. import measures, systems
    from .._base.errors import Diverged
    from .._experiments import tune as tuner
    from .._tasks.forecaster import Forecaster
    from ..plot import _style, forecast

    require_writable([plot], [], pictures=[plot])
    series = systems.lorenz(_TRAINING_STEPS + _FORECAST_STEPS, seed=seed)
    training, truth = series[:_TRAINING_STEPS], series[_TRAINING_STEPS:]
    with progress_bar("tuning") as progress:
        model = (
            tuner.tune(training, seed=seed, progress=progress).model
            if tune
            else Forecaster().fit(training)
        )
    try:
        predicted = model.forecast(_FORECAST_STEPS)
    except Diverged as error:
        predicted, truth = error.partial, truth[: error.step]
    horizon = measures.forecast_horizon(predicted, truth)
    emit(f"Trained {model.reservoir!r} on {_TRAINING_STEPS} steps of the Lorenz system.")
    emit(f"Forecast horizon: {horizon:.1f} Lyapunov times")

    times = (np.arange(len(series)) - _TRAINING_STEPS + 1) * 0.02 * 0.906

    def labelled(rows: Any, first: int, count: int) -> Any:
        index = pd.Index(times[first : first + count], name="Lyapunov times")
        return pd.DataFrame(rows, index=index, columns=["x", "y", "z"])

    figure = forecast(
        labelled(training, 0, _TRAINING_STEPS),
        labelled(predicted, _TRAINING_STEPS, len(predicted)),
        truth=truth,
        title=f"The Lorenz forecast holds for {horizon:.1f} Lyapunov times",
    )
    for panel in figure.axes:
        panel.axvline(horizon, color=_style.DARK, linestyle=":")
    _style.save(figure, plot)
    emit(f"Wrote {plot}")
