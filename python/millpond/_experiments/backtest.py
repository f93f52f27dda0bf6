from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, overload

import numpy as np

from .. import _core
from .._base.arrays import Array
from .._base.options import suggesting
from .._base.settings import plain
from .._base.text import table_text
from .._data.door import Data, Ids, Time
from .._data.series import Ending
from .._tasks.forecaster import Forecaster

if TYPE_CHECKING:
    import pandas as pd

    from .panel import PanelBacktest

_MOST_NAMED = 8


class Backtest:
    """Rolling-origin forecasts of a model and of four plain baselines. Print it for a report.

    Attributes:
        best: "model" if it beats every baseline by more than noise. Otherwise the best of those
            that it does not: "naive", "seasonal naive", "autoregression" or "analogue".
        origins: The row at which each forecast starts.
        forecasts: The model's, cut short at the end of the series.
        valid_steps: The mean number of steps before its normalised error passed 0.4.
        outlasted: The share of its forecasts in which that never happened.
        period: Of the seasonal baseline.
    """

    def __init__(self, core: Any, ending: Ending, outputs: list[int], rows: int) -> None:
        summary = core.summary()
        self._core = core
        self._methods = {method["name"]: method for method in summary["methods"]}
        names = ending.form.columns or range(max(outputs) + 1)
        self._columns = ending.form.only(outputs).columns or list(range(len(outputs)))
        self._outliers = [
            {"row": row, "time": ending.time_at(row + 1 - rows), "column": names[c], "value": value}
            for row, c, value in summary["outliers"]
        ]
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

    def coverage(self, level: float = 0.9) -> "pd.Series":
        """At each step ahead, the share of what followed that the model's intervals held.

        If the model had no intervals, it is that of its uncalibrated sample paths.
        """
        import pandas as pd

        return pd.Series(np.ravel(self._core.coverage(level)), self.by_step.index, name="coverage")

    @property
    def outliers(self) -> "pd.DataFrame":
        """A DataFrame of the values that were taken as gaps, and not scored."""
        import pandas as pd

        return pd.DataFrame(self._outliers, columns=["row", "time", "column", "value"])

    def calibrate(self, model: Forecaster) -> Forecaster:
        """A copy of the fitted model, with prediction intervals from these errors.

        It has none if the series has too few rows.
        """
        return model._with_core(self._core.calibrate(model._core))

    def __repr__(self) -> str:
        horizon = len(self._methods["model"]["by_step"])
        is_single = len(self._columns) == 1
        rows = [
            [f"  {name}", float(m["errors"][0, 0]) if is_single else m["scaled_error"]]
            for name, m in self._methods.items()
        ]
        if self.best == "model":
            verdict = "The model beats all four baselines."
        elif self._methods[self.best]["is_ahead"]:
            verdict = f"The {self.best} baseline beats the model here."
        else:
            verdict = f"The model is no better than the {self.best} baseline, to within noise."
        held = "at least " * (self.outlasted > 0.25)
        unit = "" if is_single else ", in deviations,"
        return (
            f"Mean absolute error{unit} over {_count(horizon, 'step')}, "
            f"from {_count(len(self.origins), 'origin')}:\n{table_text(rows)}\n{verdict}\n"
            f"The model's forecasts held for {held}{_count(round(self.valid_steps), 'step')} "
            f"on average (error under 0.4 deviations).{self._outliers_text()}"
        )

    def _outliers_text(self) -> str:
        named = [
            f"{one['value']:g}"
            + (f" in {one['column']}" if len(self._columns) > 1 else "")
            + (
                f" at row {one['row']}"
                if one["time"] is None
                else f" at {one['time']}".removesuffix(" 00:00:00")
            )
            for one in self._outliers[-_MOST_NAMED:]
        ]
        earlier = len(self._outliers) - len(named)
        listed = ", ".join(named) + (f", and {earlier} earlier" if earlier else "")
        return (
            f"\nTaken as outliers or closures, and neither learned nor scored: {listed}."
            if named
            else ""
        )


def _count(number: int, thing: str) -> str:
    return f"{number} {thing}{'s' * (number != 1)}"


@overload
def backtest(
    model: Forecaster, series: Data, horizon: int, *, id: Ids, time: Time = ...
) -> "PanelBacktest": ...
@overload
def backtest(
    model: Forecaster,
    series: Data | Sequence[Data],
    horizon: int,
    *,
    rows: int | None = ...,
    origins: int = ...,
    refits: int = ...,
    period: float | None = ...,
    time: Time = ...,
) -> Backtest: ...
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
    id: Ids | None = None,
) -> "Backtest | PanelBacktest":
    """Forecast the end of a series from several origins, with copies fitted on what came before.

    Args:
        model: Gives the settings; it need not be fitted, and is not changed.
        rows: At the end of the series, to be forecast. By default a third, or twice the horizon.
        origins: At most so many, evenly spaced.
        refits: How many times the model is fitted.
        period: For the seasonal baseline. By default it is found from the values.
        time, id: As in `Forecaster.fit`. Of a long table, the last `horizon` rows of a sample of
            the series are forecast. A model that `tune` made is tuned again without those.
    """
    if id is not None:
        from .panel import PanelBacktest

        if rows is not None or period is not None:
            raise ValueError("rows and period have no meaning with id")
        return PanelBacktest(model._searched(series, id, time, horizon))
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
    return Backtest(result, ending, outputs, len(arrays[-1]))
