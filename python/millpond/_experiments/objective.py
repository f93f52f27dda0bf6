import dataclasses
from collections.abc import Mapping, Sequence
from typing import Any

from .. import _core
from .._base.arrays import Array
from .._base.settings import Setting, plain, wishes
from .._data.door import Data, Time
from .._data.form import Name
from .._reservoirs.reservoir import Reservoir, require_reservoir
from .._tasks.forecaster import Forecaster


@dataclasses.dataclass(frozen=True)
class Dimension:
    """One searched setting. A number is given by its place between 0 and 1."""

    name: str
    choices: list[Setting]
    """Empty for a number."""
    activations: list[str]
    """If there are any, it applies only with one of these."""


class Objective:
    """What `tune` maximises, for use with another optimiser. It takes `tune`'s arguments.

    >>> import millpond as mp
    >>> objective = Objective(mp.systems.lorenz(1000), units=50)
    >>> objective({"activation": "gelu", "spectral_radius": 0.1, "input_scaling": 0.2}) > 4
    True
    """

    def __init__(
        self,
        series: Data | Sequence[Data],
        units: int | None = None,
        *,
        seed: int = 0,
        horizon: int | None = None,
        reservoir: Reservoir | None = None,
        drivers: Sequence[Name] = (),
        inferred: Sequence[Name] = (),
        fill_gaps: bool = False,
        time: Time = None,
        **settings: Setting,
    ) -> None:
        self._template, arrays, wanted = forecast_problem(
            series, time, drivers, inferred, fill_gaps, settings
        )
        options = search_options(reservoir, wanted, units=units, seed=seed, horizon=horizon)
        options["expected_periods"] = self._template._ending.expected_periods()
        self._core = _core.ForecastObjective([array.copy() for array in arrays], options)

    @property
    def dimensions(self) -> list[Dimension]:
        return [Dimension(d.name, d.choices, d.activations) for d in self._core.dimensions()]

    def settings_at(self, point: Mapping[str, Setting]) -> dict[str, Setting]:
        """The settings for a choice, or a place between 0 and 1, in each dimension by name.

        A dimension that is left out takes its middle.
        """
        places = [
            0.5
            if d.name not in point
            else (d.choices.index(point[d.name]) + 0.5) / len(d.choices)
            if d.choices
            else point[d.name]
            for d in self.dimensions
        ]
        return dict(self._core.settings_at(places))

    def __call__(self, settings: Mapping[str, Setting]) -> float:
        """The score at the best ridge; higher is better, and −∞ is unstable."""
        return float(self._core.evaluate(plain(settings), None)["score"])

    def model(self, settings: Mapping[str, Setting]) -> Forecaster:
        """A model with these settings and their best ridge, fitted to the whole series.

        Where `tune` would average, it is an average over random weights.
        """
        return self._template._with_core(
            self._core.model(self._core.evaluate(plain(settings), None))
        )


def forecast_problem(
    series: Any,
    time: Time,
    drivers: Sequence[Name],
    inferred: Sequence[Name],
    fill_gaps: bool,
    settings: dict[str, Any],
) -> tuple[Forecaster, list[Array], dict[str, Any]]:
    """A model that holds the series' names and times, its arrays, and settings with fixed roles."""
    template = Forecaster(drivers=drivers, inferred=inferred, fill_gaps=fill_gaps)
    arrays, template._ending, roles = template._prepared(series, time, finds_seasons=True)
    fixed = {role: [columns] for role, columns in roles.items() if columns}
    return template, arrays, settings | fixed | ({"fill_gaps": True} if fill_gaps else {})


def search_options(
    reservoir: Reservoir | None, settings: Mapping[str, Any], **options: Any
) -> dict[str, Any]:
    if reservoir is not None:
        require_reservoir(reservoir)
    return dict(plain(options | {"reservoir": reservoir, "settings": wishes(settings)}))
