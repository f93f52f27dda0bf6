from collections.abc import Sequence
from typing import Any, Literal, Self

from .. import _core
from .._base.options import suggesting
from .._base.storage import Storable
from .._data.convert import Array, as_matrix, is_pandas, plain, several
from .._data.labels import Column, Labels, match_columns, split_labels
from .._reservoirs.esn import ESN
from .._reservoirs.reservoir import Reservoir, require_reservoir
from .readout import Readout, Ridge, Solver


class Forecaster(Storable):
    """Learns to predict the next row of a series, and forecasts by feeding predictions back.

    It fits one reservoir with the settings given; `millpond.tune` searches for good ones. Arrays
    give (steps, columns) arrays. DataFrames and Series come back with their names and a continued
    index. Threads may share a fitted model.

    Args:
        reservoir: Any reservoir; by default `ESN()`.
        ridge: "auto" chooses the ridge whose forecasts hold longest on the last fifth of the
            training data, then fits all of it.
        warmup: Steps at the start of each series that stay out of the fit. "auto" takes a tenth
            of the series, up to 200.
        noise: The deviation of Gaussian noise added to the scaled inputs during training.
        standardise: Give each column mean 0 and deviation 1 inside the model.
        include_inputs, include_squares: Let the readout also see the inputs, or the squares of
            the reservoir's features.
        intercept, solver: As in `fit_readout`.
        seed: Of the training noise.
        direct_steps: The readout predicts so many rows at once, and only then are they fed back.
            On a noisy series that keeps one step's errors out of the next. Not with drivers.
        power: Between 0, for logarithms, and 1. Less than 1 steadies a variance that grows with
            the level. This and the next two are undone in forecasts.
        trend: What exponential smoothing takes off: "none", "level" (a wandering mean), "drift"
            (and the average slope), "damped" or "linear" (and a wandering slope).
        period: The length of a season to take off, which need not be whole; 1 for none.
        confine: Hold predictions near their training range, so that only `trend` can leave it.
        drivers: Columns, by name or number, whose future is known. They are read at the step
            being forecast, and not forecast.
        inferred: Columns that are forecast but never read, so a history may lack them.
        fill_gaps: Take NaN and absent dates as missing values: the state advances, and those
            rows stay out of the fit.

    >>> import millpond as mp
    >>> series = mp.systems.lorenz(3100)
    >>> model = mp.Forecaster(mp.ESN(units=200)).fit(series[:3000])
    >>> bool(abs(model.forecast(100) - series[3000:]).max() < 0.1)
    True
    """

    _core_class = _core.Forecaster

    @suggesting
    def __init__(
        self,
        reservoir: Reservoir | None = None,
        ridge: Ridge = "auto",
        *,
        warmup: int | Literal["auto"] = "auto",
        noise: float = 0.0,
        standardise: bool = True,
        include_inputs: bool = False,
        include_squares: bool = False,
        intercept: bool = True,
        solver: Solver = "stable",
        seed: int = 0,
        direct_steps: int = 1,
        power: float = 1.0,
        trend: Literal["none", "level", "drift", "damped", "linear"] = "none",
        period: float = 1.0,
        confine: bool = False,
        drivers: Sequence[Column] = (),
        inferred: Sequence[Column] = (),
        fill_gaps: bool = False,
    ) -> None:
        settings = {k: v for k, v in locals().items() if k not in ("self", "reservoir")}
        reservoir = ESN() if reservoir is None else reservoir
        require_reservoir(reservoir)
        # Names can only become column numbers at `fit`.
        self._roles = {role: plain(settings.pop(role), role) for role in ("drivers", "inferred")}
        self._core = _core.Forecaster.create(plain(reservoir), plain(settings))
        self._labels = Labels()

    def fit(self, series: Any) -> Self:
        """Fit one (time, channels) series, or a list of series of one process.

        `forecast` then continues the last of them.
        """
        arrays, labels, roles = self._prepared(series)
        self._core, self._labels = self._core.fitted_to(arrays, roles), labels
        return self

    def forecast(self, steps: int, history: Any = None, *, drivers: Any = None) -> Any:
        """The next `steps` rows, less any driver columns. The model is left unchanged.

        Args:
            history: The series to continue; by default the training series. Give it at least as
                many rows as the warm-up, so that the reservoir can forget its start.
            drivers: The driver columns, with a row for each step.

        Raises:
            Diverged: The forecast blew up.
        """
        rows, labels = self._history(history)
        return self._output_labels(labels).after(
            self._core.forecast(plain(steps, "steps"), rows, self._drivers(drivers))
        )

    def replace(self, **changes: Any) -> Self:
        """An unfitted copy with some options changed: its own, or its reservoir's."""
        roles = {role: plain(changes.pop(role, names), role) for role, names in self._roles.items()}
        model = self._wrap(self._core.with_settings(plain(changes)))
        model._roles, model._labels = roles, Labels()
        return model

    def interval(self, forecast: Any, level: float = 0.9) -> tuple[Any, Any]:
        """The lower and upper edges that should hold `level` of what follows, like `forecast`.

        A tuned model has intervals, and `Backtest.calibrate` gives them to any other.
        """
        edges = self._core.interval(as_matrix("forecast", forecast), level)
        lower, upper = (
            forecast * 0 + edge.reshape(forecast.shape) if is_pandas(forecast) else edge
            for edge in edges
        )
        return lower, upper

    @property
    def has_intervals(self) -> bool:
        return bool(self._core.has_intervals())

    @property
    def members(self) -> list[Self]:
        """The models that it averages, if `tune` chose several; otherwise just itself."""
        return [self._with_core(core) for core in self._core.members()]

    @property
    def reservoir(self) -> Reservoir:
        """Like `settings` and `readout`, it is that of the first member."""
        return Reservoir._from_value(self._core.reservoir())

    @property
    def settings(self) -> dict[str, Any]:
        """The other arguments that it was made with."""
        return dict(self._core.settings())

    @property
    def readout(self) -> Readout:
        """The map from features to the next `direct_steps` rows, in the model's scaled units."""
        return Readout._wrap(self._core.readout())

    @property
    def columns(self) -> list[Any] | None:
        """The names of the training columns, if they had any."""
        return self._labels.columns

    def _with_core(self, core: Any) -> Self:
        model = self._wrap(core)
        model._roles, model._labels = self._roles, self._labels
        return model

    def _prepared(self, series: Any) -> tuple[list[Array], Labels, dict[str, list[int]]]:
        """The training arrays, their labels, and the roles as column numbers."""
        arrays, labels = training_arrays(series, self.settings["fill_gaps"])
        return (
            arrays,
            labels,
            {role: labels.positions(role, names) for role, names in self._roles.items()},
        )

    def _history(self, history: Any) -> tuple[Array | None, Labels]:
        if history is None:
            return None, self._labels
        settings = self.settings
        return split_labels(
            "history", history, settings["fill_gaps"], self._labels, settings["inferred"]
        )

    def _drivers(self, drivers: Any) -> Array | None:
        if drivers is None:
            return None
        names = self._labels.only(self.settings["drivers"]).columns
        if is_pandas(drivers) and drivers.ndim == 2 and names:
            drivers = match_columns("drivers", drivers, names)
        return as_matrix("drivers", drivers)

    def _output_labels(self, labels: Labels) -> Labels:
        channels, drivers = self._core.channels(), self.settings["drivers"]
        if labels.columns is not None and len(labels.columns) != channels:
            return labels  # the compiled module refuses this history
        return labels.only([c for c in range(channels) if c not in drivers])

    def _to_file(self) -> Any:
        return self._core.to_file(plain(self._labels.to_notes() | {"roles": self._roles}))

    @classmethod
    def _from_file(cls, file: Any) -> Self:
        model = super()._from_file(file)
        model._labels = Labels.from_notes(file.notes)
        model._roles = (file.notes or {}).get("roles") or {
            role: model.settings[role] for role in ("drivers", "inferred")
        }
        return model

    def __repr__(self) -> str:
        if len(self.members) > 1:
            return f"<an average of {', '.join(map(repr, self.members))}>"
        defaults = Forecaster().settings
        changed = "".join(f", {k}={v!r}" for k, v in self.settings.items() if v != defaults[k])
        return f"Forecaster({self.reservoir!r}{changed})"


def training_arrays(series: Any, fill_gaps: bool) -> tuple[list[Array], Labels]:
    """One series or several, with columns matched by name, and the labels of the last."""
    arrays, labels = [], Labels()
    for item in several("series", series) or [series]:
        rows, labels = split_labels("series", item, fill_gaps, labels)
        arrays.append(rows)
    return arrays, labels
