from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from .. import _core
from .._base.arrays import Array
from .._base.options import suggesting
from .._base.settings import plain
from .._base.text import table_text
from .._data.door import Data, Time
from .._tasks.forecaster import Forecaster

if TYPE_CHECKING:
    import pandas as pd


class Backtest:
    """Rolling-origin forecasts of a model and of three plain baselines. Print it for a report.

    Attributes:
        best: "model", or the baseline that beat it: "naive", "seasonal naive" or "autoregression".
        origins: The row at which each forecast starts.
        forecasts: The model's, cut short at the end of the series.
        valid_steps: The mean number of steps before its normalised error passed 0.4.
        outlasted: The share of its forecasts in which that never happened.
        period: Of the seasonal baseline.
    """

    def __init__(self, core: Any, columns: list[Any] | None) -> None:
        summary = core.summary()
        self._core = core
        self._methods = {method["name"]: method for method in summary["methods"]}
        self._columns = columns or list(range(len(self._methods["model"]["errors"])))
        self.best: str = summary["best"]
        self.origins: list[int] = summary["origins"]
        self.forecasts: list[Array] = summary["forecasts"]
        self.valid_steps: float = summary["valid_steps"]
        self.outlasted: float = summary["outlasted"]
        self.period: float = summary["period"]

    @property
    def errors(self) -> "pd.DataFrame":
        """A DataFrame of mean absolute errors, with a row for each method."""
        import pandas as pd

        return pd.DataFrame(
            [m["errors"].ravel() for m in self._methods.values()],
            list(self._methods),
            self._columns,
        )

    @property
    def by_step(self) -> "pd.DataFrame":
        """A DataFrame of mean absolute errors in deviations, with a row for each step ahead."""
        import pandas as pd

        table = pd.DataFrame(
            {name: method["by_step"].ravel() for name, method in self._methods.items()}
        )
        return table.set_axis(pd.RangeIndex(1, len(table) + 1, name="step"))

    def calibrate(self, model: Forecaster) -> Forecaster:
        """A copy of the fitted model, with prediction intervals from these errors."""
        return model._with_core(self._core.calibrate(model._core))

    def __str__(self) -> str:
        horizon = len(self._methods["model"]["by_step"])
        is_single = len(self._columns) == 1
        rows = [
            [f"  {name}", float(m["errors"][0, 0]) if is_single else m["scaled_error"]]
            for name, m in self._methods.items()
        ]
        verdict = (
            "The model beats all three baselines."
            if self.best == "model"
            else f"The {self.best} baseline beats the model here."
        )
        held = "at least " * (self.outlasted > 0.25)
        return (
            f"Mean absolute error{'' if is_single else ', in deviations,'} over {horizon} steps, "
            f"from {len(self.origins)} origins:\n{table_text(rows)}\n{verdict}\n"
            f"The model's forecasts held for {held}{self.valid_steps:.0f} steps on average "
            "(error under 0.4 deviations)."
        )


@suggesting
def backtest(
    model: Forecaster,
    series: Data | Sequence[Data],
    horizon: int,
    *,
    rows: int | None = None,
    origins: int = 30,
    refits: int = 3,
    period: float | None = None,
    time: Time = None,
) -> Backtest:
    """Forecast the end of a series from several origins, with copies fitted on what came before.

    Args:
        model: Gives the settings; it need not be fitted, and is not changed.
        rows: At the end of the series, to be forecast. By default a third, or twice the horizon.
        origins: At most so many, evenly spaced.
        refits: How many times the model is fitted.
        period: For the seasonal baseline. By default it is found from the values.
        time: As in `Forecaster.fit`.
    """
    arrays, ending, roles = model._prepared(series, time)
    options = {
        "horizon": horizon,
        "rows": rows,
        "origins": origins,
        "refits": refits,
        "period": period,
    }
    result = _core.backtest(model._core.with_settings(roles), arrays, plain(options))
    outputs = [c for c in range(arrays[0].shape[1]) if c not in roles["drivers"]]
    return Backtest(result, ending.form.only(outputs).columns)
