from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, Literal, Self

import numpy as np

from .. import _core
from .._base.arrays import Array
from .._base.executors import Workers
from .._base.options import suggesting
from .._base.settings import Setting, plain
from .._data.door import Data, Ids, Time, as_table
from .._data.form import Name, Rows
from .._data.migration import notes_of
from .._data.series import Ending, as_series, on_every_step, training_series
from .._reservoirs.embedding import Embedding
from .._reservoirs.esn import ESN
from .._reservoirs.reservoir import Reservoir, require_reservoir
from . import origins
from .forecast_stream import ForecastStream
from .physics import Hybrid, Physics
from .readout import Readout, Ridge, Solver

if TYPE_CHECKING:
    import pandas as pd

    from .panel import PanelModel


class Forecaster(Hybrid):
    """Learns to predict the next row of a series, and forecasts by feeding predictions back.

    It fits one reservoir with the settings given; `millpond.tune` searches for good ones. Arrays
    give (steps, columns) arrays. Frames and series of pandas, polars or Arrow come back as they
    came, with their names and the next times. Threads may share a fitted model.

    Args:
        reservoir: Any reservoir; by default `ESN()`, or an `Embedding` for a filter.
        ridge: "auto" chooses the ridge whose forecasts hold longest on the last fifth of the
            training data, then fits all of it.
        warmup: Steps at the start of each series that stay out of the fit. "auto" takes a tenth
            of the series, up to 200.
        noise: The deviation of Gaussian noise added to the scaled inputs during training. "auto"
            is 0 if the ridge is given, and is otherwise chosen with it.
        standardise: Give each column mean 0 and deviation 1 inside the model.
        include_inputs, include_squares: Let the readout also see the inputs, or the squares of
            the reservoir's features.
        intercept, solver: As in `fit_readout`.
        seed: Of the training noise.
        direct_steps: The readout predicts so many rows at once, and only then are they fed back.
            On a noisy series that keeps one step's errors out of the next.
        filter: Take the rows as noisy measurements. A Kalman filter weighs each against what was
            expected, and the readout is learned through it, with no use for `ridge` or `noise`. It
            needs a reservoir with a small state, such as an `Embedding`.
        physics: An imperfect model: given a row, as an array, it gives the next, less any drivers.
            The reservoir and the readout see that too. Give it again to `millpond.load`.
        replay_after: After so many steps, a forecast goes on with stretches of the training rows.
        power: Between 0, for logarithms, and 1. Less than 1 steadies a variance that grows with
            the level. This and the next two are undone in forecasts.
        trend: What exponential smoothing takes off: "none", "level" (a wandering mean), "drift"
            (and the average slope), "damped" or "linear" (and a wandering slope), "saturating" (and
            a slope that fades toward a limit), or "last" (the last value, or a period before).
        period: The length of a season to take off, which need not be whole; 1 for none. Or a list
            of several.
        confine: Hold predictions near their training range, so that only `trend` can leave it.
        robust: Take isolated outliers and closures as gaps, follow a new level, and keep a column
            that has never been negative from being forecast so.
        scale_each: Standardise each series, and each history, by its own values. "auto" does so
            if the series to fit differ in size and it helps.
        drivers: Columns, by name or number, whose future is known. They are read at the step
            being forecast, and not forecast.
        driver_units: With so many random units, the drivers' effect may bend, lag, and vary over
            the seasons. It is then taken off first.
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
    _panel: "PanelModel | None" = None

    @suggesting
    def __init__(
        self,
        reservoir: Reservoir | None = None,
        ridge: Ridge = "auto",
        *,
        warmup: int | Literal["auto"] = "auto",
        noise: float | Literal["auto"] = "auto",
        standardise: bool = True,
        include_inputs: bool = False,
        include_squares: bool = False,
        intercept: bool = True,
        solver: Solver = "stable",
        seed: int = 0,
        direct_steps: int = 1,
        filter: bool = False,
        physics: Physics | None = None,
        replay_after: int | None = None,
        power: float = 1.0,
        trend: Literal["none", "level", "drift", "damped", "linear", "last", "saturating"] = "none",
        period: float | Sequence[float] = 1.0,
        confine: bool = False,
        robust: bool = True,
        scale_each: bool | Literal["auto"] = "auto",
        drivers: Sequence[Name] = (),
        driver_units: int = 0,
        inferred: Sequence[Name] = (),
        fill_gaps: bool = False,
    ) -> None:
        settings = {k: v for k, v in locals().items() if k not in ("self", "reservoir", "physics")}
        if reservoir is None:
            reservoir = Embedding(order=3) if filter else ESN()
        require_reservoir(reservoir)
        # Names can only become column numbers at `fit`.
        self._roles = {role: plain(settings.pop(role), role) for role in ("drivers", "inferred")}
        self._core = _core.Forecaster.create(plain(reservoir), plain(settings))
        self._ending = Ending()
        self._give_physics(physics)

    def fit(
        self, series: Data | Sequence[Data], *, time: Time = None, id: Ids | None = None
    ) -> Self:
        """Fit one (time, channels) series, a list of series of one process, or a long table.

        `forecast` then continues the last of a list, and every series of a long table.

        Args:
            time: The column that holds the times, if it is not found; False if there is none.
            id: The column, or columns, that tell a long table's series apart. They share one
                readout or have one each, whichever forecasts their last rows better.
        """
        if id is not None:
            self._become(self._searched(series, id, time).model)
            return self
        arrays, ending, roles = self._prepared(series, time)
        self._core, self._ending, self._panel = self._core.fitted_to(arrays, roles), ending, None
        return self

    def forecast(
        self,
        steps: int,
        history: Data | None = None,
        *,
        drivers: Data | None = None,
        executor: Workers | None = None,
    ) -> Rows:
        """The next `steps` rows, less any driver columns. The model is left unchanged.

        Args:
            history: The series to continue; by default the training series. Give it at least as
                many rows as the warm-up, so that the reservoir can forget its start. A long table
                may hold new ids.
            drivers: The driver columns, with a row for each step. If they have times, they may
                have other rows too.
            executor: As in `sweep`, to share out the series of a long table.

        Raises:
            Diverged: The forecast blew up.
        """
        if self._panel:
            return self._panel.forecast(steps, history, drivers, executor)
        return self.stream(history).forecast(steps, drivers=drivers)

    def stream(self, history: Data | None = None) -> ForecastStream:
        """Its place at the end of `history`, or of the training series, to follow live rows."""
        self._require_one_series("stream or sample paths")
        rows, ending = None, self._ending
        if history is not None:
            settings = self.settings
            rows, ending = as_series(
                "history", history, settings["fill_gaps"], ending, optional=settings["inferred"]
            )
        live = ForecastStream._at(self._core.stream(rows), ending, self._ending.form)
        live._physics = self._physics
        return live

    def smooth(self, series: Data) -> Rows:
        """The same rows, with noise taken out and gaps filled. Drivers stay as they are.

        Each row is judged from those before and after it. A model with no filter first learns one
        from `series`.
        """
        self._require_one_series("smoothing")
        table, rows, places = on_every_step(series, self._ending)
        return table.with_values(self._core.smooth(rows)[places])

    def replace(self, **changes: Setting) -> Self:
        """An unfitted copy with some options changed: its own, or its reservoir's."""
        roles = {role: plain(changes.pop(role, names), role) for role, names in self._roles.items()}
        physics: Any = changes.pop("physics", None)
        model = self._wrap(self._core.with_settings(plain(changes)))
        model._roles, model._ending, model._physics = roles, Ending(), self._physics
        return model._give_physics(physics)

    def sample(
        self,
        steps: int,
        paths: int = 500,
        history: Data | None = None,
        seed: int = 0,
        *,
        drivers: Data | None = None,
    ) -> Array:
        """Futures that the model thinks likely, as (paths, steps, columns).

        Each is the model stepped with errors drawn from those that it made in training. If it has
        intervals, their spread is calibrated on held-out rows.
        """
        return self.stream(history).sample(steps, paths, drivers=drivers, seed=seed)

    def interval(self, forecast: Data, level: float = 0.9) -> tuple[Rows, Rows]:
        """The lower and upper edges that should hold `level` of what follows, like `forecast`.

        They come from sample paths, which start from the history and drivers that `forecast` did.
        A copy of a forecast does not remember those, and gets the band from the end of training,
        moved to it. A tuned model has intervals, and `Backtest.calibrate` gives them to any other.
        """
        if self._panel:
            return self._panel.interval(forecast, level)
        if self.has_intervals and (origins.recall(forecast) or self._ending.is_local):
            return self.stream().interval(forecast, level)
        table = as_table("forecast", forecast, self._ending.form.only(self._outputs()))
        lower, upper = map(table.with_values, self._core.interval(table.values, level))
        return lower, upper

    @property
    def has_intervals(self) -> bool:
        return bool((self._panel.core if self._panel else self._core).has_intervals())

    @property
    def status(self) -> "pd.Series":
        """For each series of a long table: "ok", or what was wrong with it."""
        if not self._panel:
            raise AttributeError("only a model fitted with id= has a status for each series")
        return self._panel.status()

    @property
    def members(self) -> list[Self]:
        """The models that it averages, if `tune` chose several; otherwise just itself."""
        return [self._with_core(core) for core in self._core.members()]

    @property
    def baseline(self) -> str | None:
        """The name of the plain method that a member stands for, if it does."""
        return self._core.baseline() or None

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
        self._require_one_series("single readout")
        return Readout._wrap(self._core.readout())

    @property
    def columns(self) -> list[Name] | None:
        """The names of the training columns, if they had any."""
        return self._ending.form.columns

    def _with_core(self, core: Any) -> Self:
        model = self._wrap(core)
        model._roles, model._ending, model._physics = self._roles, self._ending, self._physics
        return model

    def _searched(self, table: Any, id: Ids, time: Time, horizon: int | None = None) -> Any:
        from .panel import search

        if self._physics:
            raise ValueError("a long table takes no physics")
        options = (self._panel and self._panel.search) or {}
        only = None if options else self._core
        return search(table, id, time, self._roles, options | {"horizon": horizon}, only)

    def _become(self, panel: "PanelModel") -> Self:
        self._core = self._core.with_settings({"drivers": panel.drivers})
        self._panel, self._ending = panel, panel.ending.shared
        return self

    def _require_one_series(self, what: str) -> None:
        if self._panel:
            raise ValueError(f"a model of a long table has no {what}; fit one series for that")

    def _prepared(
        self, series: Any, time: Time, finds_seasons: bool = False
    ) -> tuple[list[Array], Ending, dict[str, list[int]]]:
        """The training arrays, how the last ends, and the roles as column numbers."""
        named = [n for v in self._roles.values() for n in (v if isinstance(v, list) else [v])]
        periods = None if finds_seasons else self._periods()
        arrays, ending = training_series(series, self.settings["fill_gaps"], time, named, periods)
        roles = {role: ending.form.positions(role, names) for role, names in self._roles.items()}
        return arrays, ending, roles

    def _periods(self) -> list[float]:
        """The seasons that any member takes off."""
        cores = self._core.members()
        taken = [np.ravel(core.settings()["period"]) for core in cores]
        return [*np.concatenate(taken), *(core.reservoir().get("season", 1) for core in cores)]

    def _outputs(self) -> list[int]:
        drivers = self.settings["drivers"]
        return [c for c in range(self._core.channels()) if c not in drivers]

    def _to_file(self) -> Any:
        if self._panel:
            description = {"reservoir": self.reservoir, "settings": self.settings | self._roles}
            return self._panel.to_file(description)
        return self._core.to_file(
            plain(
                self._ending.to_notes() | {"roles": self._roles, "has_physics": bool(self._physics)}
            )
        )

    @classmethod
    def _from_file(cls, file: Any) -> Self:
        if file.kind == "panel forecaster":
            from .panel import PanelModel

            notes = file.notes or {}
            reservoir = Reservoir._from_value(notes["reservoir"]) if notes else None
            return cls(reservoir, **notes.get("settings", {}))._become(
                PanelModel.from_file(file, notes)
            )
        model = super()._from_file(file)
        notes = notes_of(file)
        model._ending = Ending.from_notes(notes)
        model._roles = notes.get("roles") or {
            role: model.settings[role] for role in ("drivers", "inferred")
        }
        return model

    def __repr__(self) -> str:
        if self._panel:
            return f"<a forecaster of {len(self._panel.ending.ids)} series>"
        if len(self.members) > 1:
            return f"<an average of {', '.join(map(repr, self.members))}>"
        if self.baseline:
            return f"<the {self.baseline} baseline>"
        defaults = Forecaster().settings
        changed = "".join(f", {k}={v!r}" for k, v in self.settings.items() if v != defaults[k])
        return f"Forecaster({self.reservoir!r}{changed})"
